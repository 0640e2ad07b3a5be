"""An inference holds no more than twice its weights plus its largest set of live values."""

import footprint
import numpy as np
import pytest

import minigraph as paddle
from minigraph import static
from minigraph.ir import legacy, pir
from minigraph.runtime.plan import Plan
from minigraph.static.isolation import isolated

FEED = {"x": np.ones((1, 32, 128, 128), "float32")}
IMAGE, WEIGHTS = FEED["x"].nbytes, 4 * (32 * 25 + 2**20)


@pytest.fixture
def prefix(tmp_path):
    with isolated(pir.Program):
        out = x = static.data("x", FEED["x"].shape)
        filter, ballast = (static.create_parameter(s, "float32") for s in ([32, 1, 5, 5], [2**20]))
        for _ in range(4):
            out = paddle.nn.functional.conv2d(out, filter, padding=2, groups=32)
            out = paddle.nn.functional.hardswish(out)
        (executor := static.Executor(paddle.CPUPlace())).run(static.default_startup_program())
        static.save_inference_model(tmp_path / "m", x, [out, ballast.mean()], executor)
    return tmp_path / "m"


@pytest.mark.parametrize("ir", [legacy.Program, pir.Program], ids=["legacy", "pir"])
def test_a_chain_of_convolutions_stays_within_the_limit(prefix, ir):
    assert footprint.limit(prefix, FEED) == 2 * WEIGHTS + 2 * IMAGE
    assert WEIGHTS + 3 * IMAGE <= footprint.peak(prefix, FEED, ir) <= footprint.limit(prefix, FEED)


def test_a_plan_that_frees_nothing_does_not(prefix, monkeypatch):
    monkeypatch.setattr(Plan, "_mark_last_uses", lambda self: None)
    assert footprint.peak(prefix, FEED, pir.Program) > footprint.limit(prefix, FEED)

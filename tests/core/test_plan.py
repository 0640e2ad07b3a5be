"""A plan computes only what is needed, and keeps it no longer."""

import tracemalloc

import numpy as np
import pytest

import minigraph as paddle
from minigraph import static
from minigraph.kernels.devices import HOST
from minigraph.pir_utils import test_with_pir_api


@test_with_pir_api
def test_what_is_not_fetched_is_not_computed():
    x = static.data("x", [1], "int32")
    wanted, impossible = x + 1, x // x
    assert static.Executor().run(feed={"x": [0]}, fetch_list=wanted)[0] == 1
    with pytest.raises(ValueError, match="division by zero"):
        static.Executor().run(feed={"x": [0]}, fetch_list=impossible)


@test_with_pir_api
def test_a_chain_holds_a_few_buffers_at_a_time():
    fed = np.zeros(100_000)
    out = static.data("x", fed.shape, "float64")
    for _ in range(50):
        out = out + 1
    tracemalloc.start()
    [result] = static.Executor(paddle.CPUPlace()).run(feed={"x": fed}, fetch_list=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result[0] == 50
    assert peak < 8 * fed.nbytes


@test_with_pir_api
def test_a_plan_is_reused_until_its_program_changes():
    out = static.data("x", [1]) + 1
    _, plan = out.program.plan([out], HOST)
    assert out.program.plan([out], HOST)[1] is plan
    out + 1
    assert out.program.plan([out], HOST)[1] is not plan

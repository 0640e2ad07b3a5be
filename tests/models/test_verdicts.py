"""What convert says of its result: who ran it, --check-with, --accept, and inspect --target."""

import sys
from pathlib import Path

import pytest
from imitations import imitate
from saved import command, refusal, report, save

import minigraph as paddle
from minigraph.ir.common.releases import ClientFault
from minigraph.ir.pir import PirOp

RIGHT = "return [abs(feed['x'])]"
FAILS_UNDER_ONEDNN = f"assert not onednn; {RIGHT}"
CHECKED = f"convert m -o out --check-with {sys.executable}"


@pytest.fixture(autouse=True)
def model(folder_with_models):
    save("m.pdmodel", paddle.abs, x=([-1, 3], "float32"))


@pytest.fixture
def installed(monkeypatch):
    def install(answer, **versions):
        monkeypatch.setenv("PYTHONPATH", str(imitate("site", answer, **versions)))

    return install


@pytest.fixture
def abs_op(monkeypatch):
    """PIR's abs, which forgets the rules that a test gives it."""
    op = PirOp.named("pd_op.abs")
    monkeypatch.setattr(op, "_release_rules", list(op.release_rules))
    return op


def test_the_verdict_says_who_ran_it_and_on_what():
    found = report("convert m -o a --place cpu --shape x=2,3")
    assert (found["source"], found["target"], found["clients"]) == ("2.6", "3.3", [])
    assert found["verified_by"] == {
        "name": "minigraph",
        "version": paddle.__version__,
        "place": "cpu",
        "inputs": ["x float32[2, 3]", "x float32[2, 3] (30 times as large)"],
    }
    text = command("convert m -o b --place cpu --target 3.0").stdout
    assert text.startswith(
        "Verified by minigraph's CPU kernels, with the source as Paddle 2.6 meant it and the "
        "result as 3.0 does, on x float32[2, 3]; x float32[3, 3]"
    )
    assert "No real client has run it" in text
    assert report("convert m -o m.onnx")["verified_by"]["name"] == "ONNX Runtime"
    assert report("convert m -o c --no-verify")["verified_by"] is None


def test_each_client_runs_the_result_at_two_sizes(installed):
    installed(RIGHT, paddle="3.3.1")
    first, *others = report(CHECKED)["clients"]
    assert first == {
        "name": "Paddle's Executor",
        "version": "3.3.1",
        "python": sys.executable,
        "inputs": ["x float32[2, 3]", "x float32[3, 3] (3 times as large)"],
        "passed": True,
        "outcome": "agreed",
        "error": 0.0,
        "workaround": None,
    }
    assert [each["passed"] for each in others] == [True, True] and Path("out/m.json").exists()


@pytest.mark.parametrize(
    ("answer", "is_warned_of", "words", "status"),
    [
        ("return [abs(feed['x'][:2])]", False, "Executor 3.3.1 disagrees: in the output", 1),
        (FAILS_UNDER_ONEDNN, False, "it agrees after config.disable_mkldnn()", 1),
        (FAILS_UNDER_ONEDNN, True, "it agrees after config.disable_mkldnn()", 0),
        ("return [abs(feed['x']) + onednn]", True, "predictor 3.3.1 disagrees", 1),
    ],
)
def test_only_a_loud_failure_that_a_warning_foresees_lets_the_result_be_written(
    answer, is_warned_of, words, status, installed, abs_op
):
    installed(answer, paddle="3.3.1")
    if is_warned_of:
        abs_op.warns(ClientFault("it fails"))(lambda op: "call config.disable_mkldnn()")
    result = command(CHECKED, "--no-verify")
    assert (result.exit_code, Path("out").exists()) == (status, not status)
    assert words in result.stdout and ("nothing was written" in result.stdout) == bool(status)
    assert ("--feed a real one" in result.stdout) == ("Executor" in words)


def test_a_check_that_cannot_run_is_an_error(installed):
    installed(RIGHT, paddle="2.6.2")
    assert "has no client that reads a .json, only paddle 2.6.2" in refusal(CHECKED)
    assert "old is not a program" in refusal(CHECKED, "--check-with old")
    assert "verified in ONNX Runtime" in refusal(CHECKED, "--target onnx")
    assert not Path("out").exists()


def test_inspect_lists_what_convert_refuses_and_accept_lets_it_through(abs_op):
    @abs_op.written_as(ClientFault("it is odd"), since=(3, 1))
    def _(build, op):
        raise NotImplementedError("nothing else does the same")

    abs_op.warns(ClientFault("it is slow"), until=(3, 1))(lambda op: True)
    assert report("inspect m")["blockers"] == []
    [blocker] = report("inspect m --target 3.3")["blockers"]
    assert "1 blocker(s) for Paddle 3.3" in command("inspect m --target 3.3").stdout
    early = report("inspect m --target 3.0")
    assert (early["blockers"], early["warnings"]) == ([], ["pd_op.abs: it is slow"])
    assert report("convert m -o early --target 3.0")["warnings"] == early["warnings"]

    for verb in ("convert", "optimize"):
        assert f"{blocker['op']}: {blocker['reason']}" in refusal(verb, f"m -o {verb}.json")
        [warning] = report(verb, f"m -o {verb}.json --accept abs")["warnings"]
        assert warning.startswith("accepted: pd_op.abs")
    assert "did you mean 'abs'" in refusal("convert m -o out --accept abss")
    save("other.pdmodel", paddle.exp, x=([3], "float32"))
    assert report("convert m other -o both --accept abs")["converted"] == 2
    assert "must be 2.6 or" in refusal("inspect m --target onnx")

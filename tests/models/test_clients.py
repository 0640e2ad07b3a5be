"""Running a model in another interpreter's clients, which here are imitations."""

import ast
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from imitations import imitate

from minigraph.formats.saving import Encoded
from minigraph.models import clients
from minigraph.models.clients import Agreed, Exported, Sample, jobs
from minigraph.models.clients.causes import cause_of
from minigraph.peers import Crashed, Hung, Raised

X = np.array([1.0, -2.0], np.float32)
DOUBLED = Sample({"x": X}, {"y": X * 2})
RIGHT = "return [feed['x'] * 2]"
EVERY_LIBRARY = {
    "paddle": "2.6.2",
    "openvino": "2026.1.0-123-abc",
    "paddlelite": "2.13rc0",
    "paddle2onnx": "1.3.1",
    "onnxruntime": "1.23.0",
}


@pytest.fixture
def check(monkeypatch):
    def run(answer, name="net.pdmodel", samples=(DOUBLED,), **versions):
        monkeypatch.setenv("PYTHONPATH", str(imitate("site", answer, **versions)))
        return clients.check(sys.executable, Encoded(Path(name), b"graph", b"weights"), samples)

    return run


@pytest.fixture
def imported_here(monkeypatch):
    """Imitations that the jobs find when they are called in this process."""
    for name in [name for name in sys.modules if name.partition(".")[0] in EVERY_LIBRARY]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.syspath_prepend(imitate("site", RIGHT, **EVERY_LIBRARY))
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in EVERY_LIBRARY]:
        del sys.modules[name]


def test_every_client_that_reads_the_format_runs_it_and_nothing_is_written(check):
    assert list(map(str, check(RIGHT, **EVERY_LIBRARY))) == [
        "Paddle's Executor 2.6.2 agrees exactly",
        "Paddle's predictor 2.6.2 agrees exactly",
        "Paddle's jit.load 2.6.2 agrees exactly",
        "OpenVINO 2026.1.0 agrees exactly",
        "Paddle-Lite 2.13rc0 agrees exactly",
        "paddle2onnx 1.3.1 agrees exactly",
    ]
    assert not list(Path().glob("net.*"))


@pytest.mark.parametrize("client", clients.CLIENTS, ids=lambda client: client.name)
def test_a_job_gives_the_outputs(client, imported_here):
    assert jobs.version_of(client.library) == EVERY_LIBRARY[client.library].partition("-")[0]
    [y] = client.job(Path("old/net.pdmodel"), {"x": X})
    assert y.tolist() == [2.0, -4.0]


def test_the_jobs_need_neither_minigraph_nor_a_new_python():
    source = Path(jobs.__file__).read_text()
    ast.parse(source, feature_version=(3, 9))
    assert "minigraph" not in source


@pytest.mark.parametrize(
    ("library", "version", "suffix", "names"),
    [
        ("paddle", "2.6.2", ".json", []),
        ("paddle", "3.3.1", ".pdmodel", ["Paddle's Executor", "Paddle's predictor"]),
        ("paddle", "0.0.0", ".json", [client.name for client in clients.CLIENTS[:3]]),
        ("paddle2onnx", "1.3.1", ".json", []),
        ("paddle2onnx", "2.0.2rc3", ".json", ["paddle2onnx"]),
        ("paddlelite", "2.13rc0", ".json", []),
    ],
)
def test_who_reads_what(library, version, suffix, names):
    found = [c for c in clients.CLIENTS if c.library == library and c.reads(suffix, version)]
    assert [client.name for client in found] == names


def test_an_interpreter_without_a_reader_is_an_error(check):
    with pytest.raises(ValueError) as raised:
        check(RIGHT, "net.json", paddle="2.6.2")
    assert str(raised.value).endswith(
        "has no client that reads a .json, only paddle 2.6.2; "
        "it needs one of: paddle 3 or later, paddle2onnx 2 or later"
    )


def test_an_interpreter_that_is_not_there_is_an_error():
    with pytest.raises(ValueError, match=r"cannot start .*nowhere/python"):
        clients.check("nowhere/python", Encoded(Path("a.json"), b"graph", b""), [DOUBLED])


def test_a_library_that_cannot_be_imported_is_an_error(check):
    with pytest.raises(ValueError, match="cannot import its openvino: OSError: no libtbb"):
        check("pass\nraise OSError('no libtbb')", openvino="2026.1")


def test_the_line_that_avoids_a_fault_is_named_only_where_it_does(check):
    found = check("return [feed['x'] * (3 if onednn else 2)]", "net.json", paddle="3.3.1")
    assert [verdict.is_good for verdict in found] == [True, False, True]
    assert str(found[1]).startswith("Paddle's predictor 3.3.1 disagrees: in the output 'y', 2 of 2")
    assert str(found[1]).endswith("; it agrees after config.disable_mkldnn()")


def test_one_client_that_aborts_does_not_stop_the_next(check):
    abort = "os.write(2, b'[F  1/1 op.cc:7] no force_cpu\\n'); os._exit(134)"
    answer = f"if __name__ == 'paddle': {abort}\n    {RIGHT}"
    found = check(answer, paddle="3.3.1", openvino="2026.1")
    assert [(str(verdict.outcome), verdict.workaround) for verdict in found] == [
        *[("fails: it crashed (exit status 134): no force_cpu", None)] * 2,
        ("agrees exactly", None),
    ]


@pytest.mark.parametrize(
    ("answer", "expected", "said"),
    [
        ("[feed['x'] * np.float32(2.00002)]", X * 2, "agrees to within 1.0e-05"),
        ("[feed['x'] * 2] * 2", X * 2, "disagrees: it gives 2 outputs, not 1"),
        ("[np.float64([2, -4])]", X * 2, "the dtype is float64 against float32"),
        ("[np.int64([100_001])]", np.int64([100_000]), "100001 against 100000"),
        ("[np.uint16([0x3F80])]", np.ones(1, ml_dtypes.bfloat16), "agrees exactly"),
    ],
)
def test_only_rounding_is_allowed(check, answer, expected, said):
    [verdict] = check(f"return {answer}", samples=[Sample({"x": X}, {"y": expected})], openvino="1")
    assert said in str(verdict)
    assert verdict.is_good == isinstance(verdict.outcome, Agreed) == said.startswith("agrees")


def test_every_sample_is_run(check):
    [verdict] = check(RIGHT, samples=[DOUBLED, Sample({"x": X}, {"y": X})], openvino="1")
    assert not verdict.is_good


def test_an_export_that_nothing_ran_is_not_called_agreement(check):
    hide = "pass\nimport sys; sys.modules['onnxruntime'] = None"
    [verdict] = check(hide, paddle2onnx="2.1.0")
    assert verdict.outcome == Exported()
    assert "was not run" in str(verdict)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Raised("ValueError", "In user code:\n f()\n  NotFoundError: No X.\n [Hint]", ""), "No X."),
        (Raised("ValueError", "(InvalidArgument) Too large.\n (at a.cc:1)", ""), "Too large."),
        (Raised("KeyError", "two\n lines " + "x" * 999, ""), "two lines xxx"),
        (Crashed(-6, "[ERROR][Paddle2ONNX] No pool.\nFatal"), "(Aborted): No pool."),
        (Hung(3), "it did not finish in 3 s"),
    ],
)
def test_a_cause_is_one_short_line(failure, cause):
    said = cause_of(failure)
    assert cause in said
    assert "\n" not in said and "user code" not in said and len(said) < 310

"""`--migration-results` records what really ran, however the run was spread or ended."""

import json
import socket
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest

from minigraph.migration.dashboard.as_json import as_json
from minigraph.migration.dashboard.board import Board
from minigraph.migration.results_file import read_run

pytestmark = pytest.mark.pir

MIXED = """
from minigraph import extend

@extend.legacy_op("mine", differentiable=False)
def mine(X: extend.Tensor):
    return extend.kernel(extend.like_first())(same)(X)

def same(xp, x: extend.Array):
    return x

class TestMine(OpTest):
    op_type = "mine"
    inputs, outputs = {"X": np.ones(2)}, {"Out": np.ones(2)}

    def test_output(self):
        self.check_output()

class TestMaximum(Maximum, OpTest):
    pass

class TestMinimum(Maximum, OpTest):
    op_type, python_api = "elementwise_min", paddle.minimum

@unittest.skip("too slow")
class TestAdd(Maximum, OpTest):
    op_type = "elementwise_add"

class TestSub(Maximum, OpTest):
    op_type = "elementwise_sub"

    def setUp(self):
        raise RuntimeError("no data")

def test_unrelated():
    assert False
"""
OPTIONS = ("--place", "cpu", "--migration-results", "out/r.json")


def states(run):
    return {row.op.name: row.cells["cpu"].state for row in Board([run]).rows}


def test_each_check_has_a_result_with_its_outcome(project, pytester):
    project(MIXED, *OPTIONS)
    run = read_run(pytester.path / "out/r.json")
    own = Counter((r.op, r.kind, r.outcome, r.reason) for r in run.results if not r.is_baseline)
    assert own == {
        ("elementwise_max", "forward", "passed", None): 3,
        ("elementwise_max", "gradient", "passed", None): 3,
        ("elementwise_min", "forward", "failed", None): 1,
        ("elementwise_min", "gradient", "passed", None): 3,
        ("elementwise_add", None, "skipped", "too slow"): 6,
        ("elementwise_sub", None, "failed", None): 6,
        ("mine", "forward", "passed", None): 1,
        ("mine", "forward", "not_applicable", "the case has no python_api"): 1,
        ("mine", "forward", "not_applicable", "mine has no rule to PIR"): 1,
    }
    wrong = next(r for r in run.results if r.op == "elementwise_min" and r.outcome == "failed")
    assert (wrong.dtype, wrong.place) == ("float64", "cpu")
    assert 0.1 < wrong.largest_error < 1
    assert wrong.seconds > 0
    assert "the worst is element" in wrong.message
    assert wrong.rerun.startswith("pytest 'test_mine.py::TestMinimum::test_output[")
    assert [failure.test for failure in run.other_failures] == ["test_mine.py::test_unrelated"]
    assert run.machines[0].versions.keys() >= {"minigraph", "python", "numpy"}
    assert states(run).items() >= {
        ("elementwise_max", "gradient verified"),
        ("elementwise_min", "diverging"),
        ("elementwise_add", "ported but untested"),
        ("elementwise_sub", "diverging"),
        ("mine", "legacy only"),
    }


def test_pir_items_alone_verify_an_op_and_a_cut_run_says_so(project, pytester):
    project(MIXED, *OPTIONS, "-k", "pir and (Maximum or Minimum)", "-x")
    run = read_run(pytester.path / "out/r.json")
    assert states(run)["elementwise_max"] == "gradient verified"
    assert run.stopped_early


def test_a_module_that_does_not_import_is_recorded(project, pytester):
    project("import nowhere", *OPTIONS)
    [failure] = read_run(pytester.path / "out/r.json").other_failures
    assert (failure.test, "nowhere" in failure.message) == ("test_mine.py", True)


def test_a_file_that_cannot_be_written_fails_the_run_and_leaves_nothing(project, pytester):
    (pytester.path / "out/r.json").mkdir(parents=True)
    result = project(MIXED, *OPTIONS, "-k", "Maximum")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stdout.fnmatch_lines(["--migration-results: *r.json: cannot write it: *"])
    assert [path.name for path in (pytester.path / "out").iterdir()] == ["r.json"]


@contextmanager
def socket_worker(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Entering Accept loop" in line for line in server.stdout)
            yield f"socket={address}"
        finally:
            server.kill()


def test_two_socket_workers_give_the_dashboard_of_one_process(project, pytester):
    def dashboard():
        run = read_run(pytester.path / "out/r.json")
        document = json.loads(as_json(Board([run]), None))
        for op in document["ops"].values():
            op["problems"] = [(problem["test"], problem["rerun"]) for problem in op["problems"]]
        checks = [(r.test, r.route, r.kind, r.outcome, r.largest_error) for r in run.results]
        return document | {"created": None}, checks, run.ops

    with ExitStack() as stack:
        workers = [stack.enter_context(socket_worker(pytester.path)) for _ in range(2)]
        pytester.makeini("[pytest]")
        pytester.makepyfile(test_mine=project.preamble + MIXED)
        result = pytester.runpytest_subprocess(
            "-v", "-d", *(f"--tx={w}" for w in workers), *OPTIONS, "../test_mine.py"
        )
    assert all(f"[gw{number}]" in result.stdout.str() for number in (0, 1))
    spread = dashboard()
    project(None, *OPTIONS)
    assert spread == dashboard()


def test_a_worker_that_crashes_leaves_a_failure(project, pytester):
    crash = "class TestIt(Maximum, OpTest):\n    def test_output(self): import os; os._exit(1)"
    pytester.makepyfile(test_mine=project.preamble + crash)
    pytester.runpytest_subprocess("-n1", "--max-worker-restart=0", "-k", "output", *OPTIONS)
    [failure] = read_run(pytester.path / "out/r.json").other_failures
    assert "crashed" in failure.message

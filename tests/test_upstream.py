"""`make upstream`, on a small checkout of our own making. It needs no Paddle."""

import sys

import pytest

from minigraph.migration.records import PaddleTest
from minigraph.migration.results_file import read_run
from tools.upstream import __main__ as upstream
from tools.upstream.demand import tests_by_op as count_tests
from tools.upstream.faults import Answer, in_paddle, whose_fault
from tools.upstream.files import files_for_our_ops

SHAPE = """
import numpy as np, paddle
from op_test import OpTest
class TestShape(OpTest):
    def test_output(self):
        self.op_type = "shape"
        self.python_api = paddle.shape
        self.inputs, self.outputs = {"Input": np.ones(3)}, {"Out": np.array([3])}
        self.check_output(check_pir=True)
"""
OTHER_DTYPE = "Out is not identical to the legacy route's: the dtype is int64 against int32"
SHOWN = Answer("overlooked", "python_api gives int64 for Out, and the op int32")


@pytest.fixture
def checkout(tmp_path):
    (folder := tmp_path / "test/legacy_test").mkdir(parents=True)
    sources = {"sizes": SHAPE, "absent_op": "op_type = 'absent'", "maximum_op": "", "io": ""}
    for name, source in sources.items():
        (folder / f"test_{name}.py").write_text(source)
    return tmp_path


def test_the_files_are_those_for_our_ops(checkout):
    assert [f.stem for f in files_for_our_ops(checkout)] == ["test_maximum_op", "test_sizes"]


def test_a_method_counts_for_the_op_type_of_each_class_that_has_it(checkout):
    (checkout / "test/legacy_test/test_more.py").write_text(
        "import test_sizes\nfrom test_sizes import TestShape as Base\n"
        "class Inherits(Base): pass\n"
        "class Adds(test_sizes.TestShape):\n  op_type = 'size'\n  def test_grad(self): pass\n"
        "class Overrides(Adds):\n  def test_grad(self): pass\n  def helper(self): pass\n"
        "class OfTheApi(TestCase):\n  op_type = 'size'\n  def test_api(self): pass\n"
    )
    assert count_tests(checkout) == {"shape": 2, "size": 4}


@pytest.mark.parametrize(
    ("here", "answer", "verdict"),
    [
        (OTHER_DTYPE, SHOWN, "the test's fault"),
        (OTHER_DTYPE, Answer("passed"), "unexplained"),
        (OTHER_DTYPE, Answer("failed", "AttributeError: of the harness"), "unexplained"),
        ("AssertionError: 1 != 2", Answer("failed", "AssertionError:  1 != 2"), "the test's fault"),
        ("AssertionError: 1 != 2", Answer("failed", "AssertionError: 1 != 3"), "unexplained"),
    ],
)
def test_a_failure_is_the_test_s_only_if_paddle_shows_it(here, answer, verdict):
    failure = PaddleTest("test_x.py::TestX::test_x", True, "failed", here)
    assert whose_fault(failure, lambda test: answer).verdict == verdict


def test_an_interpreter_without_paddle_shows_nothing(checkout):
    test = "test/legacy_test/test_sizes.py::TestShape::test_output"
    assert in_paddle(sys.executable, checkout, test) == Answer("not run")


@pytest.mark.pir
@pytest.mark.parametrize(("answer", "outcome"), [(SHOWN, "skipped"), (Answer("passed"), "failed")])
def test_only_an_explained_failure_is_set_aside(checkout, monkeypatch, answer, outcome):
    out = checkout / "results.json"
    options = f"{checkout} --paddle python --results {out} -n0 --place cpu"
    monkeypatch.setattr(sys, "argv", ["upstream", *options.split()])
    monkeypatch.setattr(upstream, "in_paddle", lambda *args: answer)
    assert upstream.main() == (outcome == "failed")
    assert [result.outcome for result in read_run(out).results if result.route == "pir"] == [
        outcome
    ]

"""`make mutants` must be able to say no."""

import json
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
import pytest

from minigraph.evidence import records
from minigraph.testing import OpTest
from tools.mutants import report
from tools.mutants.catalogue import candidates
from tools.mutants.framework import EDITS
from tools.mutants.guards import guard_edits
from tools.mutants.hunt import hunt
from tools.mutants.suite import tests_in as collected
from tools.mutants.survey import Unfit, survey

ROOT = Path(__file__).parents[1]


def survivors(x, expected, with_gradient):
    class Case(OpTest):
        op_type = "leaky_relu"

        def test(self):
            self.inputs, self.attrs, self.outputs = {"X": x}, {"alpha": 0.3}, {"Out": expected}
            self.check_output()
            if with_gradient:
                self.check_grad(["X"], "Out")

    tests = list(collected(unittest.TestSuite([Case("test")])))
    targets = survey(candidates("leaky_relu".__eq__), tests)
    return {target.mutant.name for target in targets if not hunt(target).caught_by}


def test_a_weak_test_leaves_survivors_that_a_better_one_catches():
    x = np.array([0.7, -1.3])
    missed = survivors(abs(x), abs(x), False) - survivors(x, x * [1, 0.3], True)
    assert missed >= {
        "leaky_relu to PIR: alpha takes its default",
        "pd_op.leaky_relu to legacy: negative_slope passes through a float32",
        "leaky_relu in legacy: the gradient of X is scaled",
        "leaky_relu, kernel unary.leaky_relu_grad: result 0 is slightly wrong",
    }


def test_a_test_that_fails_anyway_catches_nothing():
    with pytest.raises(Unfit, match="fails with nothing planted"):
        survivors(np.ones(2), np.zeros(2), False)


@pytest.mark.parametrize("edit", [*EDITS, *guard_edits()], ids=lambda edit: edit.name)
def test_each_listed_bug_still_fits_the_source(edit):
    with edit.planted() as code:
        assert code.co_qualname == edit.function.partition(":")[2]


def test_a_survivor_needs_a_reason_and_a_reason_a_survivor():
    mutants = [
        records.Mutant("relu", "drop", "a", "test"),
        records.Mutant("relu", "drop", "b", None),
    ]
    assert report.problems(mutants, {"b": "survived"}, is_whole=True) == [
        "b (survived)",
        "fewer than 98% of the mutants are caught",
    ]
    [stale] = report.stale_reasons({"a": "why", "b": "why"}, mutants)
    assert "'a', which is not a survivor" in stale


def test_the_command_writes_results_for_the_dashboard(tmp_path):
    command = [sys.executable, "-m", "tools.mutants", "relu", "--results", tmp_path / "out.json"]
    subprocess.run(command, cwd=ROOT, check=True)
    mutants = json.loads((tmp_path / "out.json").read_text())["mutants"]
    assert len(mutants) > 15
    assert all(m["op"] == "relu" and (m["caught_by"] or m["why_equivalent"]) for m in mutants)

"""`make mutants` must be able to say no."""

import json
import subprocess
import sys
import unittest
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from minigraph.migration import records
from minigraph.testing import OpTest
from tools.mutants import report, seeds
from tools.mutants.catalogue import candidates
from tools.mutants.census import take_census
from tools.mutants.framework import EDITS
from tools.mutants.guards import guard_edits
from tools.mutants.hunt import hunt
from tools.mutants.reasons import Reason
from tools.mutants.seeds.data import Data
from tools.mutants.suite import tests_in as collected
from tools.mutants.survey import Unfit, survey

ROOT = Path(__file__).parents[1]


@cache
def census_of(op):
    return take_census(candidates(op.__eq__))


def own_tests(op):
    loaded = unittest.TestLoader().discover("legacy_tests", f"test_{op}_op.py", str(ROOT))
    return list(collected(loaded))


def caught(op, tests):
    """For each mutant that counts."""
    targets = survey(census_of(op), tests).targets
    return {target.mutant.name: bool(hunt(target).caught_by) for target in targets}


def survivors(x, expected, with_gradient):
    class Case(OpTest):
        op_type = "leaky_relu"

        def test(self):
            self.inputs, self.attrs, self.outputs = {"X": x}, {"alpha": 0.3}, {"Out": expected}
            self.check_output()
            if with_gradient:
                self.check_grad(["X"], "Out")

    tests = list(collected(unittest.TestSuite([Case("test")])))
    return {name for name, is_caught in caught("leaky_relu", tests).items() if not is_caught}


def test_a_weak_test_leaves_survivors_that_a_better_one_catches():
    x = np.array([0.7, -1.3])
    missed = survivors(abs(x), abs(x), False) - survivors(x, x * [1, 0.3], True)
    assert missed >= {
        "leaky_relu to PIR: alpha takes its default",
        "pd_op.leaky_relu to legacy: negative_slope passes through a float32",
        "leaky_relu in legacy: the gradient of X is scaled",
        "leaky_relu, kernel unary.leaky_relu_grad: result 0 is slightly wrong",
    }


def test_deleting_a_zero_size_test_leaves_its_mutants_to_survive():
    tests = own_tests("pixel_shuffle")
    before = caught("pixel_shuffle", tests)
    after = caught("pixel_shuffle", [test for test in tests if "zero_size" not in test.name])
    assert all(before.values())
    assert after == before | {
        "pixel_shuffle, kernel rearranging.pixel_shuffle: an empty result is 1-D": False,
        "pixel_shuffle, kernel rearranging.pixel_shuffle_grad: an empty result is 1-D": False,
    }


@pytest.mark.parametrize(
    ("op", "name"),
    [
        ("leaky_relu", "leaky_relu, kernel unary.leaky_relu: a 0-D result is 1-D"),
        ("leaky_relu", "leaky_relu, kernel unary.leaky_relu: a double has a float32's precision"),
        ("leaky_relu", "leaky_relu, kernel unary.leaky_relu_grad: 0 counts as negative"),
        ("leaky_relu", "leaky_relu, kernel unary.leaky_relu_grad: nan counts as inf"),
        ("equal", "equal, kernel elementwise.equal: ties are broken"),
        ("sum", "sum, kernel reduction.add_n: 16-bit floats are not widened"),
        ("increment", "increment to PIR: step passes through an int32"),
        ("concat", "concat, kernel joining.concat_grad: result 7 is slightly wrong"),
    ],
)
def test_each_kind_of_mutant_counts_with_no_tests_at_all(op, name):
    assert caught(op, [])[name] is False


def test_what_cannot_matter_is_left_out_with_its_reason():
    reasons = {mutant.name: why for mutant, why in census_of("leaky_relu").left_out.items()}
    kernel = "leaky_relu, kernel unary.leaky_relu"
    assert reasons[f"{kernel}: result 7 is slightly wrong"] == "the kernel has no such result"
    assert reasons[f"{kernel}: 0 counts as positive"] == "no result jumps at 0"


def test_every_candidate_counts_for_a_kernel_that_no_probe_reaches(monkeypatch):
    monkeypatch.setitem(seeds.SEEDS, "pixel_shuffle", [{}])  # a matrix, which it refuses
    mutants = [m for m in candidates("pixel_shuffle".__eq__) if m.site.part == "compute"]
    assert take_census(mutants).counted == mutants != []


def test_a_call_that_the_probes_missed_is_reported_and_not_counted(monkeypatch):
    monkeypatch.setitem(seeds.SEEDS, "concat", [{"X": [Data((2, 3))] * 7}])
    targets, overlooked = survey(take_census(candidates("concat".__eq__)), own_tests("concat"))
    [missed] = overlooked
    assert missed.name == "concat, kernel joining.concat_grad: result 7 is slightly wrong"
    assert missed not in [target.mutant for target in targets]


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
    stated = [("relu", "a"), ("relu", "b"), ("relu", "*"), ("tanh", "*")]
    stale = report.stale_reasons([Reason(*each, "why") for each in stated], mutants)
    assert [line.split(",")[0] for line in stale] == [
        "equivalent/ explains 'a' of relu",
        "equivalent/ explains '*' of tanh",
    ]


def test_the_command_writes_results_for_the_dashboard(tmp_path):
    command = [sys.executable, "-m", "tools.mutants", "relu", "--results", tmp_path / "out.json"]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    run = json.loads((tmp_path / "out.json").read_text())
    mutants, left_out = run["mutants"], run["mutants_left_out"]
    total = len(candidates("relu".__eq__))
    assert f"{total - len(mutants)} of {total} candidates" in printed
    assert sum(left_out.values()) == total - len(mutants)
    assert all(f"{count}  {reason}" in printed for reason, count in left_out.items())
    assert len(mutants) > 15
    assert all(m["op"] == "relu" and (m["caught_by"] or m["why_equivalent"]) for m in mutants)

"""The op tests, run one at a time by unittest: on every route at once, and on the CPU."""

import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from minigraph.core.places import CPUPlace
from minigraph.core.scoping import bound
from minigraph.ir import pir
from minigraph.static.isolation import isolated
from minigraph.testing import OpTest
from minigraph.testing.gaps import gaps_of
from minigraph.testing.trial import Trial, current_trial
from minigraph.testing.variants import only_route

ROOT = Path(__file__).parents[2]


class Test:
    def __init__(self, case: unittest.TestCase) -> None:
        self._case = case
        self.name = case.id()
        self.is_op_test = isinstance(case, OpTest)
        self.op: str | None = getattr(case, "op_type", None)
        """None if the test is of no one op, or says which only when it runs."""

    def failure(self) -> BaseException | None:
        """Run it on a new instance, so that no run sees what another left."""
        case, result = self._case, _Result()
        if type(case).__module__ != unittest.loader.__name__:  # which stands for a failed import
            case = type(case)(case._testMethodName)
        trial = Trial(places=[CPUPlace()], rerun_command=f"python -m unittest {self.name}")
        with isolated(pir.Program), bound(current_trial, trial):
            unittest.TestSuite([case]).run(result)
        return result.raised


class _Result(unittest.TestResult):
    raised: BaseException | None = None

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.raised = self.raised or err[1]

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)


def op_being_checked() -> str | None:
    trial = current_trial.get()
    return trial.cases[-1].definition.name if trial and trial.cases else None


def op_tests() -> list[Test]:
    return list(tests_in(unittest.TestLoader().discover("legacy_tests", top_level_dir=str(ROOT))))


def tests_in(suite: unittest.TestSuite) -> Iterator[Test]:
    """Without those that have a known gap, which fail whatever is planted, and a table's calls."""
    for case in suite:
        if isinstance(case, unittest.TestSuite):
            yield from tests_in(case)
        elif not (gaps_of(case, test := getattr(case, case._testMethodName)) or only_route(test)):
            yield Test(case)

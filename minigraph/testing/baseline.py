"""Holding a dual-IR test's runs under PIR to the bits that its runs under the legacy IR give."""

import inspect
import unittest
from contextlib import suppress
from typing import Any

import numpy as np
import pytest

from minigraph.core.scoping import bound
from minigraph.ir import legacy
from minigraph.kernels.devices import to_host
from minigraph.static.executor import Run, run_observer
from minigraph.static.isolation import isolated
from minigraph.testing.failure import failure
from minigraph.verify.compare import bit_difference


class RunLog(list[Run]):
    def record(self, run: Run) -> None:
        """Copies the arrays, which the test is free to change afterwards."""
        feed = {name: _snapshot(value) for name, value in run.feed.items()}
        self.append(run._replace(feed=feed, fetched=list(map(_snapshot, run.fetched))))


def _snapshot(value: Any) -> Any:
    return np.array(to_host(value) if hasattr(value, "__cuda_array_interface__") else value)


def legacy_baseline(item: pytest.Function) -> RunLog:
    """Run the item's test, with its set-up, under the legacy IR.

    A pytest fixture is made once for an item, here under PIR, so a test that takes one has none.
    """
    log = RunLog()
    skips = (unittest.SkipTest, pytest.skip.Exception)
    with isolated(legacy.Program), bound(run_observer, log.record), suppress(*skips):
        if item.cls is not None and issubclass(item.cls, unittest.TestCase):
            _run_case(item.cls(item.name))
        else:
            _run_function(item)
    return log


def _run_case(case: unittest.TestCase) -> None:
    method = getattr(case, case.id().rpartition(".")[2])
    if not getattr(method, "__unittest_expecting_failure__", False):
        try:
            case.debug()
        finally:
            case.doCleanups()


def _run_function(item: pytest.Function) -> None:
    instance = item.cls() if item.cls else None
    test = getattr(instance, item.originalname) if item.cls else item.function
    wanted = [p.name for p in inspect.signature(test).parameters.values() if p.default is p.empty]
    given = item.callspec.params
    # An indirect parameter reaches the test as whatever its fixture makes of it.
    if all(name in given and item.funcargs[name] is given[name] for name in wanted):
        _call_hook(instance, "setup_method", test)
        try:
            test(**{name: given[name] for name in wanted})
        finally:
            _call_hook(instance, "teardown_method", test)


def _call_hook(instance: object, name: str, test: object) -> None:
    if hook := getattr(instance, name, None):
        hook(*[test][: len(inspect.signature(hook).parameters)])


def compare_runs(baseline: RunLog, runs: RunLog, rerun_command: str | None) -> int:
    """How many fetched arrays were identical. It stops where the feeds differ."""
    compared = 0
    for number, (old, new) in enumerate(zip(baseline, runs, strict=False), start=1):
        if not _ask_the_same(old, new):
            break
        for position, (expected, actual) in enumerate(zip(old.fetched, new.fetched, strict=True)):
            if difference := bit_difference(actual, expected):
                headline = (
                    f"route pir, place {new.place.label}: fetch_list[{position}] of run {number} "
                    f"is not identical to the legacy route's: {difference}\n"
                    'If the test means that, say why: @test_with_pir_api(differs="...")'
                )
                raise failure(headline, [old.program, new.program], rerun_command)
            compared += 1
    return compared


def _ask_the_same(old: Run, new: Run) -> bool:
    return (
        old.place == new.place
        and len(old.fetched) == len(new.fetched)
        and old.feed.keys() == new.feed.keys()
        and not any(
            bit_difference(np.asarray(new.feed[n]), np.asarray(old.feed[n])) for n in old.feed
        )
    )

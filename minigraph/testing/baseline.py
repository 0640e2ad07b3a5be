"""Running a dual-IR item's test under the legacy IR, for its PIR run to be compared with."""

import inspect
import unittest
from contextlib import suppress

import pytest

from minigraph.core.scoping import bound
from minigraph.ir import legacy
from minigraph.static.executor import run_observer
from minigraph.static.isolation import isolated
from minigraph.static.run_log import RunLog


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

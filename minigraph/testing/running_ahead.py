"""One run of an op test for all of its routes, so that they share its data and its baseline.

The first item checks the later ones' routes too, and they report what it found. An item runs for
itself after anything but a plain pass, or if the test may act otherwise under its own IR.
"""

from collections.abc import Sequence
from itertools import groupby

import pytest

from minigraph.migration.records import Route
from minigraph.testing.conclusion import Witness, skip_reason
from minigraph.testing.op_test import OpTest
from minigraph.testing.trial import NOT_APPLICABLE, Trial
from minigraph.testing.variants import dual_settings, variant_of

_LATER = pytest.StashKey[dict[Route, pytest.Item]]()
_DONE = pytest.StashKey[Trial]()
_FAILED = pytest.StashKey[BaseException]()


def link(items: Sequence[pytest.Item]) -> None:
    """Tells each item of the PIR routes that follow it, of its own test and place."""
    for _, siblings in groupby(filter(_may_share, items), _test_of):
        by_place: dict[str, dict[Route, pytest.Item]] = {}
        for item in reversed(list(siblings)):
            variant = variant_of(item)
            assert variant
            item.stash[_LATER] = later = by_place.get(variant.place.label, {})
            if variant.route != "legacy":
                by_place[variant.place.label] = {variant.route: item, **later}


def _may_share(item: pytest.Item) -> bool:
    variant = variant_of(item)
    return (
        isinstance(item, pytest.Function)
        and issubclass(item.cls or object, OpTest)
        and bool(variant and not variant.subject)
        and not (dual_settings(item.function) or item.get_closest_marker("xfail"))
        and not _has_fixtures(item)
    )


def _has_fixtures(item: pytest.Function) -> bool:
    """A project's own, for each test. They may look at the item, or at what its test has done."""
    return any(
        definitions[-1].scope == "function" and name != "minigraph_variant"
        for name, definitions in item._fixtureinfo.name2fixturedefs.items()
    )


def _test_of(item: pytest.Item) -> str:
    return item.nodeid.rpartition("[")[0]


def begin(item: pytest.Item, trial: Trial) -> None:
    """Gives `trial` what was found for it, or else the later routes to check."""
    if (done := item.stash.get(_DONE, None)) and _FAILED not in item.stash:
        del item.stash[_DONE]
        trial.results, trial.example = done.results, done.example
        trial.cases, trial.broken_rules = done.cases, done.broken_rules
        vars(item)["runtest"] = lambda: vars(item).pop("runtest")
    else:
        later = item.stash.get(_LATER, {}).items()
        trial.ahead = {
            r: Trial((r,), trial.places) for r, each in later if _FAILED not in each.stash
        }


def require_no_earlier_failure(item: pytest.Item, trial: Trial) -> None:
    """A route that is wrong only now and then does not get a second chance."""
    error = item.stash.get(_FAILED, None)
    if error and all(result.outcome != "failed" for result in trial.results):
        error.add_note("This was when an earlier item checked the route. It has passed since.")
        raise error


def hand_on(item: pytest.Item, witness: Witness, report: pytest.TestReport) -> None:
    trial, later = witness.trial, item.stash.get(_LATER, {})
    for route, error in trial.failures_ahead.items():
        later[route].stash[_FAILED] = error
    is_plain = report.passed or skip_reason(report).startswith(NOT_APPLICABLE)
    if not is_plain or witness.asked_ir.is_set() or trial.scans:
        return
    if trial.results and all(result.outcome != "failed" for result in trial.results):
        for route, done in trial.ahead.items():
            done.cases, done.broken_rules = trial.cases, trial.broken_rules
            later[route].stash[_DONE] = done


def take_back(item: pytest.Item) -> None:
    """After a failure in its teardown, which the later items must meet too."""
    for later in item.stash.get(_LATER, {}).values():
        if _DONE in later.stash:
            del later.stash[_DONE]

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
    )


def _test_of(item: pytest.Item) -> str:
    return item.nodeid.rpartition("[")[0]


def begin(item: pytest.Item, trial: Trial) -> None:
    """Gives `trial` what was found for it, or else the later routes to check."""
    if done := item.stash.get(_DONE, None):
        del item.stash[_DONE]
        trial.results, trial.example = done.results, done.example
        trial.cases, trial.broken_rules = done.cases, done.broken_rules
        vars(item)["runtest"] = lambda: vars(item).pop("runtest")
    else:
        trial.ahead = {route: Trial((route,), trial.places) for route in item.stash.get(_LATER, ())}


def hand_on(item: pytest.Item, witness: Witness, report: pytest.TestReport) -> None:
    trial = witness.trial
    is_plain = report.passed or skip_reason(report).startswith(NOT_APPLICABLE)
    has_built = any(
        program.names or program.global_block().ops for program in witness.default_programs
    )
    if not is_plain or has_built or witness.asked_ir.is_set() or trial.scans:
        return
    if trial.results and all(result.outcome != "failed" for result in trial.results):
        for route, done in trial.ahead.items():
            done.cases, done.broken_rules = trial.cases, trial.broken_rules
            item.stash[_LATER][route].stash[_DONE] = done

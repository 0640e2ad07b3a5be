"""From items to Paddle's test methods, and the summary that counts those."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pytest

from minigraph.migration.records import PaddleTest
from minigraph.static.run_log import NOT_COMPARED
from minigraph.testing.as_paddle.fields import STRAY
from minigraph.testing.as_paddle.visit import LACKS
from minigraph.testing.conclusion import failure_message, skip_reason
from minigraph.testing.trial import COMPARED_NOTHING, NOT_APPLICABLE

NOT_NATIVE = "the pir route did not run"
OWN_TOLERANCE = "only the test's own tolerance held"
_MOST_NAMES = 30


class _Item(NamedTuple):
    outcome: str
    reason: str
    route: str | None
    """For an op test."""
    notes: list[str]


class Tally:
    def __init__(self) -> None:
        self._items: dict[str, list[_Item]] = defaultdict(list)

    def add(self, report: pytest.TestReport) -> None:
        if report.passed and report.when != "call":
            return
        facts = getattr(report, "minigraph", {})
        # A rule's first sentence is the fact, and the rest is advice.
        notes = [rule.partition(". ")[0] for rule in facts.get("notes", ())]
        if any(result["tolerance"] == "test" for result in facts.get("results", ())):
            notes.append(OWN_TOLERANCE)
        reason = failure_message(report) if report.failed else skip_reason(report)
        item = _Item(report.outcome, reason, facts.get("op_route"), notes)
        self._items[facts.get("case", report.nodeid)].append(item)

    def tests(self) -> list[PaddleTest]:
        return [_method(test, items) for test, items in sorted(self._items.items())]


def _method(test: str, items: Sequence[_Item]) -> PaddleTest:
    notes = list(dict.fromkeys(note for item in items for note in item.notes))
    record = PaddleTest(test, any(item.route for item in items), "skipped", notes=notes)
    passed = {item.route for item in items if item.outcome == "passed"}
    # What only python_api lacks costs only its route.
    skips = [
        i.reason for i in items if i.outcome == "skipped" and not (passed and i.route == "pir")
    ]
    if failures := [item.reason for item in items if item.outcome == "failed"]:
        record.outcome, record.reason = "failed", _headline(failures[0])
    elif lacks := [reason.removeprefix(LACKS) for reason in skips if reason.startswith(LACKS)]:
        record.outcome, record.reason = "lacking", lacks[0]
    elif uncompared := [i.reason for i in items if i.reason.startswith(NOT_COMPARED)]:
        record.outcome, record.reason = "compared_nothing", uncompared[0]
    elif passed:
        record.outcome = "passed"
        native = [item.reason for item in items if item.route == "pir" and "pir" not in passed]
        notes += [f"{NOT_NATIVE}: {reason.removeprefix(NOT_APPLICABLE)}" for reason in native[:1]]
    elif COMPARED_NOTHING in skips:
        record.outcome = "compared_nothing"
    else:
        record.reason = skips[0]
    return record


def _headline(message: str) -> str:
    """NumPy's assertions start on a second line."""
    return re.sub(r"^(\w+: )\s+", r"\1", message).partition("\n")[0]


def summary(tests: Sequence[PaddleTest]) -> Iterator[str]:
    for kind, is_op_test in (("OpTests", True), ("other tests", False)):
        count = Counter(test.outcome for test in tests if test.is_op_test == is_op_test)
        yield (
            f"{count.total()} {kind}: {count['passed']} passed, {count['failed']} failed, "
            f"{count['lacking']} reached what minigraph lacks, "
            f"{count['compared_nothing']} compared nothing, {count['skipped']} skipped themselves"
        )
    passed = [test.notes for test in tests if test.outcome == "passed"]
    for fact in (OWN_TOLERANCE, NOT_NATIVE, STRAY):
        if number := sum(any(note.startswith(fact) for note in notes) for notes in passed):
            yield f"In {number} of those that passed, {fact}."
    lacks = Counter(test.reason for test in tests if test.outcome == "lacking").most_common()
    if lacks:
        yield "What minigraph lacks, by the test methods that reached it:"
    yield from (f"{number:6}  {name}" for name, number in lacks[:_MOST_NAMES])
    if rest := lacks[_MOST_NAMES:]:
        total = sum(number for _, number in rest)
        yield f"{total:6}  {len(rest)} other names, which -rs and --migration-results list"

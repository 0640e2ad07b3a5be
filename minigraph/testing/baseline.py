"""Running a dual-IR item's test under the legacy IR, for its PIR run to be compared with."""

from dataclasses import dataclass, field
from functools import cache

import pytest

from minigraph.static.isolation import rewound
from minigraph.static.run_log import Compared, RunLog, compare_runs
from minigraph.testing.conclusion import skip_reason
from minigraph.testing.variants import IN_PLACE_OF_ITS_OWN, Variant


@dataclass
class Baseline:
    runs: RunLog = field(default_factory=RunLog)
    error: BaseException | None = None
    skipped: str | None = None

    def note(self, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        if report.skipped:
            self.skipped = skip_reason(report) or "it is expected to fail"
        elif report.failed and call.excinfo and not self.error:
            self.error = call.excinfo.value
            self.error.add_note("This was in the legacy run that the PIR item is compared with.")

    def compare(self, runs: RunLog, rerun_command: str | None) -> Compared:
        compared = compare_runs(self.runs, runs, rerun_command)
        if self.skipped and compared.obstacle:
            return compared._replace(obstacle=f"the legacy run was skipped: {self.skipped}")
        return compared


FILLS = pytest.StashKey[Baseline]()
"""On an item's legacy twin."""
HELD_TO = pytest.StashKey[Baseline]()


def run_baseline(item: pytest.Function, variant: Variant) -> None:
    """As an item of its own, which is never reported, so that it gets its own fixtures."""
    assert item.parent is not None
    parametrized = {}
    if hasattr(item, "callspec"):
        parametrized = {"callspec": item.callspec, "fixtureinfo": item._fixtureinfo}
    twin = _unreported(type(item)).from_parent(
        item.parent, name=item.name, originalname=item.originalname, **parametrized
    )
    twin.own_markers = [mark for mark in item.own_markers if mark.name != "xfail"]
    twin.stash[IN_PLACE_OF_ITS_OWN] = variant._replace(route="legacy")
    twin.stash[FILLS] = item.stash[HELD_TO] = Baseline()
    with rewound(map(vars, [item.module, *getattr(item.cls, "__mro__", ())])):
        twin.ihook.pytest_runtest_protocol(item=twin, nextitem=item)


class _Unheard:
    """An item's hooks, but for those that tell of it."""

    def __init__(self, item: pytest.Item) -> None:
        self._hooks = item.session.gethookproxy(item.path)

    def __getattr__(self, name: str) -> object:
        is_a_log = name.startswith("pytest_runtest_log")
        return (lambda **arguments: None) if is_a_log else getattr(self._hooks, name)


@cache
def _unreported(kind: type[pytest.Function]) -> type[pytest.Function]:
    return type(kind.__name__, (kind,), {"ihook": property(_Unheard)})

"""How many ops were left at each commit and day."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from minigraph.migration.dashboard.merging import Snapshot, short
from minigraph.migration.dashboard.states import is_complete, state_of
from minigraph.migration.records import Run


class Point(NamedTuple):
    created: datetime
    commit: str
    remaining: int
    places: list[str]
    """The same for every point."""


def history(runs: Sequence[Run], is_chosen: Callable[[str], bool]) -> list[Point]:
    """Oldest first, or empty if there would be one point. Runs that stopped early are ignored."""
    whole = (run for run in runs if run.results and not run.stopped_early)
    tested = sorted(whole, key=lambda run: run.created)
    latest = {(run.commit, run.created.date()): run for run in tested}.values()
    if len(latest) < 2:
        return []
    snapshots = [
        Snapshot([r for r in tested if r.commit == last.commit and r.created <= last.created])
        for last in sorted(latest, key=lambda run: run.created)
    ]
    places = _shared_places(snapshots)
    points = [
        Point(
            each.runs[-1].created, short(each.commit), _remaining(each, places, is_chosen), places
        )
        for each in snapshots
        if places and each.places.issuperset(places)
    ]
    return points if len(points) > 1 else []


def _shared_places(snapshots: Sequence[Snapshot]) -> list[str]:
    """The newest snapshot's places that the others have too, ignoring any that shares none."""
    places: list[str] = []
    for snapshot in reversed(snapshots):
        places = [p for p in places if p in snapshot.places] or places or snapshot.real_places
    return places


def _remaining(snapshot: Snapshot, places: list[str], is_chosen: Callable[[str], bool]) -> int:
    return sum(
        not all(is_complete(op, state_of(op, snapshot.results.get((name, p), []))) for p in places)
        for name, op in snapshot.ops.items()
        if is_chosen(name)
    )

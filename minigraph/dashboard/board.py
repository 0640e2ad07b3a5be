"""Everything that a dashboard shows, in whichever form it is shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from minigraph.dashboard.coverage import Coverage, CoverageReport, Share
from minigraph.dashboard.merging import Snapshot, by_commit
from minigraph.dashboard.scans import InEngine, PassRow, Scanned
from minigraph.dashboard.states import State, is_complete, state_of
from minigraph.evidence.records import Mutant, OpFacts, Result, Run

REAL_PLACES = ("cpu", "gpu")


def short(commit: str | None) -> str:
    return commit[:7] if commit else "unknown"


def place_title(place: str) -> str:
    return place.upper() if place in REAL_PLACES else f"{place} (not a GPU)"


@dataclass
class Cell:
    """One op on one place."""

    state: State
    results: list[Result]
    other_commit: str | None = None
    """Set, in short form, if the results are not from the board's commit."""

    @property
    def current_state(self) -> State:
        return State.NOT_RUN if self.other_commit else self.state

    def count(self, outcome: str) -> int:
        """Cases, since each has a result for every route."""
        return len({r.case for r in self.results if r.outcome == outcome})

    def __str__(self) -> str:
        text = f"{self.state.symbol} {self.state}"
        return f"{text} (other commit: {self.other_commit})" if self.other_commit else text


@dataclass
class Row:
    op: OpFacts
    cells: dict[str, Cell]
    is_complete: bool
    """On every real place that ran at this commit."""
    coverage: Coverage | None
    mutants: list[Mutant]
    engines: dict[str, InEngine]

    @property
    def mutants_caught(self) -> Share | None:
        return caught(self.mutants)

    @property
    def problems(self) -> list[Result]:
        """One result for each test that failed or is a known gap."""
        results = (r for cell in self.cells.values() for r in cell.results)
        return list({r.test: r for r in results if r.outcome in ("failed", "known_gap")}.values())


def caught(mutants: Sequence[Mutant]) -> Share | None:
    return Share(sum(m.caught_by is not None for m in mutants), len(mutants)) if mutants else None


class Point(NamedTuple):
    """A point of the burn-down chart."""

    created: datetime
    commit: str
    remaining: int


class Board:
    """Each op at the commit of the newest run. Other commits only fill gaps, and are marked."""

    def __init__(
        self,
        runs: Sequence[Run],
        patterns: Sequence[str] = (),
        coverage: CoverageReport | None = None,
        checkout: str | None = None,
    ) -> None:
        self._runs, self._patterns, self._coverage = runs, patterns, coverage
        self._checkout = checkout
        self._snapshots = by_commit(runs)
        self.snapshot: Snapshot = self._snapshots[0]
        self.commit = short(self.snapshot.commit)
        self.created = self.snapshot.runs[-1].created
        others = {place for snapshot in self._snapshots for place in snapshot.places}
        others |= {scan.place for scan in self.snapshot.scans}
        self.places = [*REAL_PLACES, *sorted(others.difference(REAL_PLACES))]
        self.places_run = [place for place in REAL_PLACES if place in self.snapshot.places]
        self.mutants = [mutant for mutant in self.snapshot.mutants if self._is_chosen(mutant.op)]
        self.engines = sorted({scan.engine for scan in self.snapshot.scans if scan.engine})
        self.rows = [self._row(op) for op in self.snapshot.ops.values() if self._is_chosen(op.name)]

    @property
    def complete(self) -> Share:
        return Share(sum(row.is_complete for row in self.rows), len(self.rows))

    @property
    def mutants_caught(self) -> Share | None:
        return caught(self.mutants)

    @property
    def headline(self) -> str:
        done, where = self.complete, " and ".join(map(place_title, self.places_run)) or "any place"
        return f"{done.part} of {done.whole} ops ({done}) are ported and verified on {where}"

    def states(self, place: str) -> dict[State, int]:
        """How many ops are in each state at this commit, best first."""
        counts = Counter(row.cells[place].current_state for row in self.rows)
        return {state: counts[state] for state in reversed(State) if counts[state]}

    @cached_property
    def passes(self) -> list[PassRow]:
        """None unless a pass was scanned, since most projects have only ops."""
        if not any(scan.kind == "pass" for scan in self.snapshot.scans):
            return []
        return [
            PassRow(
                facts,
                {place: self.scanned("pass", facts.name, place) for place in self.places},
                caught([mutant for mutant in self.mutants if mutant.op == facts.name]),
            )
            for facts in self.snapshot.passes
            if self._is_chosen(facts.name)
        ]

    def scanned(self, kind: str, subject: str, place: str) -> Scanned:
        scans = self.snapshot.scans
        return Scanned([s for s in scans if (s.kind, s.subject, s.place) == (kind, subject, place)])

    @cached_property
    def history(self) -> list[Point]:
        """One point for each commit and day, where the tests ran more than once."""
        tested = sorted((run for run in self._runs if run.results), key=lambda run: run.created)
        latest = {(run.commit, run.created.date()): run for run in tested}.values()
        if len(latest) < 2:
            return []
        points = []
        for last in latest:
            runs = [r for r in tested if r.commit == last.commit and r.created <= last.created]
            done, total = Board(runs, self._patterns).complete
            points.append(Point(last.created, short(last.commit), total - done))
        return sorted(points)

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the rest."""
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        snapshot = self.snapshot
        if self._checkout and self._checkout != snapshot.commit:
            yield f"These results are from another commit: the checkout is at {self._checkout[:7]}."
        if any(run.uncommitted_changes for run in snapshot.runs):
            yield "A run had uncommitted changes."
        if any(run.stopped_early for run in snapshot.runs):
            yield "A run stopped early, so some of its tests have no results."
        if count := snapshot.replaced_failures:
            yield f"{count} failed test(s) were replaced by later runs of the same tests."
        if count := len(snapshot.other_failures):
            yield f"{count} test(s) crashed, were rejected, or failed outside any op's checks."

    def _is_chosen(self, op: str) -> bool:
        return not self._patterns or any(fnmatchcase(op, pattern) for pattern in self._patterns)

    def _row(self, op: OpFacts) -> Row:
        cells = {place: self._cell(op, place) for place in self.places}
        complete = [is_complete(op, cells[place].current_state) for place in self.places_run]
        return Row(
            op,
            cells,
            bool(complete) and all(complete),
            self._coverage.of(op) if self._coverage else None,
            [mutant for mutant in self.mutants if mutant.op == op.name],
            {engine: self._in_engine(op, engine) for engine in self.engines},
        )

    def _in_engine(self, op: OpFacts, engine: str) -> InEngine:
        scans = (scan for scan in self.snapshot.scans if scan.place in REAL_PLACES)
        return InEngine(
            [s for s in scans if (s.engine, s.subject) == (engine, op.name)], op.has_onnx_rule
        )

    def _cell(self, op: OpFacts, place: str) -> Cell:
        for snapshot in self._snapshots:
            if results := snapshot.results.get((op.name, place)):
                other = None if snapshot is self.snapshot else short(snapshot.commit)
                return Cell(state_of(snapshot.ops[op.name], results), results, other)
        ran = self.snapshot.places
        is_tested_elsewhere = any((op.name, other) in self.snapshot.results for other in ran)
        return Cell(
            state_of(op, []) if place in ran and not is_tested_elsewhere else State.NOT_RUN, []
        )

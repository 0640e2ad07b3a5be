"""Everything that a dashboard shows, in whichever form it is shown."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from minigraph.migration.dashboard import scope
from minigraph.migration.dashboard.commands import Commands
from minigraph.migration.dashboard.coverage import Coverage, CoverageReport, Share
from minigraph.migration.dashboard.demand import Demand
from minigraph.migration.dashboard.history import Point, history
from minigraph.migration.dashboard.merging import Snapshot, by_commit, short
from minigraph.migration.dashboard.places import ALWAYS_SHOWN, REAL_PLACES, listed, place_of, titles
from minigraph.migration.dashboard.problems import (
    Problem,
    loose,
    of_checks,
    of_subject,
    with_the_rest,
)
from minigraph.migration.dashboard.ranking import Ranking
from minigraph.migration.dashboard.scans import InEngine, PassRow, Scanned
from minigraph.migration.dashboard.states import State, is_complete, state_of
from minigraph.migration.dashboard.subjects import InSubject, Subject, subject_title
from minigraph.migration.records import Mutant, OpFacts, Result, Run


@dataclass
class Cell:
    """One op on one place."""

    state: State
    results: list[Result]
    problems: list[Problem]
    other_commit: str | None = None
    """Set, in short form, if the results are not from the board's commit."""

    @property
    def current_state(self) -> State:
        return State.NOT_RUN if self.other_commit else self.state

    def count(self, outcome: str) -> int:
        """Counts cases, not results: a case has one result for each route."""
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
    subjects: dict[str, InSubject]
    subject_failures: list[Problem]
    """At this commit."""

    @property
    def is_verified(self) -> bool:
        """Complete, and with no failure in a subject."""
        return self.is_complete and not self.subject_failures

    @property
    def is_confirmed(self) -> bool:
        """Whether some subject agrees in full."""
        return any(cell.current_state is State.GRADIENT for cell in self.subjects.values())

    @property
    def mutants_caught(self) -> Share | None:
        return caught(self.mutants)

    def is_complete_on(self, place: str) -> bool:
        return is_complete(self.op, self.cells[place].current_state)


def caught(mutants: Sequence[Mutant]) -> Share | None:
    return Share(sum(m.caught_by is not None for m in mutants), len(mutants)) if mutants else None


def _best_first(states: Iterable[State]) -> dict[State, int]:
    counts = Counter(states)
    return {state: counts[state] for state in reversed(State) if counts[state]}


def _by_version(name: str) -> tuple[list[int], str]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", name)], name


class Board:
    """Each op at the commit of the newest run. Other commits only fill gaps, and are marked."""

    def __init__(
        self,
        runs: Sequence[Run],
        chosen: Collection[str] | None = None,
        coverage: CoverageReport | None = None,
        checkout: str | None = None,
        demand: Demand | None = None,
    ) -> None:
        self._runs, self._chosen, self._coverage = runs, chosen, coverage
        self._checkout, self.demand, self.commands = checkout, demand, Commands()
        self._snapshots = by_commit(runs)
        self.snapshot: Snapshot = self._snapshots[0]
        self.commit = short(self.snapshot.commit)
        self.created = self.snapshot.runs[-1].created
        others = {place for snapshot in self._snapshots for place in snapshot.places}
        others |= set(map(place_of, self.snapshot.scans))
        self.places = [*ALWAYS_SHOWN, *sorted(others.difference(ALWAYS_SHOWN))]
        self.places_run = self.snapshot.real_places
        self.places_not_run = [place for place in ALWAYS_SHOWN if place not in self.places_run]
        self.mutants = [mutant for mutant in self.snapshot.mutants if self._is_chosen(mutant.op)]
        self.engines = sorted({scan.engine for scan in self.snapshot.scans if scan.engine})
        asked = {name for snapshot in self._snapshots for _, name in snapshot.subject_results}
        self._subject_names = sorted(asked, key=_by_version)
        self.rows = [self._row(op) for op in self.snapshot.ops.values() if self._is_chosen(op.name)]

    @property
    def complete(self) -> Share:
        return Share(sum(row.is_complete for row in self.rows), len(self.rows))

    @property
    def mutants_caught(self) -> Share | None:
        return caught(self.mutants)

    @property
    def is_narrowed(self) -> bool:
        """Whether only some ops were chosen."""
        return self._chosen is not None

    @property
    def is_stale(self) -> bool:
        """Whether the results are known to be of another commit than the one checked out."""
        commit = self.snapshot.commit
        return bool(self._checkout and commit and self._checkout != commit)

    @cached_property
    def in_paddle(self) -> dict[str, Row | None]:
        """Paddle's in-scope ops, of those chosen, each with our row if there is one."""
        ours = scope.ours_by_name(self.snapshot.ops.values())
        names = {op.name: ours.get(op.name, op.name) for op in scope.in_scope()}
        rows = {row.op.name: row for row in self.rows}
        return {name: rows.get(own) for name, own in names.items() if self._is_chosen(own)}

    @property
    def verified(self) -> Share:
        """Of Paddle's in-scope ops."""
        rows = self.in_paddle.values()
        return Share(sum(bool(row and row.is_verified) for row in rows), len(rows))

    @cached_property
    def to_port(self) -> Ranking:
        missing = (
            op for op in scope.missing(self.snapshot.ops.values()) if op.name in self.in_paddle
        )
        return Ranking.of(missing, self.demand, self.snapshot.paddle_tests, self.commands)

    @property
    def headline(self) -> str:
        done, which = self.verified, "the chosen" if self.is_narrowed else "Paddle's"
        if not done.whole:
            return "None of the chosen ops is among Paddle's in-scope ops"
        text = (
            f"{done.part} of {which} {done.whole} in-scope ops ({done}) "
            f"are ported and verified on {titles(self.places_run)}"
        )
        if self.places_run and self.places_not_run:
            text += f"; nothing ran on {titles(self.places_not_run)}"
        return text

    @property
    def subjects_headline(self) -> str:
        names = [subject.name for subject in self.subjects if subject.results]
        if not names:
            return "No build of Paddle took part"
        rows = [row for row in self.in_paddle.values() if row and row.is_verified]
        count, who = sum(row.is_confirmed for row in rows), "at least one" if names[1:] else "it"
        text = f"{subject_title(listed(names))} took part"
        return f"{text}, and {who} agrees on {count} of them" if rows else text

    @property
    def paddle_headline(self) -> str | None:
        count = Counter(test.outcome for test in self.snapshot.paddle_tests)
        if not count:
            return None
        explained = self.snapshot.explained_failures
        aside = f" ({explained:,} explained, and not counted as failures)" if explained else ""
        return (
            f"Of {count.total():,} of Paddle's own tests, {count['passed']:,} passed, "
            f"{count['failed']:,} failed{aside}, "
            f"{count['lacking']:,} reached what minigraph lacks, "
            f"{count['compared_nothing']:,} compared nothing and {count['skipped']:,} were skipped"
        )

    @cached_property
    def problems(self) -> list[Problem]:
        """At this commit."""
        cells = (cell for row in self.rows for cell in row.cells.values() if not cell.other_commit)
        checks = [problem for cell in cells for problem in cell.problems]
        checks += [problem for row in self.rows for problem in row.subject_failures]
        return with_the_rest(checks, self.snapshot, self._is_chosen, self.commands)

    @property
    def failures(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.is_failure]

    @property
    def not_compared(self) -> list[Problem]:
        return loose(self.snapshot.not_compared, self.commands)

    def states(self, place: str) -> dict[State, int]:
        """How many ops are in each state at this commit, best first."""
        return _best_first(row.cells[place].current_state for row in self.rows)

    @cached_property
    def subjects(self) -> list[Subject]:
        """With those that ran only at another commit, which have no results here."""
        return list(map(self._subject, self._subject_names))

    def _subject(self, name: str) -> Subject:
        cells = [row.subjects[name] for row in self.rows]
        return Subject(
            [result for cell in cells if not cell.other_commit for result in cell.results],
            name,
            [build for build in self.snapshot.subjects if build.name == name],
            _best_first(cell.current_state for cell in cells),
        )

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
        return Scanned(
            [s for s in scans if (s.kind, s.subject, place_of(s)) == (kind, subject, place)]
        )

    @cached_property
    def history(self) -> list[Point]:
        return history(self._runs, self._is_chosen)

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
        if snapshot.stopped_early:
            yield "A run stopped early, so some of its tests have no results."
        if count := snapshot.unsteady_tests:
            yield f"{count} test(s) failed in one run and passed in another. They count as failed."
        for subject in self.subjects:
            if len({(build.commit, build.device) for build in subject.builds}) > 1:
                yield f"The column of {subject.title} merges different builds."

    def _is_chosen(self, name: str) -> bool:
        return self._chosen is None or name in self._chosen

    def _row(self, op: OpFacts) -> Row:
        cells = {place: self._cell(op, place) for place in self.places}
        complete = [is_complete(op, cells[place].current_state) for place in self.places_run]
        subjects = {name: self._in_subject(op, name) for name in self._subject_names}
        current = (cell for cell in subjects.values() if not cell.other_commit)
        return Row(
            op,
            cells,
            bool(complete) and all(complete),
            self._coverage.of(op) if self._coverage else None,
            [mutant for mutant in self.mutants if mutant.op == op.name],
            {engine: self._in_engine(op, engine) for engine in self.engines},
            subjects,
            [problem for cell in current for problem in of_subject(cell.results, self.commands)],
        )

    def _in_subject(self, op: OpFacts, name: str) -> InSubject:
        for snapshot in self._snapshots:
            if results := snapshot.subject_results.get((op.name, name)):
                other = None if snapshot is self.snapshot else short(snapshot.commit)
                return InSubject(results, snapshot.ops[op.name], other)
        return InSubject([], op)

    def _in_engine(self, op: OpFacts, engine: str) -> InEngine:
        scans = (scan for scan in self.snapshot.scans if scan.place in REAL_PLACES)
        return InEngine(
            [s for s in scans if (s.engine, s.subject) == (engine, op.name)], op.has_onnx_rule
        )

    def _cell(self, op: OpFacts, place: str) -> Cell:
        for snapshot in self._snapshots:
            if results := snapshot.results.get((op.name, place)):
                other = None if snapshot is self.snapshot else short(snapshot.commit)
                state = state_of(snapshot.ops[op.name], results)
                return Cell(state, results, of_checks(results, self.commands), other)
        ran = self.snapshot.places
        is_tested_elsewhere = any((op.name, other) in self.snapshot.results for other in ran)
        is_untested = place in ran and not is_tested_elsewhere
        return Cell(state_of(op, []) if is_untested else State.NOT_RUN, [], [])

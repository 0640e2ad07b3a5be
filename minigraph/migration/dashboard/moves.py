"""What changed since a baseline."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.merging import short
from minigraph.migration.dashboard.places import REAL_PLACES
from minigraph.migration.dashboard.states import State
from minigraph.migration.dashboard.subjects import subject_title, verdict_of
from minigraph.migration.records import Run, SubjectResult


class Move(NamedTuple):
    op: str
    """The name of an op, a pass or a test."""
    place: str
    """The name of a place, an engine or a subject."""
    before: str
    after: str
    is_backwards: bool

    def __str__(self) -> str:
        verdict = " (BACKWARDS)" if self.is_backwards else ""
        return f"{self.op} on {self.place}: {self.before} -> {self.after}{verdict}"


@dataclass
class Comparison:
    baseline: Board
    moves: list[Move]

    @classmethod
    def of(cls, runs: Sequence[Run], chosen: Collection[str] | None, board: Board) -> "Comparison":
        if len(commits := {run.commit for run in runs}) > 1:
            names = ", ".join(sorted(map(short, commits)))
            raise ValueError(f"the baseline's files must be of one commit, but are of {names}")
        baseline = Board(runs, chosen)
        return cls(baseline, moves_since(baseline, board))

    @property
    def title(self) -> str:
        return f"Since the baseline, {self.baseline.commit} of {self.baseline.created:%Y-%m-%d}"

    @property
    def doubts(self) -> list[str]:
        """Why the baseline might hide a regression."""
        snapshot = self.baseline.snapshot
        if snapshot.stopped_early:
            return ["The baseline stopped early, so it cannot show that nothing went backwards."]
        if not (snapshot.results or snapshot.scans or snapshot.subject_results):
            return ["The baseline has no results, so it cannot show that nothing went backwards."]
        return []


def moves_since(baseline: Board, board: Board) -> list[Move]:
    """Of ops, passes, and ops in engines and subjects. Regressions, as not running is, first."""
    ran = [*baseline.places_run, *board.places_run]
    old, new = (dict(_standings(each, ran)) for each in (baseline, board))
    moves = []
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key), new.get(key)
        if move := _move(key, before, after):
            moves.append(move)
    known = {test.test for test in baseline.snapshot.not_compared}
    for test in board.snapshot.not_compared:
        if test.test not in known:
            moves.append(Move(test.test, "both IRs", "compared or absent", "not compared", True))
    return sorted(moves, key=lambda move: not move.is_backwards)


class _Key(NamedTuple):
    name: str
    place: str
    is_optional: bool
    """Whether being absent means only that it did not run."""


class _Standing(NamedTuple):
    state: State
    word: str
    lacks: Sequence[str] = ()
    failed: frozenset[str] = frozenset()
    agreed: frozenset[str] = frozenset()
    excused: frozenset[str] = frozenset()
    """A subject's checks that differ in a known way."""

    @property
    def text(self) -> str:
        has_port = self.state not in (State.LEGACY_ONLY, State.NOT_RUN)
        return self.word + (f", lacks {', '.join(self.lacks)}" if self.lacks and has_port else "")


_NOT_RUN = _Standing(State.NOT_RUN, State.NOT_RUN)


def _standings(board: Board, places: Sequence[str]) -> Iterator[tuple[_Key, _Standing]]:
    for row in board.rows:
        for place in places:
            key, cell = _Key(row.op.name, place, False), row.cells.get(place)
            if not cell or cell.other_commit:
                yield key, _NOT_RUN
                continue
            failed = frozenset(problem.test for problem in cell.problems if problem.is_failure)
            yield key, _Standing(cell.state, cell.state, row.op.lacks, failed)
        for engine, taken in row.engines.items():
            yield _Key(row.op.name, engine, True), _Standing(taken.state, taken.word)
        for name, asked in row.subjects.items():
            if not asked.other_commit:
                checks = (_checks(asked.results, v) for v in ("failed", "agrees", "known"))
                key = _Key(row.op.name, subject_title(name), True)
                yield key, _Standing(asked.state, asked.word, (), *checks)
    for each in board.passes:
        for place, scanned in each.cells.items():
            if place in REAL_PLACES:
                yield _Key(each.facts.name, place, True), _Standing(scanned.state, scanned.word)


def _checks(results: Sequence[SubjectResult], verdict: str) -> frozenset[str]:
    chosen = (r for r in results if verdict_of(r) == verdict)
    return frozenset(f"{r.test} {r.route} {r.dtype} {r.kind} {r.is_from_file}" for r in chosen)


def _move(key: _Key, before: _Standing | None, after: _Standing | None) -> Move | None:
    if key.is_optional:
        before, after = before or _NOT_RUN, after or _NOT_RUN
        if {before.state, after.state} <= {State.NOT_RUN, State.LEGACY_ONLY}:
            return None
    old, new = (each.text if each else "absent" for each in (before, after))
    if before and after and old == new and (fresh := after.failed - before.failed):
        return Move(key.name, key.place, old, f"{new}, and {len(fresh)} more failed", True)
    if before and after and (lost := (after.excused - before.excused) & before.agreed):
        return Move(key.name, key.place, old, f"{new}, and {len(lost)} no longer agree", True)
    return None if old == new else Move(key.name, key.place, old, new, _fell(before, after))


def _fell(before: _Standing | None, after: _Standing | None) -> bool:
    if after is None:
        return True
    if before is None or before.state is State.NOT_RUN:
        return after.state is State.DIVERGING
    if after.state is State.NOT_RUN and before.state is State.DIVERGING:
        return True  # a failure that is no longer looked for has not been fixed
    return after.state.rank < before.state.rank or not set(after.lacks) <= set(before.lacks)

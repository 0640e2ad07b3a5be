"""The columns of the page's matrix. To add one, add a `Column` to `columns`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from minigraph.migration.dashboard.board import Board, Row
from minigraph.migration.dashboard.coverage import Share
from minigraph.migration.dashboard.places import place_title
from minigraph.migration.dashboard.problems import Problem
from minigraph.migration.dashboard.states import State
from minigraph.migration.dashboard.steps import next_step
from minigraph.migration.dashboard.subjects import WORDS, Subject


class Entry(NamedTuple):
    text: str
    order: float
    """What the column sorts by, with the worst lowest."""
    state: State | None = None
    note: str = ""
    share: Share | None = None
    is_from_other_commit: bool = False
    is_unfinished: bool = False
    has_known_difference: bool = False


class Column(NamedTuple):
    title: str
    entry: Callable[[Row], Entry | None]
    """None where nothing is known, which sorts last."""
    is_numeric: bool = False
    place: str | None = None
    is_subject: bool = False


def columns(board: Board) -> list[Column]:
    """Those after the op's name, without any that would be empty."""
    every = [
        *(Column(place_title(p), partial(_state, p), place=p) for p in board.places),
        *(
            Column(s.title, partial(_in_subject, s), place=s.title, is_subject=True)
            for s in board.subjects
        ),
        *(Column(e, partial(_in_engine, board, e), place=e) for e in board.engines),
        Column("Cases", _cases, is_numeric=True),
        Column("Lines", lambda row: _percent(row.coverage and row.coverage.lines), True),
        Column("Branches", lambda row: _percent(row.coverage and row.coverage.branches), True),
        Column("Mutants caught", _mutants, is_numeric=True),
        Column("Lacks", partial(_lacks, board)),
    ]
    return [column for column in every if any(map(column.entry, board.rows))]


def _state(place: str, row: Row) -> Entry:
    cell = row.cells[place]
    state, old = cell.current_state, cell.other_commit
    note = f"other commit {old}: {cell.state}" if old else _failed(cell.problems)
    order = list(State).index(state)
    return Entry(state, order, state, note, None, bool(old), not row.is_complete_on(place))


def _in_subject(subject: Subject, row: Row) -> Entry:
    cell = row.subjects[subject.name]
    state, old = cell.current_state, cell.other_commit
    counts = cell.figures if cell.results else ""
    part, whole = cell.cases.share
    return Entry(
        WORDS[state],
        list(State).index(state) + part / (whole + 1),
        state,
        f"other commit {old}: {cell.word}" if old else counts,
        is_from_other_commit=bool(old),
        is_unfinished=state is not State.GRADIENT,
        has_known_difference=bool(cell.known and not old),
    )


def _in_engine(board: Board, engine: str, row: Row) -> Entry:
    cell = row.engines[engine]
    passed = [scan for scan in cell.scans if scan.outcome == "passed"]
    taken, refused = sum(scan.taken for scan in passed), sum(scan.refused for scan in passed)
    note = _failed([p for p in board.problems if p.place == engine and p.subject == row.op.name])
    if passed and not note:
        note = f"{taken:,} taken, {refused:,} declined"
    order, is_unfinished = list(State).index(cell.state), cell.state is not State.GRADIENT
    return Entry(cell.word, order, cell.state, note, is_unfinished=is_unfinished)


def _failed(problems: Sequence[Problem]) -> str:
    counts = Counter(problem.outcome for problem in problems if problem.is_failure)
    return ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())


def _cases(row: Row) -> Entry:
    current = (cell for cell in row.cells.values() if not cell.other_commit)
    count = len({result.case for cell in current for result in cell.results})
    return Entry(f"{count:,}", count)


def _percent(share: Share | None) -> Entry | None:
    if not share or not share.whole:
        return None
    return Entry(str(share), share.part / share.whole, share=share)


def _mutants(row: Row) -> Entry | None:
    share = row.mutants_caught
    return share and Entry(f"{share.part}/{share.whole}", share.part / share.whole, share=share)


def _lacks(board: Board, row: Row) -> Entry:
    step = next_step(board, row)
    return Entry(step.brief, -len(step.lacks)) if step else Entry("✓ nothing", 0)

"""The columns of the page's matrix. To add one, add a `Column` to `columns`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from minigraph.dashboard.board import Board, Row, place_title
from minigraph.dashboard.coverage import Share
from minigraph.dashboard.states import State


class Entry(NamedTuple):
    text: str
    order: float
    """What the column sorts by, with the worst lowest."""
    state: State | None = None
    note: str = ""
    share: Share | None = None
    is_from_other_commit: bool = False


class Column(NamedTuple):
    title: str
    entry: Callable[[Row], Entry | None]
    """None where nothing is known, which sorts last."""
    is_numeric: bool = False
    place: str | None = None


def columns(board: Board) -> list[Column]:
    """Those after the op's name, without any that would be empty."""
    every = [
        *(Column(place_title(p), partial(_state, p), place=p) for p in board.places),
        *(Column(engine, partial(_in_engine, engine)) for engine in board.engines),
        Column("Cases", _cases, is_numeric=True),
        Column("Lines", lambda row: _percent(row.coverage and row.coverage.lines), True),
        Column("Branches", lambda row: _percent(row.coverage and row.coverage.branches), True),
        Column("Mutants caught", _mutants, is_numeric=True),
        Column("Lacks", _lacks),
    ]
    return [column for column in every if any(map(column.entry, board.rows))]


def _state(place: str, row: Row) -> Entry:
    cell = row.cells[place]
    state, note = cell.current_state, ""
    if cell.other_commit:
        note = f"other commit {cell.other_commit}: {cell.state}"
    elif failed := cell.count("failed"):
        note = f"{failed:,} failed"
    elif rejected := cell.count("rejected"):
        note = f"{rejected:,} rejected"
    return Entry(state, list(State).index(state), state, note, None, bool(cell.other_commit))


def _in_engine(engine: str, row: Row) -> Entry:
    cell = row.engines[engine]
    passed = [scan for scan in cell.scans if scan.outcome == "passed"]
    taken, refused = sum(scan.taken for scan in passed), sum(scan.refused for scan in passed)
    note = f"{taken:,} taken, {refused:,} declined" if passed else ""
    return Entry(cell.word, list(State).index(cell.state), cell.state, note)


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


def _lacks(row: Row) -> Entry | None:
    count = len(row.op.lacks)
    if not count:
        return None
    return Entry(row.op.lacks[0] if count == 1 else f"{count} parts", -count)

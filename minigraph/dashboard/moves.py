"""What changed since a baseline."""

from typing import NamedTuple

from minigraph.dashboard.board import Board, Row
from minigraph.dashboard.states import State


class Move(NamedTuple):
    op: str
    place: str
    before: str
    after: str
    is_backwards: bool

    def __str__(self) -> str:
        verdict = " (BACKWARDS)" * self.is_backwards
        return f"{self.op} on {self.place}: {self.before} -> {self.after}{verdict}"


def moves_since(baseline: Board, board: Board) -> list[Move]:
    """On the places where `board` ran: to lack a GPU today is no step back."""
    old, new = ({row.op.name: row for row in b.rows} for b in (baseline, board))
    moves = []
    for op in sorted(old.keys() | new.keys()):
        for place in board.places_run or baseline.places_run:
            before, after = (_standing(rows.get(op), place) for rows in (old, new))
            if before.text != after.text:
                moves.append(Move(op, place, before.text, after.text, _fell(before, after)))
    return moves


class _Standing(NamedTuple):
    state: State | None
    lacks: list[str]

    @property
    def text(self) -> str:
        has_port = self.state not in (State.LEGACY_ONLY, State.NOT_RUN)
        lacking = f", lacks {', '.join(self.lacks)}" if self.lacks and has_port else ""
        return f"{self.state or 'absent'}{lacking}"


def _standing(row: Row | None, place: str) -> _Standing:
    return _Standing(row.cells[place].current_state, row.op.lacks) if row else _Standing(None, [])


def _fell(before: _Standing, after: _Standing) -> bool:
    if after.state is None:
        return True
    if before.state in (None, State.NOT_RUN):
        return after.state is State.DIVERGING
    assert before.state is not None
    return after.state.rank < before.state.rank or not set(after.lacks) <= set(before.lacks)

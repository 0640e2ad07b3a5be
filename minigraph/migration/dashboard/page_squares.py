"""The page's picture of the migration: a square for each of Paddle's in-scope ops."""

from typing import NamedTuple

from minigraph.migration.dashboard.board import Board

_LABELS = {
    "verified": "verified",
    "failing": "failing",
    "unverified": "defined, not verified",
    "wanted": "missing, and blocks a model",
    "absent": "missing",
}


class Squares(NamedTuple):
    tone: str
    label: str
    ops: dict[str, str | None]
    """For each, the name of the row that it leads to."""


def squares(board: Board) -> list[Squares]:
    groups = {tone: Squares(tone, label, {}) for tone, label in _LABELS.items()}
    missing = {each.op: each for each in board.to_port.ops}
    failing = {failure.subject for failure in board.failures}
    for name, row in board.in_paddle.items():
        if row:
            tone = "failing" if row.op.name in failing else "unverified"
            groups["verified" if row.is_verified else tone].ops[name] = row.op.name
        elif name not in missing:
            groups["unverified"].ops[name] = None
    for name, each in missing.items():
        groups["wanted" if each.models else "absent"].ops[name] = name
    return [group for group in groups.values() if group.ops]

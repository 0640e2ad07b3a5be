"""The board as one self-contained page."""

from collections.abc import Sequence

from minigraph.dashboard.board import Board
from minigraph.dashboard.moves import Move


def page(board: Board, moves: Sequence[Move] | None) -> str:
    raise NotImplementedError

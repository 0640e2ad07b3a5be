"""The geometry of the burn-down chart, in percent, so that it fits any width and text stays put."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from minigraph.migration.dashboard.history import Point


class Dot(NamedTuple):
    x: str
    y: str
    point: Point


class Chart(NamedTuple):
    dots: list[Dot]
    ticks: dict[int, str]
    """The height of each round number of ops."""


def burn_down(history: Sequence[Point]) -> Chart | None:
    if not history:
        return None
    most = max(1, *(point.remaining for point in history))
    round_numbers = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in round_numbers if 4 * step >= most)
    ticks = range(0, most + step, step)
    start, span = history[0].created, history[-1].created - history[0].created

    def x(point: Point) -> str:
        return f"{(point.created - start) / span if span else 0.5:.2%}"

    def y(ops: int) -> str:
        return f"{1 - ops / ticks[-1]:.2%}"

    return Chart([Dot(x(p), y(p.remaining), p) for p in history], {ops: y(ops) for ops in ticks})

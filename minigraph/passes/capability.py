"""Which versions of the legacy ops a pass was written for."""

import operator
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from minigraph.ir.legacy import LegacyOp

_COMPARISONS = {"<=": operator.le, "==": operator.eq, ">=": operator.ge, "!=": operator.ne}


class Condition(NamedTuple):
    comparison: str
    op: str
    version: int

    @property
    def actual(self) -> int:
        """An op that is not registered has version 0, as in Paddle."""
        return LegacyOp.named(self.op).version if self.op in LegacyOp.registry else 0

    @property
    def holds(self) -> bool:
        return bool(_COMPARISONS[self.comparison](self.actual, self.version))

    def __str__(self) -> str:
        return f"{self.op} {self.comparison} {self.version}"


LE, EQ, GE, NE = (partial(Condition, comparison) for comparison in _COMPARISONS)

Capability = Sequence[Sequence[Condition]]
"""Combinations, of which one must hold in full."""


def objection(capability: Capability) -> str | None:
    unmet = [[c for c in combination if not c.holds] for combination in capability]
    if not unmet or not all(unmet):
        return None
    nearest = min(unmet, key=len)
    return "; ".join(f"it takes {c}, but {c.op} is at version {c.actual}" for c in nearest)

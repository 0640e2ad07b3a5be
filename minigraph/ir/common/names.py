"""A program's table of names."""

import itertools
from collections.abc import Iterator
from operator import setitem
from typing import TypeVar

from minigraph.core.errors import suggestion
from minigraph.ir.common.transaction import on_failure

T = TypeVar("T")


class Names(dict[str, T]):
    """What each name refers to, and a supply of unused names."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        """The next number to try after each prefix."""

    def __missing__(self, name: str) -> T:
        raise ValueError(f"this program has no {name!r}; {suggestion(name, self)}")

    def fresh(self, prefix: str, suffix: str = "") -> str:
        counts = self.counts
        number = counts.get(prefix, 0)
        on_failure(setitem, counts, prefix, number)
        while (name := f"{prefix}_{number}{suffix}") in self:
            number += 1
        counts[prefix] = number + 1
        return name

    def for_results(self, op: str) -> Iterator[str]:
        """mean_0.tmp_0, mean_0.tmp_1 and so on, for the results of one op."""
        yield (first := self.fresh(op, ".tmp_0"))
        for number in itertools.count(1):
            if (name := f"{first[:-1]}{number}") not in self:
                yield name

"""The process-wide seed of every random op."""

import operator
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Seeding:
    """One call of `seed`. A scope counts its runs from zero again whenever this is replaced."""

    value: int


_current = Seeding(int.from_bytes(os.urandom(8)))


def current() -> Seeding:
    return _current


def seed(seed: int) -> None:
    """Make the random ops of all programs repeatable, from the next run on."""
    global _current
    _current = Seeding(operator.index(seed))


@contextmanager
def seeded(value: int) -> Iterator[None]:
    global _current
    outer = _current
    seed(value)
    try:
        yield
    finally:
        _current = outer

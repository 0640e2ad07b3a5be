"""Whole programs, which no op's table can hold.

Paddle's interpreter imports these files, so they import only NumPy and each other.
"""

from collections.abc import Iterator

from tools.peers.programs import detection, feeds, gradients, randomness, raw_ops, training
from tools.peers.programs.program import Program


def programs() -> Iterator[Program]:
    for module in (detection, feeds, gradients, randomness, raw_ops, training):
        yield from module.programs()

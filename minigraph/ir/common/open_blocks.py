"""The branches and loop bodies of a program that are being built."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from minigraph.ir.common.block import BlockLike
from minigraph.ir.common.operand import Operand

Fill = Callable[..., Sequence[Operand]]
"""Builds a region's ops, given a builder for it and its arguments, and returns its results."""

Bindings = dict[Operand, Operand]
"""For each tensor that a region has changed in place, its new value there."""


class OpenBlocks(list[BlockLike]):
    """Innermost last. The global block is not among them."""

    def __init__(self) -> None:
        self.bindings: list[Bindings] = []
        """Those of each open `cond` branch or `while_loop` body, innermost last."""

    @contextmanager
    def inside(self, block: BlockLike) -> Iterator[None]:
        self.append(block)
        try:
            yield
        finally:
            self.pop()

    @contextmanager
    def rebinding(self, bindings: Bindings) -> Iterator[Bindings]:
        """Record changes in place in `bindings`, and leave the outer tensors as they are."""
        self.bindings.append(bindings)
        try:
            yield bindings
        finally:
            self.bindings.pop()

    def require_visible(self, operand: Operand) -> None:
        if operand.block.parent is not None and operand.block not in self:
            raise ValueError(
                f"{operand!r} exists only inside its branch or loop body; return it from there"
            )

"""What blocks and ops are in either IR."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from minigraph.ir.common.origin import Origin


class OpLike(Protocol):
    origin: Origin

    @property
    def regions(self) -> Sequence["BlockLike"]: ...


class BlockLike(Protocol):
    @property
    def parent(self) -> "BlockLike | None": ...

    @property
    def ops(self) -> Sequence[OpLike]: ...

    def walk(self) -> Iterator[OpLike]:
        """Its ops, each followed by those in its regions."""

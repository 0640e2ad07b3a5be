"""Ops of Paddle's that minigraph lacks, and that loading builds of ops that it has."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, ClassVar

from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Release
from minigraph.ir.common.on_demand import Table
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import EVER
from minigraph.ir.common.signature import Signature

Slot = Annotated[Operand, kinds.tensor]
OptionalSlot = Annotated[Operand | None, kinds.optional_tensor]
Results = Operand | tuple[Operand, ...]
Expansion = Callable[..., Results]
"""Takes a builder, and then the op's inputs and attributes as a lowering would."""


class Substitute(Definition[..., Results]):
    """It stands in where minigraph has no op of its name, or one that refuses an attribute."""

    ir = "substitute"
    registry: ClassVar[Table[str, Any]] = Table("substitutes")

    def __init__(
        self,
        name: str,
        expansion: Expansion,
        until: Release,
        ignores: Mapping[str, object],
        results: str,
    ) -> None:
        signature = Signature.of(partial(expansion, None))
        super().__init__(name, expansion, results.split(), signature=signature, ignores=ignores)
        self.until = until

    @classmethod
    def of(cls, name: str, release: Release) -> "Substitute | None":
        found: Substitute | None = cls.registry.get(name)
        return found if found and release < found.until else None


def substitute(
    name: str, until: Release = EVER, ignores: Mapping[str, object] = {}, results: str = "Out"
) -> Callable[[Expansion], Substitute]:
    """Decorator: how to read this op in the files of releases before `until`."""
    return lambda expansion: Substitute(name, expansion, until, ignores, results)

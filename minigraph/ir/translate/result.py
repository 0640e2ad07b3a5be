"""What a translation gives."""

from typing import Generic, NamedTuple, TypeVar

from minigraph.ir import legacy, pir
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram

P = TypeVar("P", bound=BaseProgram, covariant=True)
Old = TypeVar("Old", bound=Operand)
New = TypeVar("New", bound=Operand)


class Expansion(NamedTuple):
    """A legacy op, and what it became in PIR."""

    source: legacy.Operator
    ops: list[pir.Operation]
    args: dict[str, object]
    results: dict[legacy.Variable, pir.Value]
    """The value for each variable that it writes."""

    @property
    def helpers(self) -> list[pir.Operation]:
        """The ops that make none of its results, such as a literal for an attribute."""
        makers = {value.producer for value in self.results.values()}
        return [op for op in self.ops if op not in makers]


class Translation(NamedTuple, Generic[P, Old, New]):
    program: P
    values: dict[Old, New]
    """For each variable or value of the source, the one in `program` that fetches the same.

    PIR has nothing for an XShape, and the legacy IR nothing for a vector or for a constant that
    became an attribute.
    """


ToPir = Translation[pir.Program, legacy.Variable, pir.Value]
ToLegacy = Translation[legacy.Program, pir.Value, legacy.Variable]

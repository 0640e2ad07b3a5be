"""Paddle 3's predictor merges ops that compute the same, and so loses one of two equal outputs."""

from collections.abc import Hashable

from minigraph.formats.model import Model
from minigraph.ir import pir
from minigraph.ir.pir.graph import as_value

_COMMUTATIVE = {
    f"pd_op.{name}"
    for name in (
        *("add", "multiply", "maximum", "minimum", "equal", "not_equal"),
        *("logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"),
    )
}


class _Numbering:
    """Values that the predictor would merge have the same number."""

    def __init__(self) -> None:
        self.of: dict[pir.Value | None, int] = {None: -1}
        self._by_key: dict[Hashable, int] = {}

    def add(self, op: pir.Operation) -> None:
        operands = [self.of[operand] for operand in op.operands]
        if op.name() in _COMMUTATIVE:
            operands.sort()
        is_unique = op.regions or op.definition.signature.is_random
        key = op if is_unique else (op.name(), *operands, repr(op.attributes))
        for position, value in enumerate(op.values):
            self.of[value] = self._by_key.setdefault((key, position), len(self._by_key))


def keep_outputs_distinct(model: Model) -> None:
    """Copies an output until it is like no other."""
    if not isinstance(model.program, pir.Program) or len(model.outputs) < 2:
        return
    block, numbers = model.program.global_block(), _Numbering()
    for op in block.operations:
        numbers.add(op)
    taken = set()
    for position, output in enumerate(model.outputs):
        value = as_value(output.operand)
        while numbers.of[value] in taken:
            value = pir.Builder(block)("pd_op.assign", value)
            numbers.add(value.producer)
        taken.add(numbers.of[value])
        model.outputs[position] = output._replace(operand=value)

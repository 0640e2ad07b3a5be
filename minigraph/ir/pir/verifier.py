"""The invariants of a PIR block."""

from collections import Counter

from minigraph.core.errors import blame
from minigraph.ir.pir.graph import Block, Operation, Use, Value
from minigraph.ir.pir.printer import type_text


def verify(block: Block) -> None:
    """Raise, naming the op, unless the block is well formed."""
    uses: dict[Value, Counter[Use]] = {}
    for op in block.operations:
        try:
            _verify_operation(op, uses)
        except (TypeError, ValueError) as error:
            blame(error, f"invalid PIR at {op.name()}", op.origin.location)
            raise
    for value, found in uses.items():
        if Counter(value.uses) != found:
            raise ValueError(f"invalid PIR: the use list of {value!r} does not match its uses")


def _verify_operation(op: Operation, uses: dict[Value, Counter[Use]]) -> None:
    for position, operand in enumerate(op.operands):
        if operand is not None:
            if operand not in uses:
                raise ValueError(f"operand {position} is not defined earlier in this block")
            uses[operand][Use(op, position)] += 1
    op.definition.signature.bind((), op.inputs() | op.attributes)
    inferred = [type_text(symbol) for symbol in op.infer()]
    declared = [type_text(value.symbol) for value in op.values]
    if declared != inferred:
        raise TypeError(f"its results are {declared}, but its operands give {inferred}")
    for value in op.values:
        if value in uses or value.producer is not op:
            raise ValueError(f"{value!r} is also the result of another op")
        uses[value] = Counter()

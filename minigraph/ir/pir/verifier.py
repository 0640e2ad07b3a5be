"""The invariants of a PIR block."""

from collections import Counter
from collections.abc import Sequence

from minigraph.core.errors import blame
from minigraph.core.scoping import collector_paused
from minigraph.ir.common.inferring import Result
from minigraph.ir.pir import builtin
from minigraph.ir.pir.graph import Block, Operation, Value
from minigraph.ir.pir.printer import type_text

Uses = dict[Value, list[tuple[Operation, int]]]


@collector_paused()
def verify(block: Block) -> None:
    """Raise, naming the op, unless the block is well formed."""
    uses: Uses = {}
    _verify_block(block, [block], uses)
    for value, found in uses.items():
        if value.uses != found and Counter(value.uses) != Counter(found):
            raise ValueError(f"invalid PIR: the use list of {value!r} does not match its uses")


def _verify_block(block: Block, enclosing: list[Block], uses: Uses) -> None:
    uses.update({value: [] for value in block.arguments})
    for op in block.operations:
        for region in op.regions:
            _verify_block(region, [*enclosing, region], uses)
        try:
            _verify_place(op, block)
            _verify_operation(op, enclosing, uses)
        except (TypeError, ValueError) as error:
            blame(error, f"invalid PIR at {op.name()}", op.origin.location)
            raise


def _verify_place(op: Operation, block: Block) -> None:
    if op.definition is builtin.yield_ and (block.parent is None or op is not block.operations[-1]):
        raise ValueError("it may only end a region")
    if block.parent is not None:
        if op.definition in (builtin.data, builtin.parameter, builtin.set_parameter):
            raise ValueError("it cannot stand in a region")
        if any(value.lineage for value in op.values):
            raise ValueError("no value in a region may rewrite another")
    for region in op.regions:
        wanted = [value.type for value in op.values] if op.name() == "pd_op.while" else []
        if (types := [value.type for value in region.arguments]) != wanted:
            listed = [", ".join(map(str, each)) for each in (types, wanted)]
            raise TypeError(f"its region takes ({listed[0]}), but must take ({listed[1]})")


def _verify_operation(op: Operation, enclosing: list[Block], uses: Uses) -> None:
    for position, operand in enumerate(op.operands):
        if operand is not None:
            if operand not in uses or operand.block not in enclosing:
                raise ValueError(
                    f"operand {position} is not defined earlier in this block or one around it"
                )
            uses[operand].append((op, position))
    inputs = op.inputs()
    op.definition.signature.bind((), inputs | op.attributes)
    declared, inferred = tuple([value.symbol for value in op.values]), op.infer(inputs)
    if declared != inferred and _types(declared) != _types(inferred):
        has, due = list(map(type_text, declared)), list(map(type_text, inferred))
        raise TypeError(f"its results are {has}, but its operands give {due}")
    for value in op.values:
        if value in uses or value.producer is not op:
            raise ValueError(f"{value!r} is also the result of another op")
        uses[value] = []


def _types(symbols: Sequence[Result]) -> list[object]:
    return [_types(symbol) if isinstance(symbol, list) else symbol.type for symbol in symbols]

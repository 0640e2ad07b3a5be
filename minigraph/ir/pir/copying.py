"""Building ops again, on other values."""

from collections.abc import Callable, MutableMapping, Sequence
from typing import Any

from minigraph.ir.common.program import Origin
from minigraph.ir.pir.builder import Builder
from minigraph.ir.pir.graph import Block, Operation, Value

Copies = MutableMapping[Any, Any]


def copy_op(
    op: Operation,
    block: Block,
    copies: Copies,
    copy_inner: Callable[[Operation, Block], None],
    origin: Origin | None = None,
    attributes: dict[str, Any] | None = None,
) -> Sequence[Value]:
    """Its twin's results. `copy_inner` copies each op of its regions, and notes it in `copies`."""

    def region(source: Block) -> Block:
        def fill(build: Builder, *arguments: Value) -> list[Value]:
            copies.update(zip(source.arguments, arguments, strict=True))
            for inner in source.operations[:-1]:
                copy_inner(inner, build.block)
            return [copies[value] for value in source.yielded]

        end = source.operations[-1].origin._replace(role=(origin or op.origin).role)
        return Builder(block, end).region([value.type for value in source.arguments], fill)

    given = op.attributes if attributes is None else attributes
    own = {name: region(a) if isinstance(a, Block) else a for name, a in given.items()}
    operands = [None if operand is None else copies[operand] for operand in op.operands]
    return block.append(op.definition, operands, own, origin or op.origin).values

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
    passed_on: Callable[[Builder, Value], Value] = lambda build, value: value,
) -> Sequence[Value]:
    """Its twin's results. `copy_inner` copies each op of its regions, and notes it in `copies`.

    `passed_on` gives what stands for each value that enters a loop or leaves a region.
    """

    def region(source: Block) -> Block:
        def fill(build: Builder, *arguments: Value) -> list[Value]:
            copies.update(zip(source.arguments, arguments, strict=True))
            for inner in source.operations[:-1]:
                copy_inner(inner, build.block)
            return [passed_on(build, copies[value]) for value in source.yielded]

        end = source.operations[-1].origin._replace(role=(origin or op.origin).role)
        return Builder(block, end).region([value.type for value in source.arguments], fill)

    given = op.attributes if attributes is None else attributes
    operands: list[Any] = [None if operand is None else copies[operand] for operand in op.operands]
    if op.regions:
        operands[1:] = [passed_on(Builder(block, op.origin), value) for value in operands[1:]]
    own = {name: region(a) if isinstance(a, Block) else a for name, a in given.items()}
    return block.append(op.definition, operands, own, origin or op.origin).values

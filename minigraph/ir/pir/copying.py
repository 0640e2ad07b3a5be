"""Building ops again, on other values."""

from collections.abc import Callable, MutableMapping, Sequence

from minigraph.ir.common.origin import Origin
from minigraph.ir.pir.builder import Builder
from minigraph.ir.pir.graph import Block, Operation, Value


def copy_op(
    op: Operation,
    block: Block,
    copies: MutableMapping[Value, Value],
    copy_inner: Callable[[Operation, Block], None],
    origin: Origin | None = None,
    attributes: dict[str, object] | None = None,
    passed_on: Callable[[Builder, Value], Value] = lambda build, value: value,
) -> Sequence[Value]:
    """Copy `op` into `block`, and return the copy's results.

    `copy_inner` copies each op of its regions, and adds the results to `copies`. `passed_on` may
    replace each value that enters a loop or leaves a region.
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
    operands = [None if operand is None else copies[operand] for operand in op.operands]
    if op.regions:
        build = Builder(block, op.origin)
        operands[1:] = [None if v is None else passed_on(build, v) for v in operands[1:]]
    own = {name: region(a) if isinstance(a, Block) else a for name, a in given.items()}
    return block.append(op.definition, operands, own, origin or op.origin).values

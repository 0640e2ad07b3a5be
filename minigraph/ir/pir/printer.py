"""PIR as text, one op to a line. `parser` reads it back.

    %2, %3 = pd_op.dropout(%0, null, %1) {is_test=false} : tensor<4xf32>, tensor<4xu8> [stream=0]

The notes in brackets are what an op carries besides its arguments. An op's regions follow it
in braces, each under a line such as `^body(%4: tensor<4xf32>)`.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from minigraph.ir.common.inferring import Result
from minigraph.ir.common.literals import literal
from minigraph.ir.pir.graph import Block, Operation, Value


def numbered(block: Block) -> dict[Value, str]:
    values = (
        value
        for op in block.walk()
        for value in chain(op.values, *(region.arguments for region in op.regions))
    )
    return {value: f"%{number}" for number, value in enumerate(values)}


def type_text(symbol: Result) -> str:
    if isinstance(symbol, list):
        return f"vec<{','.join(map(type_text, symbol))}>"
    return f"tensor<{''.join(f'{dim}x' for dim in symbol.shape)}{symbol.dtype.short_name}>"


def block_text(block: Block) -> str:
    return "\n".join(_lines(block, numbered(block)))


def _lines(block: Block, numbers: dict[Value, str]) -> Iterator[str]:
    for op in block.operations:
        yield _operation_text(op, numbers) + " {" * bool(op.regions)
        for name, region in op.attributes.items():
            if isinstance(region, Block):
                listed = ", ".join(f"{numbers[v]}: {type_text(v.symbol)}" for v in region.arguments)
                yield f"^{name}({listed})"
                yield from (f"  {line}" for line in _lines(region, numbers))
        if op.regions:
            yield "}"


def _operation_text(op: Operation, numbers: dict[Value, str]) -> str:
    def references(values: Iterable[Value | None]) -> str:
        return ", ".join("null" if value is None else numbers[value] for value in values)

    text = f"{op.name()}({references(op.operands)})"
    if plain := [f"{n}={literal(v)}" for n, v in op.attributes.items() if not isinstance(v, Block)]:
        text += f" {{{', '.join(plain)}}}"
    if op.values:
        types = ", ".join(type_text(value.symbol) for value in op.values)
        text = f"{references(op.values)} = {text} : {types}"

    notes = []
    if op.origin.role != "forward":
        notes.append(f"role={literal(op.origin.role)}")
    if op.origin.stream is not None:
        notes.append(f"stream={op.origin.stream}")
    heads = [None if value is value.versions[0] else value.versions[0] for value in op.values]
    if any(head is not None for head in heads):
        notes.append(f"rewrites=[{references(heads)}]")
    if any(value.stops is not None for value in op.values):
        notes.append(f"stop_gradient={literal([value.stops for value in op.values])}")
    return f"{text} [{', '.join(notes)}]" if notes else text

"""The shapes that an engine is built for, from the feeds' down to each subgraph's inputs."""

from collections.abc import Mapping, Sequence

from minigraph.core import shapes
from minigraph.core.errors import suggestion
from minigraph.core.types import OPEN, Shape
from minigraph.ir import pir
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import map_operands
from minigraph.kernels.engines import ShapeRange
from minigraph.tracing import Symbol


def feed_ranges(
    program: pir.Program, given: Mapping[str, Sequence[Sequence[int]]]
) -> dict[pir.Value, ShapeRange]:
    feeds = {value.name: value for value in program.list_vars() if value.is_data}
    ranges = {}
    for name, bounds in given.items():
        if name not in feeds:
            raise ValueError(f"shapes: {name!r} is not an input; {suggestion(name, feeds)}")
        if len(bounds) != 3:
            raise ValueError(f"shapes: {name!r} needs three, (min, opt, max), but has {bounds!r}")
        span = ShapeRange(*(kinds.accept("a shape", kinds.ints, shape) for shape in bounds))
        type = feeds[name].type
        for shape in span:
            if min(shape, default=0) < 0 or not shapes.compatible(shape, type.shape):
                raise ValueError(f"shapes: {name!r} is {type}, so it cannot be {list(shape)}")
        if not span.holds(span.opt):
            raise ValueError(f"shapes: {name!r} must have min <= opt <= max, but has {bounds!r}")
        ranges[feeds[name]] = span
    if given and (lacking := [n for n, v in feeds.items() if OPEN in v.shape and n not in given]):
        raise ValueError(f"shapes: give every input that has an open size, also {lacking}")
    return ranges


def inferred_ranges(
    program: pir.Program, feeds: Mapping[pir.Value, ShapeRange]
) -> dict[pir.Value, ShapeRange]:
    """Of each value whose shape follows from those of the feeds."""
    if not feeds:
        return {}
    at = [_symbols(program, {v: span[n] for v, span in feeds.items()}) for n in range(3)]
    ranges = {}
    for value in (value for value in at[0] if not value.is_vector):
        if span := ShapeRange.around([symbols[value].shape for symbols in at]):
            ranges[value] = span
    return ranges


def _symbols(program: pir.Program, fed: Mapping[pir.Value, Shape]) -> dict[pir.Value, Symbol]:
    symbols = {value: Symbol(value.type._replace(shape=shape)) for value, shape in fed.items()}
    for op in program.global_block().ops:
        if op.regions:
            symbols.update({value: value.symbol for value in op.values})
        elif not any(value in fed for value in op.values):
            args = map_operands(symbols.__getitem__, op.inputs()) | op.attributes
            try:
                symbols.update(
                    zip(op.values, op.definition.apply(args, op.origin.stream), strict=True)
                )
            except ValueError as error:
                listed = ", ".join(f"{value.name} {list(shape)}" for value, shape in fed.items())
                raise ValueError(f"shapes: {op.name()} cannot take {listed}: {error}") from None
    return symbols

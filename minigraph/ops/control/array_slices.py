"""What Paddle 3 exports for `a[i]`, `a[i:j]` and `a.pop(i)`, where a loop has filled the list `a`.

Paddle 2 exports `slice` for the first two. But that fails if it leaves nothing, and in the
predictor if oneDNN made an element, so their legacy forms are reads and writes.
"""

from collections.abc import Callable

from minigraph.core.array_types import innermost
from minigraph.ir.common.building import Build
from minigraph.ir.common.kinds import IntArray, IntsOrTensors
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Pir
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy
from minigraph.kernels.control import tensor_arrays as k
from minigraph.ops.control.flow_gradients import FlowBuild
from minigraph.ops.control.tensor_array import (
    array_length_op,
    array_read_op,
    array_write_op,
    create_array_op,
)
from minigraph.ops.manipulation.arithmetic import Arithmetic, Integer
from minigraph.ops.manipulation.integers import one_by_one
from minigraph.tracing import Symbol


@pir_op("pd_op.slice_array_dense")
def pir_element(input: Symbol, starts: IntArray) -> Symbol:
    return k.element(input, starts)


@pir_op("pd_op.slice_array")
def pir_part(input: Symbol, starts: IntArray, ends: IntArray) -> Symbol:
    return k.part(input, starts, ends)


@pir_op("pd_op.array_pop", "array_out out", in_place={"array_out": "array"})
def pir_pop(array: Symbol, *, index: int) -> tuple[Symbol, Symbol]:
    return k.without(array, index), k.element(array, (index,))


for _op in (pir_element, pir_part, pir_pop):
    _op.for_inference_only()


def _bound(build: Build, bounds: IntsOrTensors) -> Integer:
    return k.only_bound(one_by_one(build, bounds))


def _read(build: Build, array: Operand, index: Integer) -> Operand:
    return build(array_read_op.legacy, array, Arithmetic(build).tensor(index))


def _collected(
    build: FlowBuild,
    array: Operand,
    count: Integer,
    source: Callable[[Arithmetic, Operand], Integer],
) -> Operand:
    """An array of `count` elements, each from the position in `array` that `source` gives."""
    zero, end = map(Arithmetic(build).tensor, (0, count))

    def body(inner: Build, i: Operand, so_far: Operand) -> list[Operand]:
        item = _read(inner, array, source(Arithmetic(inner), i))
        longer = inner(array_write_op.legacy, item, i, so_far)
        following = inner("scale", i, bias=1.0)
        return [inner("less_than", following, end), following, longer]

    blank = build(create_array_op.legacy, dtype=innermost(array.dtype))
    return build.loop(build("less_than", zero, end), [zero, blank], body)[1]


@to_legacy(pir_element)
def _(build: Build, op: Pir.slice_array_dense) -> Operand:
    index, size = _bound(build, op.starts), build(array_length_op.legacy, op.input)
    return _read(build, op.input, Arithmetic(build).from_the_front(size, index, 0))


@to_legacy(pir_part)
def _(build: FlowBuild, op: Pir.slice_array) -> Operand:
    start, end = _bound(build, op.starts), _bound(build, op.ends)
    ints, size = Arithmetic(build), build(array_length_op.legacy, op.input)
    first, stop = ints.from_the_front(size, start, 0), ints.from_the_front(size, end, 0)

    def from_minus_one() -> Integer:
        return ints.if_less(stop, 1, lambda: size, lambda: stop)

    last = ints.if_less(
        start, -1, lambda: stop, lambda: ints.if_less(start, 0, from_minus_one, lambda: stop)
    )
    count = ints.subtract(ints.minimum(last, size), first)
    return _collected(build, op.input, count, lambda inner, i: inner.add(i, first))


@to_legacy(pir_pop)
def _(build: FlowBuild, op: Pir.array_pop) -> tuple[Operand, Operand]:
    ints, size = Arithmetic(build), build(array_length_op.legacy, op.array)
    index = ints.add(size, op.index) if op.index < 0 else op.index

    def source(inner: Arithmetic, i: Operand) -> Integer:
        return inner.if_less(i, index, lambda: i, lambda: inner.add(i, 1))

    return _collected(build, op.array, ints.add(size, -1), source), _read(build, op.array, index)


@pir_pop.saved_as
def _(build: Build, op: Pir.array_pop) -> tuple[Operand, ...]:
    """On a copy, since something may still read the old array."""
    return build(pir_pop, build("pd_op.assign_array", op.array), op.index)

"""What Paddle 3 exports for `a[i]`, `a[i:j]` and `a.pop(i)`, where a loop has filled the list `a`.

Paddle 2 has `slice` for the first two, and a loop for the last.
"""

from minigraph.core import dtypes
from minigraph.core.array_types import innermost
from minigraph.ir.common.building import Build
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Pir
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy
from minigraph.kernels.control import tensor_arrays as k
from minigraph.ops.control.flow_gradients import FlowBuild
from minigraph.ops.control.tensor_array import array_length_op, array_read_op, array_write_op
from minigraph.ops.manipulation.integers import FAR, in_pir_terms
from minigraph.ops.manipulation.slice import slice_op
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


@to_legacy(pir_element)
def _(build: Build, op: Pir.slice_array_dense) -> Operand:
    return in_pir_terms(build)(slice_op, op.input, op.starts, [FAR], axes=[0], decrease_axis=[0])


@to_legacy(pir_part)
def _(build: Build, op: Pir.slice_array) -> Operand:
    return in_pir_terms(build)(slice_op, op.input, op.starts, op.ends, axes=[0])


@to_legacy(pir_pop)
def _(build: FlowBuild, op: Pir.array_pop) -> tuple[Operand, Operand]:
    """By a loop, since Paddle fails on a slice that leaves nothing."""
    count = build(array_length_op.legacy, op.array)
    zero = build("fill_constant", shape=(1,), dtype=dtypes.int64)
    index = build("scale", count if op.index < 0 else zero, bias=float(op.index))
    left = build("scale", count, bias=-1.0)

    def body(inner: Build, i: Operand, kept: Operand) -> list[Operand]:
        skip = inner("cast", inner("greater_equal", i, index), dtypes.bool_, dtypes.int64)
        item = inner(array_read_op.legacy, op.array, inner("elementwise_add", i, skip))
        following = inner("scale", i, bias=1.0)
        longer = inner(array_write_op.legacy, item, i, kept)
        return [inner("less_than", following, left), following, longer]

    blank = build("create_array", dtype=innermost(op.array.dtype))
    _, rest = build.loop(build("less_than", zero, left), [zero, blank], body)
    return rest, build(array_read_op.legacy, op.array, index)


@pir_pop.saved_as
def _(build: Build, op: Pir.array_pop) -> tuple[Operand, ...]:
    """On a copy, since something may still read the old array."""
    return build(pir_pop, build("pd_op.assign_array", op.array), op.index)

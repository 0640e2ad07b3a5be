"""Tensor arrays. In Paddle a write changes its array; here it gives a new one."""

from collections.abc import Sequence

from minigraph.core import dtypes
from minigraph.core.array_types import element_of, is_array
from minigraph.core.dtypes import DType
from minigraph.core.types import OPEN, TensorType
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import CaseView, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir, PirBackward
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy
from minigraph.kernels.control import tensor_arrays as k
from minigraph.kernels.math import unary
from minigraph.ops.arguments import DTypeLike, require_tensor
from minigraph.ops.control.flow_gradients import FlowBuild
from minigraph.ops.creation.assign import assign_op, overwrite
from minigraph.ops.creation.full import full, legacy_fill_constant
from minigraph.ops.manipulation.integers import integer
from minigraph.ops.manipulation.slice import slice_op
from minigraph.tracing import Symbol, by_value


@op("create_array", differentiable=False)
def create_array_op(*, dtype: DType) -> Symbol:
    """A .pdmodel has no such op: an array's variable starts empty."""
    return k.create(dtype)


@op(
    "array_write_",
    legacy=LegacyForm("write_to_array", order="X I Array", api_order="X I Array"),
    in_place={"out": "array"},
)
def array_write_op(array: Symbol, x: Symbol, i: Symbol) -> Symbol:
    """A .pdmodel has no slot `Array`: it is whatever `Out` held."""
    return k.write(array, x, integer("i", i))


@array_write_op.grad("array", "x")
def _(x: Symbol, i: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return k.write_grad(x, out_grad, by_value(i))


@pir_op("pd_op.assign_array")
def pir_assign_array(x: Symbol) -> Symbol:
    """What Paddle needs in place of `assign`."""
    return unary.identity(x)


@pir_assign_array.gradient
def _(build: Build, op: PirBackward.assign_array) -> Gradients:
    return {"x": build(assign_op, op.out_grad)}


@to_legacy(pir_assign_array)
def _(build: Build, op: Pir.assign_array) -> Operand:
    return build(assign_op.legacy, op.x)


@assign_op.saved_as
def _(build: Build, op: Pir.assign) -> Operand | None:
    return build(pir_assign_array, op.x) if is_array(op.x.dtype) else None


@array_write_op.saved_as
def _(build: Build, op: Pir.array_write_) -> Operand:
    return build(array_write_op, build(pir_assign_array, op.array), op.x, op.i)


@array_write_op.legacy.saved_as
def _(build: Build, op: Legacy.write_to_array) -> Operand:
    """On a copy, since something may still read the old array."""
    copy = build("assign", op.Array)
    copy.program.rewrite(copy, build(array_write_op.legacy, op.X, op.I, copy))
    return copy


@op("array_read", legacy="read_from_array", array="X")
def array_read_op(array: Symbol, i: Symbol) -> Symbol:
    return k.read(array, integer("i", i))


@array_read_op.grad("array")
def _(i: Symbol, out_grad: Symbol) -> Symbol:
    return k.read_grad(out_grad, by_value(i))


@op("array_length", legacy="lod_array_length", differentiable=False)
def array_length_op(x: Symbol) -> Symbol:
    return k.length(x)


def _from_the_front(axis: int, array: TensorType, stacks: bool) -> int:
    rank = len(element_of(array).shape) + stacks
    return axis + rank if -rank <= axis < 0 else axis


@op("array_to_tensor", "out out_index", legacy="tensor_array_to_tensor")
def array_to_tensor_op(x: Symbol, *, axis: int = 0, use_stack: bool = False) -> tuple[Symbol, ...]:
    return k.join(x, _from_the_front(axis, x.type, use_stack), use_stack)


@array_to_tensor_op.grad("x")
def _(x: Symbol, out_grad: Symbol, axis: int, use_stack: bool) -> Symbol:
    return k.join_grad(x, out_grad, axis, use_stack)


@array_to_tensor_op.saved_as
def _(build: Build, op: Pir.array_to_tensor) -> tuple[Operand, ...]:
    """Paddle 3 aborts on a negative axis."""
    axis = _from_the_front(op.axis, op.x.type, op.use_stack)
    return build(array_to_tensor_op, op.x, axis=axis, use_stack=op.use_stack)


@array_to_tensor_op.legacy.saved_as
def _(build: FlowBuild, op: Legacy.tensor_array_to_tensor) -> tuple[Operand, Operand]:
    """Paddle 2.6 hangs on a negative axis, and never writes the second result."""
    shape, axis = element_of(op.X.type).shape, _from_the_front(op.axis, op.X.type, op.use_stack)
    whole, _ = build(array_to_tensor_op.legacy, op.X, axis=axis, use_stack=op.use_stack)
    count = build(array_length_op.legacy, op.X)
    if (size := (*shape, 1)[axis]) == OPEN:
        return whole, _sizes_along(build, op.X, count, axis)
    return whole, build(
        legacy_fill_constant, ShapeTensor=count, dtype=dtypes.int32, value=size, str_value=str(size)
    )


def _sizes_along(build: FlowBuild, array: Operand, count: Operand, axis: int) -> Operand:
    def size_at(inner: Build, i: Operand) -> Operand:
        element = inner(array_read_op.legacy, array, i)
        if element.dtype in (dtypes.float16, dtypes.bfloat16):  # `shape` has no kernel for these
            element = inner("cast", element, element.dtype, dtypes.float32)
        shape = inner("shape", element)
        return inner("slice", shape, axes=[0], starts=[axis], ends=[axis + 1], infer_flags=[1])

    def body(inner: Build, i: Operand, sizes: Operand) -> list[Operand]:
        following = inner("scale", i, bias=1.0)
        longer = inner("concat", [sizes, size_at(inner, i)])
        return [inner("less_than", following, count), following, longer]

    zero = build(legacy_fill_constant, shape=(1,), dtype=dtypes.int64)
    one = build("scale", zero, bias=1.0)
    return build.loop(build("less_than", one, count), [one, size_at(build, zero)], body)[1]


def _index(i: int | Operand) -> Operand:
    return i if isinstance(i, Operand) else full([1], integer("i", i), dtypes.int64)


@export("tensor")
def create_array(dtype: DTypeLike, initialized_list: Sequence[Operand] | None = None) -> Operand:
    """An array of tensors of this dtype and one rank, which is empty unless they are given."""
    array = emit(create_array_op, dtype)
    for index, x in enumerate(initialized_list or ()):
        array = emit(array_write_op, array, x, _index(index))
    return array


@export("tensor")
def array_write(x: Operand, i: int | Operand, array: Operand | None = None) -> Operand:
    """Make `x` element `i` of `array`, or of a new array. `i` may be one past the end."""
    if array is None:
        return emit(array_write_op, create_array(require_tensor(x).dtype), x, _index(i))
    return overwrite(array, emit(array_write_op, array, x, _index(i)))


@export("tensor")
def array_read(array: Operand, i: int | Operand) -> Operand:
    return emit(array_read_op, array, _index(i))


@export("tensor")
def array_length(array: Operand) -> Operand:
    """As int64, of shape [1]."""
    return emit(array_length_op, array)


@export("tensor")
def tensor_array_to_tensor(
    input: Operand, axis: int | Operand = 1, use_stack: bool = False, name: str | None = None
) -> tuple[Operand, ...]:
    """Its elements concatenated or stacked, and the size of each along `axis`."""
    return emit(array_to_tensor_op, input, axis, use_stack, name=name)


def _has_an_empty_element(op: CaseView) -> bool:
    return any(not x.size for x in op.arrays)


# A saved write may be on a copy of its array, so every one of these ops meets the copy's faults.
_COPYING = (
    Fault(
        "A tensor array with an empty element cannot be copied or stacked",
        "paddle.tensor.array_length("
        "paddle.assign(paddle.tensor.create_array('float32', [float32([])])))",
        paddle2="ValueError",
        paddle3="RuntimeError",
        minigraph="int64 [1]",
        shows=(
            Symptom("refuses", _has_an_empty_element, says="not initialized|holds no memory"),
            Symptom("hangs", _has_an_empty_element, until=(3, 0)),
        ),
    ),
    Fault(
        "Translation to PIR refuses a loop that copies a tensor array",
        "legacy_op('lod_array_length', X=paddle.static.nn.while_loop(lambda i, a: i < 1, "
        "lambda i, a: [i + 1, paddle.assign(a)], "
        "[int64([0]), paddle.tensor.array_write(float32([1]), int64([0]))])[1])",
        paddle2="int64 [1]",
        paddle3="ValueError",
        minigraph="int64 [1]",
    ),
)
for _op in (create_array_op, array_write_op, array_read_op, array_length_op, array_to_tensor_op):
    _op.record(*_COPYING)

_NESTING = Departure(
    "A tensor array may hold tensor arrays",
    "(t := paddle.tensor).array_length("
    "t.array_read(t.array_write(t.array_write(float32([1]), i := int64([0])), i), i))",
    paddle2="TypeError",
    paddle3="NotImplementedError",
    minigraph="int64 [1]",
    shows=(Symptom("refuses", says="type it holds is .*TensorArray|failed for the 1th input"),),
)
array_read_op.record(_NESTING)
slice_op.record(_NESTING, _COPYING[0])

_UNEQUAL_ELEMENTS = Fault(
    "A tensor array's elements cannot be concatenated unless they have one size along the axis",
    "legacy_op('tensor_array_to_tensor', 'Out OutIndex', axis=0, "
    "X=paddle.tensor.create_array('float32', [float32([1]), float32([2, 3])]))[0]",
    paddle2="float32 [1, 2, 3]",
    paddle3="ValueError",
    minigraph="float32 [1, 2, 3]",
    shows=(Symptom("refuses", says="dims of input in ArrayToTensor must be equal", since=(3, 0)),),
)
array_to_tensor_op.record(_UNEQUAL_ELEMENTS)


@array_to_tensor_op.warns(_UNEQUAL_ELEMENTS, since=(3, 0))
def _(op: Pir.array_to_tensor) -> bool:
    return not op.use_stack and element_of(op.x.type).shape[op.axis] == OPEN

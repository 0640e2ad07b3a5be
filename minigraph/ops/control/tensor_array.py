"""Tensor arrays. In Paddle a write changes its array; here it gives a new one."""

from collections.abc import Sequence
from typing import Any

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.kernels.control import tensor_arrays as k
from minigraph.kernels.math import unary
from minigraph.ops.creation.assign import overwrite, pir_assign
from minigraph.ops.creation.full import full
from minigraph.ops.manipulation.integers import integer
from minigraph.ops.toolkit import (
    DType,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_legacy,
)


@legacy_op("create_array", differentiable=False)
def legacy_create_array(*, dtype: DType) -> Any:
    """A .pdmodel has no such op: an array's variable starts empty."""
    return k.create(dtype)


@pir_op("pd_op.create_array", differentiable=False)
def pir_create_array(*, dtype: DType) -> Any:
    return k.create(dtype)


correspond(legacy_create_array, pir_create_array, dtype="dtype")


@legacy_op("write_to_array")
def legacy_write(X: Symbol, I: Symbol, Array: Symbol) -> Any:  # noqa: E741
    """A .pdmodel has no slot `Array`: it is whatever `Out` held."""
    return k.write(Array, X, integer("I", I))


@legacy_write.gradient_op("Array", "X")
def _(X: Symbol, I: Symbol, Out_GRAD: Symbol) -> Any:  # noqa: E741
    return k.write_grad(X, Out_GRAD, I)


@pir_op("pd_op.array_write_")
def pir_write(array: Symbol, x: Symbol, i: Symbol) -> Any:
    return k.write(array, x, integer("i", i))


@pir_write.gradient_op("array", "x")
def _(x: Symbol, i: Symbol, out_grad: Symbol) -> Any:
    return k.write_grad(x, out_grad, i)


correspond(legacy_write, pir_write, array="Array", x="X", i="I")
pir_write.stored(in_place={"out": "array"})


@pir_op("pd_op.assign_array")
def pir_assign_array(x: Symbol) -> Any:
    """What Paddle needs in place of `assign`."""
    return unary.identity(x)


pir_assign_array.gradient(lambda build, op: {"x": build(pir_assign, op.out_grad)})
to_legacy(pir_assign_array)(lambda build, op: build("assign", op.x))
pir_assign.saved_as(
    lambda build, op: build(pir_assign_array, op.x) if is_array(op.x.dtype) else None
)
pir_write.saved_as(
    lambda build, op: build(pir_write, build(pir_assign_array, op.array), op.x, op.i)
)


@legacy_write.saved_as
def _(build: Any, op: OpView) -> Any:
    """On a copy, since something may still read the old array."""
    copy = build("assign", op.Array)
    copy.program.rewrite(copy, build(legacy_write, op.X, op.I, copy))
    return copy


@legacy_op("read_from_array")
def legacy_read(X: Symbol, I: Symbol) -> Any:  # noqa: E741
    return k.read(X, integer("I", I))


@legacy_read.gradient_op("X")
def _(I: Symbol, Out_GRAD: Symbol) -> Any:  # noqa: E741
    return k.read_grad(Out_GRAD, I)


@pir_op("pd_op.array_read")
def pir_read(array: Symbol, i: Symbol) -> Any:
    return k.read(array, integer("i", i))


@pir_read.gradient_op("array")
def _(i: Symbol, out_grad: Symbol) -> Any:
    return k.read_grad(out_grad, i)


correspond(legacy_read, pir_read, array="X", i="I")


@legacy_op("lod_array_length", differentiable=False)
def legacy_length(X: Symbol) -> Any:
    return k.length(X)


@pir_op("pd_op.array_length", differentiable=False)
def pir_length(x: Symbol) -> Any:
    return k.length(x)


correspond(legacy_length, pir_length, x="X")


@legacy_op("tensor_array_to_tensor", "Out OutIndex")
def legacy_join(X: Symbol, *, axis: int = 0, use_stack: bool = False) -> Any:
    return k.join(X, axis, use_stack)


@legacy_join.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, axis: int = 0, use_stack: bool = False) -> Any:
    return k.join_grad(X, Out_GRAD, axis, use_stack)


@pir_op("pd_op.array_to_tensor", "out out_index")
def pir_join(x: Symbol, *, axis: int = 0, use_stack: bool = False) -> Any:
    return k.join(x, axis, use_stack)


@pir_join.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, *, axis: int = 0, use_stack: bool = False) -> Any:
    return k.join_grad(x, out_grad, axis, use_stack)


correspond(legacy_join, pir_join, x="X", axis="axis", use_stack="use_stack")


def _index(i: int | Operand) -> Any:
    return i if isinstance(i, Operand) else full([1], integer("i", i), dtypes.int64)


@api
def create_array(dtype: object, initialized_list: Sequence[Operand] | None = None) -> Any:
    """An array of tensors of this dtype and one rank, which is empty unless they are given."""
    array = emit(pir_create_array, dtype)
    for index, x in enumerate(initialized_list or ()):
        array = emit(pir_write, array, x, _index(index))
    return array


@api
def array_write(x: Operand, i: int | Operand, array: Operand | None = None) -> Any:
    """Make `x` element `i` of `array`, or of a new array. `i` may be one past the end."""
    if array is None:
        return emit(pir_write, create_array(require_tensor(x).dtype), x, _index(i))
    return overwrite(array, emit(pir_write, array, x, _index(i)))


@api
def array_read(array: Operand, i: int | Operand) -> Any:
    return emit(pir_read, array, _index(i))


@api
def array_length(array: Operand) -> Any:
    """As int64, of shape [1]."""
    return emit(pir_length, array)


@api
def tensor_array_to_tensor(
    input: Operand, axis: int = 1, use_stack: bool = False, name: str | None = None
) -> Any:
    """Its elements concatenated or stacked, and the size of each along `axis`."""
    return emit(pir_join, input, axis, use_stack, name=name)

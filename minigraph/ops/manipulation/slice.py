"""slice, of a tensor or of a tensor array.

Its `infer_flags` change no result. They tell Paddle which sizes not to work out from the
attributes, and it crashes without them, so they are made afresh for a file.
"""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import CaseView, Changed, Departure, Symptom
from minigraph.ir.common.kinds import IntArray, IntsOrTensors
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.correspondence import alternatives
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.control import tensor_arrays
from minigraph.kernels.manipulation import slicing
from minigraph.ops.arguments import IntsLike, require_tensor
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.integers import FAR
from minigraph.tracing import Ints, Symbol

SPELLINGS = {
    "starts": "StartsTensor|StartsTensorList|starts",
    "ends": "EndsTensor|EndsTensorList|ends",
    "strides": "StridesTensor|StridesTensorList|strides",
}


_Axes = Annotated[Ints, Wide(since=1)]


@op(
    "slice",
    api_order="input axes starts ends infer_flags decrease_axis",
    starts="StartsTensor|StartsTensorList[]|starts",
    ends="EndsTensor|EndsTensorList[]|ends",
)
def slice_op(
    input: Symbol,
    starts: IntArray,
    ends: IntArray,
    *,
    axes: _Axes,
    infer_flags: _Axes = (),
    decrease_axis: _Axes = (),
) -> Symbol:
    if is_array(input.dtype):
        return _of_an_array(input, starts, ends, axes, decrease_axis)
    return slicing.sliced(input, axes, starts, ends, (1,) * len(axes), decrease_axis, False)


def _of_an_array(array: Symbol, starts: Ints, ends: Ints, axes: Ints, dropped: Ints) -> Symbol:
    if axes != (0,) or dropped not in ((), (0,)):
        raise ValueError(f"an array has only the axis 0, but got {[*axes, *dropped]}")
    if dropped:
        return tensor_arrays.element(array, starts)
    return tensor_arrays.part(array, starts, ends)


@slice_op.grad("input")
def _(
    input: Symbol, out_grad: Symbol, starts: Ints, ends: Ints, axes: Ints, decrease_axis: Ints
) -> Symbol:
    if is_array(input.dtype) and decrease_axis:
        return tensor_arrays.element_grad(input, out_grad, starts)
    if is_array(input.dtype):
        return tensor_arrays.part_grad(input, out_grad, starts, ends)
    steps = (1,) * len(axes)
    return slicing.sliced_grad(input, out_grad, axes, starts, ends, steps, decrease_axis, False)


def _infer_flags(op: OpView, *given: IntsOrTensors) -> list[int]:
    """Paddle reads -1 to 0 as the last element only if it is flagged."""
    bounds = zip(*map(integers.known, given), strict=True)
    flags = [-1 if None in numbers or numbers[:2] == (-1, 0) else 1 for numbers in bounds]
    # It looks for a removed axis's flag at that axis's place in `decrease_axis`, not in `axes`.
    by_axis = dict(zip(op.axes, flags, strict=True))
    pairs = zip(op.decrease_axis, flags, strict=False)
    return [-1] * len(flags) if any(by_axis.get(axis, 1) < flag for axis, flag in pairs) else flags


def bounds_of(legacy: LegacyOp, op: object) -> dict[str, IntsOrTensors]:
    names = [name for name in SPELLINGS if name in legacy.signature.parameters]
    return {name: alternatives(legacy, SPELLINGS[name]).read(op) for name in names}


def for_a_file(legacy: LegacyOp[..., Symbol], build: Build, op: object) -> Operand:
    """Paddle reads the attributes, which have 32 bits, even where a tensor overrides them."""
    bounds = bounds_of(legacy, op)
    attributes = {
        name: [-1 if n is None else max(-FAR, min(n, FAR)) for n in integers.known(given)]
        for name, given in bounds.items()
    }
    return build(
        legacy, **vars(op) | attributes | {"infer_flags": _infer_flags(op, *bounds.values())}
    )


slice_op.legacy.saved_as(partial(for_a_file, slice_op.legacy))


@slice_op.saved_as
def _(build: Build, op: Pir.slice) -> Operand:
    if is_array(op.input.dtype) and op.decrease_axis:
        return build("pd_op.slice_array_dense", op.input, op.starts)
    if is_array(op.input.dtype):
        return build("pd_op.slice_array", op.input, op.starts, op.ends)
    return build(slice_op, **vars(op) | {"infer_flags": _infer_flags(op, op.starts, op.ends)})


@export("paddle", method=True)
def slice(input: Operand, axes: Sequence[int], starts: IntsLike, ends: IntsLike) -> Operand:
    """`start:end` along each of `axes`, as in Python."""
    rank = 1 if is_array(require_tensor(input, "input").dtype) else input.ndim
    return emit(slice_op, input, starts, ends, axes=integers.from_the_front(axes, rank))


@to_onnx(slice_op, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.slice) -> Wire:
    starts, ends = onnx.ints(op.starts), onnx.ints(op.ends)
    if not op.decrease_axis:
        return onnx("Slice", op.input, starts, ends, op.axes)
    # Where the axis goes, -1 to 0 is its last element.
    goes = onnx.constant([axis in op.decrease_axis for axis in op.axes], dtypes.bool_)
    if isinstance(op.starts, tuple) and isinstance(op.ends, tuple):
        bounds = zip(op.axes, op.starts, op.ends, strict=True)
        ends = onnx.ints(
            [FAR if (a, b) == (-1, 0) and axis in op.decrease_axis else b for axis, a, b in bounds]
        )
    else:
        is_last = onnx("And", onnx("Equal", starts, [-1]), onnx("Equal", ends, [0]))
        ends = onnx("Where", onnx("And", goes, is_last), [FAR], ends)
    return onnx("Squeeze", onnx("Slice", op.input, starts, ends, op.axes), op.decrease_axis)


def bounds_in(op: CaseView, name: str) -> list[int]:
    """A case's starts, ends or strides, from whichever argument counts."""
    tensor, tensors, numbers = (getattr(op, each) for each in SPELLINGS[name].split("|"))
    return [int(np.squeeze(n)) for n in (tensors or numbers if tensor is None else tensor.flat)]


def _is_misflagged(op: CaseView) -> bool:
    """Whether it lacks a flag, or the -1 for a tensor's bound, or for the index -1."""
    if len(op.infer_flags) != len(op.axes):
        return True
    starts, ends = bounds_in(op, "starts"), bounds_in(op, "ends")
    is_overridden = (starts, ends) != (list(op.starts), list(op.ends))
    bounds = zip(op.infer_flags, starts, ends, strict=True)
    return any(flag != -1 and (is_overridden or pair == [-1, 0]) for flag, *pair in bounds)


NEEDS_NO_FLAGS = Departure(
    "The `infer_flags` of a slice change nothing, and may be left out",
    "legacy_op('slice', Input=float32([1, 2]), axes=[0], starts=[-1], ends=[0], "
    "decrease_axis=[0], infer_flags=[1])",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 2",
    shows=(Symptom("refuses crashes", _is_misflagged),),
)
EMPTY_IF_INVERTED = Changed(
    (3, 0),
    "A slice that starts after its end is empty",
    "paddle.slice(float32([1, 2, 3]), [0], [2], [1])",
    before="ValueError",
    after="float32 []",
)

slice_op.record(
    NEEDS_NO_FLAGS,
    integers.LIST_BEFORE_TENSOR,
    integers.OVERRIDDEN_IS_UNREAD,
    EMPTY_IF_INVERTED,
    Departure(
        "A NumPy integer may be an index",
        "float32([1, 2, 3])[np.int64(1)]",
        paddle2="IndexError",
        paddle3="IndexError",
        minigraph="float32 2",
    ),
)

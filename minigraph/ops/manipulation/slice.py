"""slice.

Its `infer_flags` change no result. They tell Paddle which sizes not to work out from the
attributes, and it crashes without them, so they are made afresh for a file.
"""

from typing import Any

from minigraph.core import dtypes
from minigraph.kernels.manipulation import slicing
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    IntArray,
    Ints,
    LegacyOp,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    Symbols,
    alternatives,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_onnx,
)

SPELLINGS = {
    "starts": "StartsTensor|StartsTensorList|starts",
    "ends": "EndsTensor|EndsTensorList|ends",
    "strides": "StridesTensor|StridesTensorList|strides",
}


def _unit_steps(axes: Ints, starts: IntArray, ends: IntArray, dropped: Ints) -> tuple[Any, ...]:
    return axes, starts, ends, (1,) * len(axes), dropped, False


@legacy_op(
    "slice", api_order="Input axes {starts} {ends} infer_flags decrease_axis".format_map(SPELLINGS)
)
def legacy_slice(
    Input: Symbol,
    StartsTensor: Symbol | None = None,
    EndsTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensorList: Symbols = (),
    *,
    axes: Ints,
    starts: Ints = (),
    ends: Ints = (),
    infer_flags: Ints = (),
    decrease_axis: Ints = (),
) -> Any:
    bounds = StartsTensor or StartsTensorList or starts, EndsTensor or EndsTensorList or ends
    return slicing.sliced(Input, *_unit_steps(axes, *bounds, decrease_axis))


@legacy_slice.gradient_op("Input")
def _(
    Input: Symbol,
    Out_GRAD: Symbol,
    StartsTensor: Symbol | None = None,
    EndsTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensorList: Symbols = (),
    *,
    axes: Ints,
    starts: Ints = (),
    ends: Ints = (),
    decrease_axis: Ints = (),
) -> Any:
    bounds = StartsTensor or StartsTensorList or starts, EndsTensor or EndsTensorList or ends
    return slicing.sliced_grad(Input, Out_GRAD, *_unit_steps(axes, *bounds, decrease_axis))


@pir_op("pd_op.slice", api_order="input axes starts ends infer_flags decrease_axis")
def pir_slice(
    input: Symbol,
    starts: IntArray,
    ends: IntArray,
    *,
    axes: Ints,
    infer_flags: Ints = (),
    decrease_axis: Ints = (),
) -> Any:
    return slicing.sliced(input, *_unit_steps(axes, starts, ends, decrease_axis))


@pir_slice.gradient_op("input")
def _(
    input: Symbol,
    out_grad: Symbol,
    starts: IntArray,
    ends: IntArray,
    *,
    axes: Ints,
    decrease_axis: Ints = (),
) -> Any:
    return slicing.sliced_grad(input, out_grad, *_unit_steps(axes, starts, ends, decrease_axis))


correspond(
    legacy_slice,
    pir_slice,
    input="Input",
    starts=SPELLINGS["starts"],
    ends=SPELLINGS["ends"],
    axes="axes",
    infer_flags="infer_flags",
    decrease_axis="decrease_axis",
)


def _infer_flags(starts: Any, ends: Any, *strides: Any) -> list[int]:
    """Paddle reads -1 to 0 as the last element only if it is flagged."""
    bounds = zip(*map(integers.known, (starts, ends, *strides)), strict=True)
    return [-1 if None in numbers or numbers[:2] == (-1, 0) else 1 for numbers in bounds]


def bounds_of(legacy: LegacyOp, op: OpView) -> dict[str, Any]:
    names = [name for name in SPELLINGS if name in legacy.signature.parameters]
    return {name: alternatives(legacy, SPELLINGS[name]).read(op) for name in names}


def for_a_file(legacy: LegacyOp, build: Build, op: OpView) -> Any:
    """Paddle reads the attributes, which have 32 bits, even where a tensor overrides them."""
    bounds = bounds_of(legacy, op)
    attributes = {
        name: [-1 if n is None else max(-FAR, min(n, FAR)) for n in integers.known(given)]
        for name, given in bounds.items()
    }
    return build(legacy, **vars(op) | attributes | {"infer_flags": _infer_flags(*bounds.values())})


legacy_slice.saved_as(lambda build, op: for_a_file(legacy_slice, build, op))
pir_slice.stored(wide="axes infer_flags decrease_axis")


@pir_slice.saved_as
def _(build: Build, op: OpView) -> Any:
    return build(pir_slice, **vars(op) | {"infer_flags": _infer_flags(op.starts, op.ends)})


@api
def slice(input: Operand, axes: object, starts: object, ends: object) -> Any:
    """`start:end` along each of `axes`, as in Python."""
    rank = require_tensor(input, "input").ndim
    return emit(pir_slice, input, starts, ends, axes=integers.from_the_front(axes, rank))


@to_onnx(pir_slice, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    starts, ends = onnx.ints(op.starts), onnx.ints(op.ends)
    if not op.decrease_axis:
        return onnx("Slice", op.input, starts, ends, op.axes)
    # Where the axis goes, -1 to 0 is its last element.
    goes = onnx.constant([axis in op.decrease_axis for axis in op.axes], dtypes.bool_)
    if isinstance(op.starts, tuple) and isinstance(op.ends, tuple):
        bounds = zip(op.axes, op.starts, op.ends, strict=True)
        ends = [
            FAR if (a, b) == (-1, 0) and axis in op.decrease_axis else b for axis, a, b in bounds
        ]
    else:
        is_last = onnx("And", onnx("Equal", starts, [-1]), onnx("Equal", ends, [0]))
        ends = onnx("Where", onnx("And", goes, is_last), [FAR], ends)
    return onnx("Squeeze", onnx("Slice", op.input, starts, ends, op.axes), op.decrease_axis)

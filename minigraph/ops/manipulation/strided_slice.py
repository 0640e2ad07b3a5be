"""strided_slice.

PIR's op has Python's meaning. The legacy op keeps that of Paddle 2, where an end of -1 with a
negative stride lies before the first element: its files hold `x[::-1]` in that way.
"""

from typing import Any

from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.kernels.manipulation import slicing
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.manipulation.slice import SPELLINGS, bounds_of, for_a_file
from minigraph.ops.manipulation.views import pir_squeeze
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    Change,
    IntArray,
    Ints,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    Symbols,
    alternatives,
    api,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_legacy,
    to_onnx,
    to_pir,
)


@legacy_op(
    "strided_slice",
    api_order="Input axes {starts} {ends} {strides} infer_flags decrease_axis".format_map(
        SPELLINGS
    ),
    legacy_only="decrease_axis",
)
def legacy_strided_slice(
    Input: Symbol,
    StartsTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensor: Symbol | None = None,
    EndsTensorList: Symbols = (),
    StridesTensor: Symbol | None = None,
    StridesTensorList: Symbols = (),
    *,
    axes: Ints,
    starts: Ints = (),
    ends: Ints = (),
    strides: Ints = (),
    infer_flags: Ints = (),
    decrease_axis: Ints = (),
) -> Any:
    bounds = StartsTensor or StartsTensorList or starts, EndsTensor or EndsTensorList or ends
    steps = StridesTensor or StridesTensorList or strides
    return slicing.sliced(Input, axes, *bounds, steps, decrease_axis, True)


@legacy_strided_slice.gradient_op("Input")
def legacy_grad(
    Input: Symbol,
    Out_GRAD: Symbol,
    StartsTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensor: Symbol | None = None,
    EndsTensorList: Symbols = (),
    StridesTensor: Symbol | None = None,
    StridesTensorList: Symbols = (),
    *,
    axes: Ints,
    starts: Ints = (),
    ends: Ints = (),
    strides: Ints = (),
    decrease_axis: Ints = (),
) -> Any:
    bounds = StartsTensor or StartsTensorList or starts, EndsTensor or EndsTensorList or ends
    steps = StridesTensor or StridesTensorList or strides
    return slicing.sliced_grad(Input, Out_GRAD, axes, *bounds, steps, decrease_axis, True)


@pir_op("pd_op.strided_slice", api_order="x axes starts ends strides")
def pir_strided_slice(
    x: Symbol, starts: IntArray, ends: IntArray, strides: IntArray, *, axes: Ints
) -> Any:
    return slicing.sliced(x, axes, starts, ends, strides, (), False)


@pir_strided_slice.gradient_op("x")
def pir_grad(
    x: Symbol, out_grad: Symbol, starts: IntArray, ends: IntArray, strides: IntArray, *, axes: Ints
) -> Any:
    return slicing.sliced_grad(x, out_grad, axes, starts, ends, strides, (), False)


def _replaced(build: Build, end: Any, old: int, new: int, stride: Any, sign: int) -> Any:
    """`end`, but with `new` for `old` if `stride` has this sign. Either may be a tensor."""
    known_end, known_stride = integers.known([end, stride])
    if known_end not in (old, None) or (known_stride or sign) * sign < 0:
        return end
    if None not in (known_end, known_stride):
        return new
    build_pir = integers.in_pir_terms(build)

    def apply(name: str, *items: Any) -> Any:
        return build_pir(f"pd_op.{name}", *(integers.as_int64(build, item) for item in items))

    is_old = apply("equal", end, old)
    has_sign = apply("greater_than" if sign > 0 else "less_than", stride, 0)
    return apply("add", end, apply("multiply", apply("multiply", is_old, has_sign), new - old))


def _by_axis(build: Build, axes: Ints, ends: Any, strides: Any) -> Any:
    if not len(axes) == len(integers.known(ends)) == len(integers.known(strides)):
        raise ValueError(f"there must be an end and a stride for each of {len(axes)} axes")
    return zip(axes, *(integers.one_by_one(build, given) for given in (ends, strides)), strict=True)


def _may_go_backwards(strides: Any) -> bool:
    return any(stride is None or stride < 0 for stride in integers.known(strides))


def _in_pir(build: Build, op: OpView) -> dict[str, Any]:
    bounds = bounds_of(legacy_strided_slice, op)
    if op.decrease_axis or _may_go_backwards(bounds["strides"]):
        ends = []
        for axis, end, stride in _by_axis(build, op.axes, bounds["ends"], bounds["strides"]):
            if axis in op.decrease_axis:  # the index -1 is the slice from -1 to 0
                end = _replaced(build, end, 0, FAR, stride, 1)
            ends.append(_replaced(build, end, -1, -FAR, stride, -1))
        bounds["ends"] = ends
    return {"x": op.Input, "axes": op.axes, **bounds}


def _in_legacy(build: Build, op: OpView) -> dict[str, Any]:
    bounds = {name: getattr(op, name) for name in SPELLINGS}
    if _may_go_backwards(op.strides):
        ends, dims = [], dict(enumerate(op.x.shape))
        for axis, end, stride in _by_axis(build, op.axes, op.ends, op.strides):
            [number], size = integers.known([end]), dims.get(axis, OPEN)
            # Paddle 2 stops short of the first element for any other end than -1.
            is_before_front = number is not None and number <= (-FAR if size == OPEN else ~size)
            old, new = (number, -1) if is_before_front else (-1, FAR)
            ends.append(_replaced(build, end, old, new, stride, -1))
        bounds["ends"] = ends
    args = {"Input": op.x, "axes": op.axes}
    for name, given in bounds.items():
        link = alternatives(legacy_strided_slice, SPELLINGS[name])
        args |= link.write(build, kinds.int_array(given))
    return args


@to_pir(legacy_strided_slice)
def _(build: Build, op: OpView) -> Any:
    out = build(pir_strided_slice, **_in_pir(build, op))
    return build(pir_squeeze, out, op.decrease_axis) if op.decrease_axis else out


@to_pir(legacy_grad)
def _(build: Build, op: OpView) -> Any:
    return build(pir_grad, out_grad=op.Out_GRAD, **_in_pir(build, op))


@to_legacy(pir_strided_slice)
def _(build: Build, op: OpView) -> Any:
    return build(legacy_strided_slice, **_in_legacy(build, op))


@to_legacy(pir_grad)
def _(build: Build, op: OpView) -> Any:
    return build(legacy_grad, Out_GRAD=op.out_grad, **_in_legacy(build, op))


legacy_strided_slice.saved_as(lambda build, op: for_a_file(legacy_strided_slice, build, op))
pir_strided_slice.stored(
    changes=[
        Change(
            (3, 0),
            "with a negative stride, an end that is out of range takes in the first element",
            lambda op: (
                _may_go_backwards(op.strides)
                and any(end is None or -FAR < end < -1 for end in integers.known(op.ends))
            ),
        )
    ]
)


@api
def strided_slice(
    x: Operand, axes: object, starts: object, ends: object, strides: object, name: str | None = None
) -> Any:
    """`start:end:stride` along each of `axes`, as in Python."""
    axes = integers.from_the_front(axes, require_tensor(x).ndim)
    return emit(pir_strided_slice, x, starts, ends, strides, axes, name=name)


@to_onnx(pir_strided_slice, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    strides = onnx.fixed(op.strides, "strides")
    onnx.require(min(strides, default=1) > 0, "ONNX clamps a backward slice otherwise")
    return onnx("Slice", op.x, onnx.ints(op.starts), onnx.ints(op.ends), op.axes, strides)

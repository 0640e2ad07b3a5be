"""strided_slice.

PIR's op has Python's meaning. The legacy op keeps that of Paddle 2, where an end of -1 with a
negative stride lies before the first element: its files hold `x[::-1]` in that way.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from minigraph.core import dtypes
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.kinds import IntArray, IntsOrTensors, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.correspondence import alternatives
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.manipulation import layout, slicing
from minigraph.ops.arguments import IntsLike, overridden, require_tensor
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.manipulation.slice import (
    NEEDS_NO_FLAGS,
    SPELLINGS,
    bounds_in,
    bounds_of,
    for_a_file,
)
from minigraph.ops.manipulation.views import reshape_op, squeeze_op
from minigraph.tracing import Ints, Symbol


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
) -> Symbol:
    starts = overridden(starts, StartsTensor, StartsTensorList)
    ends = overridden(ends, EndsTensor, EndsTensorList)
    strides = overridden(strides, StridesTensor, StridesTensorList)
    out = slicing.sliced(Input, axes, starts, ends, strides, decrease_axis, True)
    return layout.reshape(out, (1,)) if decrease_axis and not out.ndim else out  # as in Paddle 2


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
) -> Symbol:
    starts = overridden(starts, StartsTensor, StartsTensorList)
    ends = overridden(ends, EndsTensor, EndsTensorList)
    strides = overridden(strides, StridesTensor, StridesTensorList)
    return slicing.sliced_grad(Input, Out_GRAD, axes, starts, ends, strides, decrease_axis, True)


@pir_op("pd_op.strided_slice", api_order="x axes starts ends strides")
def pir_strided_slice(
    x: Symbol, starts: IntArray, ends: IntArray, strides: IntArray, *, axes: Ints
) -> Symbol:
    return slicing.sliced(x, axes, starts, ends, strides, (), False)


@pir_strided_slice.gradient_op("x")
def pir_grad(
    x: Symbol, out_grad: Symbol, starts: IntArray, ends: IntArray, strides: IntArray, *, axes: Ints
) -> Symbol:
    return slicing.sliced_grad(x, out_grad, axes, starts, ends, strides, (), False)


def _replaced(
    build: Build, end: int | Operand, old: int, new: int, stride: int | Operand, sign: int
) -> int | Operand:
    """`end`, but with `new` for `old` if `stride` has this sign. Either may be a tensor."""
    known_end, known_stride = integers.known([end, stride])
    if known_end not in (old, None) or (known_stride or sign) * sign < 0:
        return end
    if None not in (known_end, known_stride):
        return new
    build_pir = integers.in_pir_terms(build)

    def apply(name: str, *items: int | Operand) -> Operand:
        return build_pir(f"pd_op.{name}", *(integers.as_int64(build, item) for item in items))

    is_old = apply("equal", end, old)
    has_sign = apply("greater_than" if sign > 0 else "less_than", stride, 0)
    return apply("add", end, apply("multiply", apply("multiply", is_old, has_sign), new - old))


def _by_axis(
    build: Build, axes: Ints, ends: IntsOrTensors, strides: IntsOrTensors
) -> Iterator[tuple[int, int | Operand, int | Operand]]:
    if not len(axes) == len(integers.known(ends)) == len(integers.known(strides)):
        raise ValueError(f"there must be an end and a stride for each of {len(axes)} axes")
    return zip(
        axes, integers.one_by_one(build, ends), integers.one_by_one(build, strides), strict=True
    )


def _may_go_backwards(strides: IntsOrTensors) -> bool:
    return any(stride is None or stride < 0 for stride in integers.known(strides))


def _in_pir(
    build: Build, op: Legacy.strided_slice | Legacy.strided_slice_grad
) -> dict[str, object]:
    bounds = bounds_of(legacy_strided_slice, op)
    if op.decrease_axis or _may_go_backwards(bounds["strides"]):
        ends = []
        for axis, end, stride in _by_axis(build, op.axes, bounds["ends"], bounds["strides"]):
            if axis in op.decrease_axis:  # the index -1 is the slice from -1 to 0
                end = _replaced(build, end, 0, FAR, stride, 1)
            ends.append(_replaced(build, end, -1, -FAR, stride, -1))
        bounds["ends"] = ends
    return {"x": op.Input, "axes": op.axes, **bounds}


def _in_legacy(build: Build, op: Pir.strided_slice | Pir.strided_slice_grad) -> dict[str, object]:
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
    args: dict[str, object] = {"Input": op.x, "axes": op.axes}
    for name, given in bounds.items():
        link = alternatives(legacy_strided_slice, SPELLINGS[name])
        args |= link.write(build, kinds.int_array(given))
    return args


@to_pir(legacy_strided_slice, pir_strided_slice)
def _(build: Build, op: Legacy.strided_slice) -> Operand:
    out = build(pir_strided_slice, **_in_pir(build, op))
    if not op.decrease_axis:
        return out
    out = build(squeeze_op, out, op.decrease_axis)
    return out if out.ndim else build(reshape_op, out, (1,))


@to_pir(legacy_grad)
def _(build: Build, op: Legacy.strided_slice_grad) -> Operand:
    return build(pir_grad, out_grad=op.Out_GRAD, **_in_pir(build, op))


@to_legacy(pir_strided_slice)
def _(build: Build, op: Pir.strided_slice) -> Operand:
    return build(legacy_strided_slice, **_in_legacy(build, op))


@to_legacy(pir_grad)
def _(build: Build, op: Pir.strided_slice_grad) -> Operand:
    return build(legacy_grad, Out_GRAD=op.out_grad, **_in_legacy(build, op))


legacy_strided_slice.saved_as(partial(for_a_file, legacy_strided_slice))


def _backward_ends(op: CaseView) -> list[tuple[int, int]]:
    """Each end that a negative stride runs to, with the size of its axis."""
    bounds = zip(op.axes, bounds_in(op, "ends"), bounds_in(op, "strides"), strict=True)
    return [(end, op.Input.shape[axis]) for axis, end, stride in bounds if stride < 0]


def _ends_before_the_front(op: CaseView) -> bool:
    return any(end < -max(size, 1) for end, size in _backward_ends(op))


def _runs_back_to_minus_one(op: CaseView) -> bool:
    return any(end == -1 for end, _ in _backward_ends(op))


MINUS_ONE_IS_LAST = Changed(
    (3, 0),
    "With a negative stride, an end of -1 is the last element, as in Python; the legacy op "
    "keeps its older meaning",
    "paddle.strided_slice(float32([1, 2, 3]), [0], [2], [-1], [-1])",
    before="float32 [3, 2, 1]",
    after="float32 []",
)
BEFORE_THE_FRONT = Changed(
    (3, 0),
    "With a negative stride, an end before the front takes in the first element",
    "paddle.strided_slice(float32([1, 2, 3]), [0], [2], [-9], [-1])",
    before="float32 [3, 2]",
    after="float32 [3, 2, 1]",
    shows=(
        Symptom("differs", _ends_before_the_front),
        Symptom("crashes hangs", _ends_before_the_front, kind="gradient"),
    ),
)
legacy_strided_slice.record(
    NEEDS_NO_FLAGS,
    integers.LIST_BEFORE_TENSOR,
    integers.OVERRIDDEN_IS_UNREAD,
    MINUS_ONE_IS_LAST,
    BEFORE_THE_FRONT,
    Changed(
        (3, 0),
        "A subscript with an index and a step has a gradient, and the index may be a tensor",
        "grad(float32(counting(2, 2))[0, ::2])",
        before="ValueError",
        after="float32 2x2 [1, 0, 0, 0]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.decrease_axis,
                kind="gradient",
                says="Input dimension size should be",
            ),
        ),
    ),
    Fault(
        "Translation to PIR makes a `strided_slice` backwards to -1, as in `x[::-1]`, empty",
        "legacy_op('strided_slice', Input=float32([1, 2]), axes=[0], starts=[1], ends=[-1], "
        "strides=[-1], infer_flags=[1])",
        paddle2="float32 [2, 1]",
        paddle3="float32 []",
        minigraph="float32 [2, 1]",
        shows=(
            Symptom("differs", _runs_back_to_minus_one, routes="pir_translated"),
            Symptom(
                "crashes hangs", _runs_back_to_minus_one, kind="gradient", routes="pir_translated"
            ),
        ),
    ),
    Fault(
        "Translation to PIR keeps the axes that a `strided_slice` removes",
        "legacy_op('strided_slice', Input=float32([[1, 2]]), axes=[0], starts=[0], ends=[1], "
        "strides=[1], infer_flags=[1], decrease_axis=[0])",
        paddle2="float32 [1, 2]",
        paddle3="float32 1x2 [1, 2]",
        minigraph="float32 [1, 2]",
        shows=(
            Symptom(
                "differs", lambda op: op.decrease_axis, kind="forward", routes="pir_translated"
            ),
            Symptom(
                "refuses", lambda op: op.decrease_axis, kind="gradient", routes="pir_translated"
            ),
        ),
    ),
    Departure(
        "`strided_slice` of a 0-D tensor is that tensor",
        "legacy_op('strided_slice', Input=float32(1), axes=[], starts=[], ends=[], strides=[])",
        paddle2="None",
        paddle3="None",
        minigraph="float32 1",
        shows=(Symptom("differs", lambda op: op.Input.ndim == 0),),
    ),
    Fault(
        "Beside a step, a tensor index of -1 selects nothing",
        "float32(counting(2, 2))[::2, int32(-1)]",
        paddle2="float32 [2]",
        paddle3="float32 1x0 []",
        minigraph="float32 [2]",
    ),
)


@export("paddle", method=True)
def strided_slice(
    x: Operand,
    axes: Sequence[int],
    starts: IntsLike,
    ends: IntsLike,
    strides: IntsLike,
    name: str | None = None,
) -> Operand:
    """`start:end:stride` along each of `axes`, as in Python."""
    axes = integers.from_the_front(axes, require_tensor(x).ndim)
    return emit(pir_strided_slice, x, starts, ends, strides, axes, name=name)


def _may_be_clamped_otherwise(op: Pir.strided_slice, strides: Ints) -> bool:
    """Going backwards, ONNX moves a start before the front onto the first element.

    And ONNX Runtime takes the largest int for an end before the front.
    """
    bounds = zip(op.axes, integers.known(op.starts), integers.known(op.ends), strides, strict=True)
    return any(
        start is None or end is None or start < -max(op.x.shape[axis], 1) or end >= FAR
        for axis, start, end, stride in bounds
        if stride < 0
    )


@to_onnx(pir_strided_slice, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.strided_slice) -> Wire:
    strides = onnx.fixed(op.strides, "strides")
    starts, ends = onnx.ints(op.starts), onnx.ints(op.ends)
    if _may_be_clamped_otherwise(op, strides):
        goes_back = onnx.constant([stride < 0 for stride in strides], dtypes.bool_)
        fronts = onnx("Neg", onnx("Gather", onnx("Shape", op.x), op.axes))
        back_to = onnx("Where", onnx("Less", starts, fronts), [0], onnx("Min", ends, [FAR - 1]))
        ends = onnx("Where", goes_back, back_to, ends)
    return onnx("Slice", op.x, starts, ends, op.axes, strides)

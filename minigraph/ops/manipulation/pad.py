"""pad, with a constant on any axes, and pad3d, in any mode on those of a volume.

As in Paddle, the API pads the spatial axes of a 3-D or 4-D tensor by making it 5-D for pad3d.
"""

from typing import Annotated

from minigraph.core.dtypes import int64
from minigraph.ir.common import kinds
from minigraph.ir.common.history import Changed, Fault, Symptom
from minigraph.ir.common.kinds import IntArray, IntsOrTensors, Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import padding
from minigraph.ops.arguments import IntsLike, ScalarLike, require_tensor
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.views import squeeze, unsqueeze
from minigraph.tracing import Ints, Symbol


def _every_axis(x: Symbol | Operand, paddings: Ints) -> tuple[Ints, Ints]:
    if any(width < 0 for width in paddings):
        raise ValueError(f"the paddings {list(paddings)} cannot be negative")
    return tuple(range(x.ndim)), paddings


@op("pad", api_order="x paddings pad_value", pad_value=Spelled("pad_value", 0.0))
def pad_op(x: Symbol, pad_value: Scalar, *, paddings: Ints) -> Symbol:
    return padding.pad(x, *_every_axis(x, paddings), pad_value)


@pad_op.grad("x")
def _(x: Symbol, out_grad: Symbol, paddings: Ints) -> Symbol:
    return padding.pad_grad(x, out_grad, *_every_axis(x, paddings))


def _volume_axes(x: Symbol | Operand, data_format: str) -> Ints:
    if data_format not in ("NCDHW", "NDHWC"):
        raise ValueError(f"data_format must be 'NCDHW' or 'NDHWC', but is {data_format!r}")
    if x.ndim != 5:
        raise ValueError(f"the input must be 5-D, but its shape is {list(x.shape)}")
    return tuple(map(data_format.index, "WHD"))


@op(
    "pad3d",
    paddings=Spelled("Paddings|paddings", prepare=integers.as_one_tensor),
    pad_value="value",
)
def pad3d_op(
    x: Symbol,
    paddings: IntArray,
    *,
    mode: str = "constant",
    pad_value: Annotated[float, Wide(since=4)] = 0.0,
    data_format: str = "NCDHW",
) -> Symbol:
    axes = _volume_axes(x, data_format)
    if mode == "constant":
        return padding.pad(x, axes, paddings, pad_value)
    return padding.repeat_borders(x, axes, paddings, mode)


@pad3d_op.grad("x")
def _(x: Symbol, out_grad: Symbol, paddings: Ints, mode: str, data_format: str) -> Symbol:
    axes = _volume_axes(x, data_format)
    if mode == "constant":
        return padding.pad_grad(x, out_grad, axes, paddings)
    return padding.repeat_borders_grad(x, out_grad, axes, paddings, mode)


_FORMATS = {3: ("NCL", "NLC"), 4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}


@export("nn.functional")
def pad(
    x: Operand,
    pad: IntsLike,
    mode: str = "constant",
    value: ScalarLike = 0.0,
    data_format: str | None = None,
    pad_from_left_axis: bool = True,
    name: str | None = None,
) -> Operand:
    """`pad` has two widths for an axis, before it and after, and starts at the last axis.

    If it has two for each spatial axis, it starts at the last of those, may hold tensors, and
    crops where it is negative; `mode` may then be "reflect", "replicate" or "circular". If it has
    two for every axis, `pad_from_left_axis` applies.
    """
    rank, widths = require_tensor(x).ndim, kinds.accept("pad", kinds.int_array, pad)
    count = len(integers.known(widths))
    if rank in _FORMATS and count == 2 * (rank - 2):
        return named(_pad_spatial(x, widths, mode, value, data_format), name)
    if mode != "constant":
        raise ValueError(f"mode={mode!r} needs two widths for each spatial axis, of 1 to 3")
    if not isinstance(widths, tuple):
        raise ValueError("pad can hold tensors only if it has two widths for each spatial axis")
    if count % 2 or count > 2 * rank:
        raise ValueError(f"pad must have two widths for each of up to {rank} axes, but has {count}")
    if count < 2 * rank or not pad_from_left_axis:
        widths += (0,) * (2 * rank - count)
        widths = [width for axis in reversed(range(rank)) for width in widths[2 * axis :][:2]]
    return emit(pad_op, x, value, widths, name=name)


def _pad_spatial(
    x: Operand, widths: IntsOrTensors, mode: str, value: ScalarLike, data_format: str | None
) -> Operand:
    formats = _FORMATS[x.ndim]
    chosen = formats[0] if data_format is None else str(data_format).upper()
    if chosen not in formats:
        raise ValueError(f"data_format must be one of {list(formats)}, but is {data_format!r}")
    volume = _FORMATS[5][formats.index(chosen)]
    added = [volume.index(letter) for letter in "DH"[: 5 - x.ndim]]
    if not added:
        return emit(pad3d_op, x, widths, mode, value, volume)
    widths = [*widths, *[0, 0] * len(added)]
    return squeeze(emit(pad3d_op, unsqueeze(x, added), widths, mode, value, volume), added)


_ONNX_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}


def _in_onnx(
    onnx: OnnxBuilder, op: Pir.pad | Pir.pad3d, axes: Ints, widths: IntsOrTensors, mode: str
) -> Wire:
    """It crops after it pads, so that a border may repeat what is cut off."""
    order = [2 * len(axes)] * 2 * op.x.ndim  # by default, a 0 that follows the widths
    for position, axis in enumerate(axes):
        order[axis :: op.x.ndim] = 2 * position, 2 * position + 1
    how = [onnx.scalar(op.pad_value, op.x.dtype)] if mode == "constant" else []
    if isinstance(widths, tuple) and min(widths, default=0) >= 0:
        return onnx("Pad", op.x, [(*widths, 0)[at] for at in order], *how, mode=_ONNX_MODES[mode])
    pads = onnx("Gather", onnx("Concat", onnx.ints(widths), [0], axis=0), order)
    padded = onnx("Pad", op.x, onnx("Max", pads, [0]), *how, mode=_ONNX_MODES[mode])
    starts, cut = onnx("Split", onnx("Min", pads, [0]), [op.x.ndim] * 2, outputs=2)
    return onnx("Slice", padded, onnx("Neg", starts), onnx("Add", onnx("Shape", padded), cut))


def _wrapped_in_onnx(onnx: OnnxBuilder, x: Operand, axes: Ints, widths: IntsOrTensors) -> Wire:
    """ONNX's `Pad` has this mode only in a later opset."""
    wrapped: Wire = x
    numbers, given, sizes = integers.known(widths), onnx.ints(widths), onnx("Shape", x)
    for position, axis in enumerate(axes):
        if numbers[2 * position : 2 * position + 2] == (0, 0):
            continue
        size, before, after = (
            onnx("Gather", vector, onnx.scalar(at, int64))
            for vector, at in ((sizes, axis), (given, 2 * position), (given, 2 * position + 1))
        )
        span = onnx("Range", onnx("Neg", before), onnx("Add", size, after), onnx.scalar(1, int64))
        wrapped = onnx("Gather", wrapped, onnx("Mod", span, size), axis=axis)
    return wrapped


@to_onnx(pad_op, ONNX_NUMBERS, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.pad) -> Wire:
    return _in_onnx(onnx, op, *_every_axis(op.x, op.paddings), "constant")


@to_onnx(pad3d_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.pad3d) -> Wire:
    axes = _volume_axes(op.x, op.data_format)
    if op.mode == "circular":
        return _wrapped_in_onnx(onnx, op.x, axes, op.paddings)
    return _in_onnx(onnx, op, axes, op.paddings, op.mode)


pad_op.record(
    Changed(
        (3, 0),
        "`pad` takes widths for only the last axes",
        "F.pad(float32(counting(1, 1, 1, 2)), [1, 0])",
        before="ValueError",
        after="float32 1x1x1x3 [0, 1, 2]",
    ),
    Changed(
        (3, 0),
        "`pad` takes `pad_from_left_axis`",
        "F.pad(float32([[1]]), [1, 0, 0, 0], pad_from_left_axis=False)",
        before="TypeError",
        after="float32 1x2 [0, 1]",
    ),
    Fault(
        "`pad` of a 0-D tensor crashes",
        "F.pad(float32(1), [])",
        paddle2="crash",
        paddle3="crash",
        minigraph="float32 1",
        shows=(Symptom("crashes", lambda op: op.X.ndim == 0),),
    ),
    Fault(
        "Translation to PIR refuses the gradient of `pad`",
        "grad(legacy_op('pad', X=float32([1]), paddings=[1, 0]))",
        paddle2="float32 [2]",
        paddle3="ValueError",
        minigraph="float32 [2]",
        shows=(
            Symptom("refuses", kind="gradient", routes="pir_translated", says="Input x not found"),
        ),
    ),
)

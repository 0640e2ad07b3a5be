"""pad, with a constant on any axes, and pad3d, in any mode on those of a volume.

As in Paddle, the API pads the spatial axes of a 3-D or 4-D tensor by making it 5-D for pad3d.
"""

from typing import Any

from minigraph.ir.common import kinds
from minigraph.kernels.manipulation import padding
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.views import squeeze, unsqueeze
from minigraph.ops.toolkit import (
    ONNX_NUMBERS,
    Build,
    IntArray,
    Ints,
    Link,
    OnnxBuilder,
    Operand,
    OpView,
    Scalar,
    Symbol,
    alternatives,
    api,
    correspond,
    emit,
    legacy_op,
    named,
    pir_op,
    require_tensor,
    to_onnx,
)


def _every_axis(x: Symbol, paddings: Ints) -> tuple[Ints, Ints]:
    if any(width < 0 for width in paddings):
        raise ValueError(f"the paddings {list(paddings)} cannot be negative")
    return tuple(range(x.ndim)), paddings


@legacy_op("pad")
def legacy_pad(X: Symbol, *, paddings: Ints, pad_value: Scalar = 0.0) -> Any:
    return padding.pad(X, *_every_axis(X, paddings), pad_value)


@legacy_pad.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, paddings: Ints) -> Any:
    return padding.pad_grad(X, Out_GRAD, *_every_axis(X, paddings))


@pir_op("pd_op.pad", api_order="x paddings pad_value")
def pir_pad(x: Symbol, pad_value: Scalar, *, paddings: Ints) -> Any:
    return padding.pad(x, *_every_axis(x, paddings), pad_value)


@pir_pad.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, *, paddings: Ints) -> Any:
    return padding.pad_grad(x, out_grad, *_every_axis(x, paddings))


correspond(legacy_pad, pir_pad, x="X", pad_value="pad_value", paddings="paddings")


def _volume_axes(x: Symbol, data_format: str) -> Ints:
    if data_format not in ("NCDHW", "NDHWC"):
        raise ValueError(f"data_format must be 'NCDHW' or 'NDHWC', but is {data_format!r}")
    if x.ndim != 5:
        raise ValueError(f"the input must be 5-D, but its shape is {list(x.shape)}")
    return tuple(map(data_format.index, "WHD"))


def _pad3d(x: Symbol, widths: IntArray, mode: str, value: float, data_format: str) -> Any:
    axes = _volume_axes(x, data_format)
    if mode == "constant":
        return padding.pad(x, axes, widths, value)
    return padding.repeat_borders(x, axes, widths, mode)


def _pad3d_grad(x: Symbol, out_grad: Symbol, widths: IntArray, mode: str, data_format: str) -> Any:
    axes = _volume_axes(x, data_format)
    if mode == "constant":
        return padding.pad_grad(x, out_grad, axes, widths)
    return padding.repeat_borders_grad(x, out_grad, axes, widths, mode)


@legacy_op("pad3d", api_order="X Paddings|paddings mode value data_format")
def legacy_pad3d(
    X: Symbol,
    Paddings: Symbol | None = None,
    *,
    paddings: Ints = (),
    mode: str = "constant",
    value: float = 0.0,
    data_format: str = "NCDHW",
) -> Any:
    return _pad3d(X, Paddings or paddings, mode, value, data_format)


@legacy_pad3d.gradient_op("X")
def _(
    X: Symbol,
    Out_GRAD: Symbol,
    Paddings: Symbol | None = None,
    *,
    paddings: Ints = (),
    mode: str = "constant",
    data_format: str = "NCDHW",
) -> Any:
    return _pad3d_grad(X, Out_GRAD, Paddings or paddings, mode, data_format)


@pir_op("pd_op.pad3d")
def pir_pad3d(
    x: Symbol,
    paddings: IntArray,
    *,
    mode: str = "constant",
    pad_value: float = 0.0,
    data_format: str = "NCDHW",
) -> Any:
    return _pad3d(x, paddings, mode, pad_value, data_format)


@pir_pad3d.gradient_op("x")
def _(
    x: Symbol,
    out_grad: Symbol,
    paddings: IntArray,
    *,
    mode: str = "constant",
    data_format: str = "NCDHW",
) -> Any:
    return _pad3d_grad(x, out_grad, paddings, mode, data_format)


_paddings = alternatives(legacy_pad3d, "Paddings|paddings")


def _write_paddings(build: Build, paddings: Any) -> Any:
    if isinstance(paddings, list):  # the legacy op has no slot for a list of tensors
        integers.known(paddings)
        paddings = build("stack", [integers.as_int64(build, width) for width in paddings])
    return _paddings.write(build, paddings)


correspond(
    legacy_pad3d,
    pir_pad3d,
    x="X",
    paddings=Link(_paddings.names, _paddings.read, _write_paddings),
    mode="mode",
    pad_value="value",
    data_format="data_format",
)
pir_pad3d.stored(wide="pad_value@4")

_FORMATS = {3: ("NCL", "NLC"), 4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}


@api
def pad(
    x: Operand,
    pad: object,
    mode: str = "constant",
    value: object = 0.0,
    data_format: str | None = None,
    pad_from_left_axis: bool = True,
    name: str | None = None,
) -> Any:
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
    return emit(pir_pad, x, value, widths, name=name)


def _pad_spatial(x: Operand, widths: Any, mode: str, value: object, data_format: str | None) -> Any:
    formats = _FORMATS[x.ndim]
    chosen = formats[0] if data_format is None else str(data_format).upper()
    if chosen not in formats:
        raise ValueError(f"data_format must be one of {list(formats)}, but is {data_format!r}")
    volume = _FORMATS[5][formats.index(chosen)]
    added = [volume.index(letter) for letter in "DH"[: 5 - x.ndim]]
    if not added:
        return emit(pir_pad3d, x, widths, mode, value, volume)
    widths = [*widths, *[0, 0] * len(added)]
    return squeeze(emit(pir_pad3d, unsqueeze(x, added), widths, mode, value, volume), added)


_ONNX_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}


def _in_onnx(onnx: OnnxBuilder, op: OpView, axes: Ints, widths: Ints, mode: str) -> Any:
    onnx.require(mode in _ONNX_MODES, "circular padding needs a later opset")
    onnx.require(min(widths, default=0) >= 0, "a padding is negative")
    pads = [0] * 2 * op.x.ndim
    for axis, before, after in zip(axes, widths[::2], widths[1::2], strict=True):
        pads[axis :: op.x.ndim] = before, after
    if mode != "constant":
        return onnx("Pad", op.x, pads, mode=_ONNX_MODES[mode])
    return onnx("Pad", op.x, pads, onnx.scalar(op.pad_value, op.x.dtype))


@to_onnx(pir_pad, ONNX_NUMBERS, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return _in_onnx(onnx, op, *_every_axis(op.x, op.paddings), "constant")


@to_onnx(pir_pad3d, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    widths = onnx.fixed(op.paddings, "paddings")
    return _in_onnx(onnx, op, _volume_axes(op.x, op.data_format), widths, op.mode)

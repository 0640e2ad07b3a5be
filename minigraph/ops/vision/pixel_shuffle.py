"""pixel_shuffle."""

from typing import Any

from minigraph.kernels.manipulation import rearranging
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.ops.toolkit import (
    NewAttr,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_onnx,
)


@legacy_op("pixel_shuffle")
def legacy_pixel_shuffle(X: Symbol, *, upscale_factor: int = 1, data_format: str = "NCHW") -> Any:
    return rearranging.pixel_shuffle(X, upscale_factor, data_format)


@legacy_pixel_shuffle.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, upscale_factor: int = 1, data_format: str = "NCHW") -> Any:
    return rearranging.pixel_shuffle_grad(X, Out_GRAD, upscale_factor, data_format)


@pir_op("pd_op.pixel_shuffle")
def pir_pixel_shuffle(x: Symbol, *, upscale_factor: int = 1, data_format: str = "NCHW") -> Any:
    return rearranging.pixel_shuffle(x, upscale_factor, data_format)


@pir_pixel_shuffle.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, *, upscale_factor: int = 1, data_format: str = "NCHW") -> Any:
    return rearranging.pixel_shuffle_grad(x, out_grad, upscale_factor, data_format)


correspond(
    legacy_pixel_shuffle,
    pir_pixel_shuffle,
    x="X",
    upscale_factor="upscale_factor",
    data_format="data_format",
)
legacy_pixel_shuffle.checkpoint("channels may come last", NewAttr("data_format", "NCHW"))


@api
def pixel_shuffle(
    x: Operand, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Any:
    """Spread each run of `upscale_factor ** 2` channels over a square of that many pixels."""
    return emit(pir_pixel_shuffle, x, upscale_factor, data_format, name=name)


@to_onnx(pir_pixel_shuffle)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    how = {"blocksize": op.upscale_factor, "mode": "CRD"}
    return channels_first(onnx, op.x, op.data_format, lambda x: onnx("DepthToSpace", x, **how))

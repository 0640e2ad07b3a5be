"""pixel_shuffle, and its inverse."""

from minigraph.ir.common.history import Checkpoint, Departure, NewAttr, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import rearranging
from minigraph.kernels.vision import shuffling
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.ops.vision.channel_shuffle import shuffled_in_onnx
from minigraph.tracing import Symbol


@op("pixel_shuffle")
def pixel_shuffle_op(x: Symbol, *, upscale_factor: int = 1, data_format: str = "NCHW") -> Symbol:
    return rearranging.pixel_shuffle(x, upscale_factor, data_format)


@pixel_shuffle_op.grad("x")
def _(x: Symbol, out_grad: Symbol, upscale_factor: int, data_format: str) -> Symbol:
    return rearranging.pixel_shuffle_grad(x, out_grad, upscale_factor, data_format)


pixel_shuffle_op.record(
    Checkpoint("channels may come last", NewAttr("data_format", "NCHW")),
    Departure(
        "`pixel_shuffle` takes an open number of channels",
        "F.pixel_shuffle(float32(counting(1, 4, 1, 1), is_open=True), 2)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x2x2 [1, 2, 3, 4]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says=r"of channel\[-1\]"),),
    ),
)


@export("nn.functional")
def pixel_shuffle(
    x: Operand, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Operand:
    """Spread each run of `upscale_factor ** 2` channels over a square of that many pixels."""
    return emit(pixel_shuffle_op, x, upscale_factor, data_format, name=name)


@to_onnx(pixel_shuffle_op)
def _(onnx: OnnxBuilder, op: Pir.pixel_shuffle) -> Wire:
    how = {"blocksize": op.upscale_factor, "mode": "CRD"}
    return channels_first(onnx, op.x, op.data_format, lambda x: onnx("DepthToSpace", x, **how))


@op("pixel_unshuffle")
def pixel_unshuffle_op(
    x: Symbol, *, downscale_factor: int = 1, data_format: str = "NCHW"
) -> Symbol:
    return shuffling.pixel_unshuffle(x, downscale_factor, data_format)


@pixel_unshuffle_op.grad("x")
def _(out_grad: Symbol, downscale_factor: int, data_format: str) -> Symbol:
    return rearranging.pixel_shuffle(out_grad, downscale_factor, data_format)


pixel_unshuffle_op.record(
    Departure(
        "`pixel_unshuffle` takes an open height and width",
        "F.pixel_unshuffle(float32(counting(1, 1, 2, 2), is_open=True), 2)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x4x1x1 [1, 2, 3, 4]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says=r"height\[-1\]"),),
    )
)


@export("nn.functional")
def pixel_unshuffle(
    x: Operand, downscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Operand:
    """Gather each square of `downscale_factor ** 2` pixels into a run of that many channels."""
    return emit(pixel_unshuffle_op, x, downscale_factor, data_format, name=name)


@to_onnx(pixel_unshuffle_op)
def _(onnx: OnnxBuilder, op: Pir.pixel_unshuffle) -> Wire:
    def gathered(x: Wire) -> Wire:
        """ONNX keeps the channels of one pixel together, and Paddle the pixels of one channel."""
        by_pixel = onnx("SpaceToDepth", x, blocksize=op.downscale_factor)
        return shuffled_in_onnx(onnx, by_pixel, op.downscale_factor**2)

    return channels_first(onnx, op.x, op.data_format, gathered)

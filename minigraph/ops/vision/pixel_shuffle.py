"""pixel_shuffle."""

from minigraph.ir.common.history import Checkpoint, Departure, NewAttr, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import rearranging
from minigraph.ops.nn.onnx_windows import channels_first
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

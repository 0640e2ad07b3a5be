"""affine_channel: a frozen batch norm, as early detectors saved it."""

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.declaration import op
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import channelwise as k
from minigraph.tracing import Symbol


def _layout(data_layout: str) -> str:
    """For this op, Paddle takes an unnamed layout to have its channels last."""
    return "NHWC" if data_layout == "AnyLayout" else data_layout


@op("affine_channel", dtypes=FLOATS)
def affine_channel_op(
    x: Symbol, scale: Symbol, bias: Symbol, *, data_layout: str = "AnyLayout"
) -> Symbol:
    return k.affine(x, scale, bias, _layout(data_layout))


@affine_channel_op.grad("x", "scale", "bias")
def _(x: Symbol, scale: Symbol, out_grad: Symbol, data_layout: str) -> tuple[Symbol, ...]:
    return k.affine_grad(x, scale, out_grad, _layout(data_layout))


@to_onnx(affine_channel_op)
def _(onnx: OnnxBuilder, op: Pir.affine_channel) -> Wire:
    column = [-1] + [1] * (op.x.ndim - 2 if op.data_layout == "NCHW" else 0)
    scale, bias = (onnx("Reshape", vector, column) for vector in (op.scale, op.bias))
    return onnx("Add", onnx("Mul", op.x, scale), bias)


affine_channel_op.record(
    Fault(
        "`affine_channel` of an empty batch crashes",
        "legacy_op('affine_channel', X=float32(counting(0, 1)), Scale=float32([1]), "
        "Bias=float32([1]))",
        paddle2="crash",
        paddle3="crash",
        minigraph="float32 0x1 []",
        shows=(Symptom("crashes", lambda op: not op.X.size),),
    )
)

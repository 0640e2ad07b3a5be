"""The kernels' steps as ONNX nodes, since QuantizeLinear gives integers and rounds otherwise."""

from minigraph.core.dtypes import float32
from minigraph.ir.common.operand import Operand
from minigraph.ir.onnx_rules import OnnxBuilder, Wire
from minigraph.kernels.quantization.levels import NEGLIGIBLE, NUDGE, TO_EVEN, WHOLE_TENSOR

SINGLE = (float32,)
"""In float16 the steps between would land on other levels."""


def along(onnx: OnnxBuilder, scale: Wire, x: Operand, axis: int) -> Wire:
    shape = [] if axis == WHOLE_TENSOR else [-1] + [1] * (x.ndim - axis - 1)
    return onnx("Reshape", onnx.cast(scale, float32), shape)


def abs_max(onnx: OnnxBuilder, x: Operand, axis: int) -> Wire:
    others = [each for each in range(x.ndim) if each != axis]
    peaks = onnx("ReduceMax", onnx("Abs", x), others) if others else onnx("Abs", x)
    return onnx("Reshape", peaks, [-1])


def quantized(
    onnx: OnnxBuilder, x: Operand, scale: Wire, axis: int, top: int, round_type: int
) -> Wire:
    scale = along(onnx, scale, x, axis)
    is_negligible = onnx("LessOrEqual", scale, NEGLIGIBLE)
    divisor = onnx("Where", is_negligible, onnx("Add", scale, NUDGE), scale)
    gain = onnx("Mul", onnx("Reciprocal", divisor), top)
    if round_type == TO_EVEN:
        return onnx("Clip", onnx("Round", onnx("Mul", x, gain)), -top - 1, top)
    least = onnx("Neg", scale)
    exact = onnx("Mul", onnx("Where", onnx("Less", x, least), least, onnx("Min", x, scale)), gain)
    nearest = onnx("Round", exact)
    is_tie = onnx("Equal", onnx("Abs", onnx("Sub", exact, nearest)), 0.5)
    return onnx("Where", is_tie, onnx("Add", exact, onnx("Mul", onnx("Sign", exact), 0.5)), nearest)


def dequantized(onnx: OnnxBuilder, levels: Wire, scales: list[Wire], top: float) -> Wire:
    """The scales must broadcast already."""
    for scale in scales:
        levels = onnx("Mul", levels, scale)
    return onnx("Div", levels, onnx.constant(top, float32))

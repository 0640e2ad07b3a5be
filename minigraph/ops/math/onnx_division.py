"""Division in ONNX, which rounds integers towards 0, and can crash on them."""

from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.ops.math.binary import pir_divide, pir_floor_divide, pir_remainder


def _safe_divisor(onnx: OnnxBuilder, y: Operand) -> tuple[Wire, Wire]:
    """Where an integer is 0 or -1, which can kill the process, and the integer with 1 there."""
    is_unsafe = onnx("Or", onnx("Equal", y, 0), onnx("Equal", y, -1))
    return is_unsafe, onnx("Where", is_unsafe, 1, y)


def _has_the_other_sign(onnx: OnnxBuilder, rest: Wire, y: Wire) -> Wire:
    is_opposite = onnx("Xor", onnx("Less", rest, 0), onnx("Less", y, 0))
    return onnx("And", is_opposite, onnx("Not", onnx("Equal", rest, 0)))


@to_onnx(pir_divide, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.divide) -> Wire:
    if op.x.dtype.is_inexact:
        return onnx("Div", op.x, op.y)
    is_unsafe, y = _safe_divisor(onnx, op.y)
    return onnx("Where", is_unsafe, onnx("Mul", op.x, op.y), onnx("Div", op.x, y))


@to_onnx(pir_remainder, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.remainder) -> Wire:
    if not op.x.dtype.is_inexact:
        return onnx("Mod", op.x, _safe_divisor(onnx, op.y)[1])
    rest = onnx("Mod", op.x, op.y, fmod=1)
    return onnx("Where", _has_the_other_sign(onnx, rest, op.y), onnx("Add", rest, op.y), rest)


@to_onnx(pir_floor_divide, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.floor_divide) -> Wire:
    if op.x.dtype.is_inexact:
        y: Wire = op.y
        is_special, special = onnx("Equal", y, 0), onnx("Div", op.x, y)
        rest = onnx("Mod", op.x, y, fmod=1)
        truncated = onnx("Round", onnx("Div", onnx("Sub", op.x, rest), y))
    else:
        (is_special, y), special = _safe_divisor(onnx, op.y), onnx("Mul", op.x, op.y)
        truncated = onnx("Div", op.x, y)
        rest = onnx("Sub", op.x, onnx("Mul", truncated, y))
    excess = onnx.cast(_has_the_other_sign(onnx, rest, y), op.x.dtype)
    return onnx("Where", is_special, special, onnx("Sub", truncated, excess))

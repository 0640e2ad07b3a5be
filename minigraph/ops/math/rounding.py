"""floor, ceil, trunc, round and sign. Each is flat between its steps, so its gradient is 0."""

from typing import Annotated

from minigraph.core.errors import require_default
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark
from minigraph.ir.context import emit
from minigraph.ir.correspondence import correspond
from minigraph.ir.declaration import LegacyForm, RegularOp, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.kernels.creation import filling
from minigraph.kernels.math import rounding as k
from minigraph.ops.math.pointwise import BLOCKS_ANY_GRADIENT, IS_TEST
from minigraph.tracing import Symbol, UnaryKernel


def _flat(out_grad: Symbol) -> Symbol:
    return filling.full_like(out_grad, 0, out_grad.dtype)


def _step_function(name: str, forward: UnaryKernel) -> RegularOp[..., Symbol]:
    @op(name, legacy=LegacyForm(ignores=IS_TEST), dtypes=forward.dtypes)
    def steps(x: Symbol) -> Symbol:
        return forward(x)

    steps.grad("x")(_flat)
    steps.record(BLOCKS_ANY_GRADIENT)
    return steps


floor_op = _step_function("floor", k.floor)
ceil_op = _step_function("ceil", k.ceil)
sign_op = _step_function("sign", k.sign)


@op("trunc", dtypes=k.trunc.dtypes, input="X")
def trunc_op(input: Symbol) -> Symbol:
    return k.trunc(input)


trunc_op.grad("input")(_flat)


# Only Paddle 3's legacy op has `decimals`, so a .pdmodel gets arithmetic in its place.
@legacy_op("round", dtypes=k.round_to_even.dtypes, ignores=IS_TEST)
def legacy_round(X: Symbol, *, decimals: Annotated[int, Mark.UNSAVED] = 0) -> Symbol:
    return k.round_to_even(X, decimals)


@legacy_round.gradient_op("X")
def _(Out_GRAD: Symbol) -> Symbol:
    return _flat(Out_GRAD)


@pir_op("pd_op.round")
def pir_round(x: Symbol, *, decimals: int = 0) -> Symbol:
    return k.round_to_even(x, decimals)


pir_round.gradient_op("x")(_flat)
correspond(legacy_round, pir_round, x="X", decimals="decimals")
legacy_round.record(BLOCKS_ANY_GRADIENT)


@export("paddle", method=True)
def floor(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The largest whole number that is not above x."""
    require_default("out", out, None)
    return emit(floor_op, x, name=name)


@export("paddle", method=True)
def ceil(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The smallest whole number that is not below x."""
    require_default("out", out, None)
    return emit(ceil_op, x, name=name)


@export("paddle", method=True)
def sign(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """-1, 0, 1 or nan. For a complex x, the point of the unit circle in its direction."""
    require_default("out", out, None)
    return emit(sign_op, x, name=name)


@export("paddle", method=True)
def trunc(input: Operand, name: str | None = None) -> Operand:
    """`input` without its fraction."""
    return emit(trunc_op, input, name=name)


@export("paddle", method=True)
def round(x: Operand, decimals: int = 0, name: str | None = None, *, out: None = None) -> Operand:
    """To so many decimal places, with a tie going to the even digit. Integers never change."""
    require_default("out", out, None)
    return emit(pir_round, x, decimals, name=name)


same_in_onnx(sign_op, "Sign", ONNX_NUMBERS)


@to_onnx(floor_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.floor) -> Wire:
    return onnx("Floor" if op.x.dtype.is_inexact else "Identity", op.x)


@to_onnx(ceil_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.ceil) -> Wire:
    return onnx("Ceil" if op.x.dtype.is_inexact else "Identity", op.x)


@to_onnx(trunc_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.trunc) -> Wire:
    if not op.input.dtype.is_inexact:
        return onnx("Identity", op.input)
    return onnx("Where", onnx("Less", op.input, 0), onnx("Ceil", op.input), onnx("Floor", op.input))


@to_onnx(pir_round, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.round) -> Wire:
    if not op.x.dtype.is_inexact:
        return onnx("Identity", op.x)
    if not op.decimals:
        return onnx("Round", op.x)
    onnx.require(op.x.dtype.bits > 16, "a float16 is too coarse for the steps between")
    there, back = ("Mul", "Div") if op.decimals > 0 else ("Div", "Mul")
    unit = k.power_of_ten(op.decimals)
    return onnx(back, onnx("Round", onnx(there, op.x, unit)), unit)

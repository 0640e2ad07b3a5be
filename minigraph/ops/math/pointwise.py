"""abs, exp and sqrt, and how to define any op that is a function of each element alone."""

from typing import Any, Literal

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.kernels.math import pointwise as k
from minigraph.ops.math.cast import cast
from minigraph.ops.toolkit import (
    ONNX_NUMBERS,
    Operand,
    PirOp,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    same_in_onnx,
)
from minigraph.tracing import Kernel

IS_TEST = {"is_test": None}
"""Early releases put this attribute on every activation, as a hint for oneDNN."""


def define(
    name: str,
    forward: Kernel,
    gradient: Kernel,
    at: Literal["x", "out"],
    legacy_name: str | None = None,
    **fixed: float,
) -> PirOp:
    """Both ops and their rules. `gradient` reads the input or the result, as `at` says.

    `fixed` holds the attributes that only the legacy op has. Paddle 2.6 and 3 compute with these
    values whatever a file says, so no op of theirs could stand for another.
    """

    @legacy_op(legacy_name or name)
    def legacy(X: Symbol) -> Any:
        return forward(X)

    @pir_op(f"pd_op.{name}")
    def pir(x: Symbol) -> Any:
        return forward(x)

    if at == "x":

        @legacy.gradient_op("X")
        def _(X: Symbol, Out_GRAD: Symbol) -> Any:
            return gradient(X, Out_GRAD)

        @pir.gradient_op("x")
        def _(x: Symbol, out_grad: Symbol) -> Any:
            return gradient(x, out_grad)

    else:

        @legacy.gradient_op("X")
        def _(Out: Symbol, Out_GRAD: Symbol) -> Any:
            return gradient(Out, Out_GRAD)

        @pir.gradient_op("x")
        def _(out: Symbol, out_grad: Symbol) -> Any:
            return gradient(out, out_grad)

    correspond(legacy, pir, x="X")
    legacy.stored(fixed=fixed, ignored=IS_TEST)
    return pir


def as_float(x: Operand) -> Any:
    """`x`, or if it holds integers, those as float32 whatever the default dtype, as in Paddle."""
    return cast(x, dtypes.float32) if require_tensor(x).dtype in dtypes.INTEGERS else x


pir_abs = define("abs", k.magnitude, k.magnitude_grad, "x")
pir_exp = define("exp", k.exp, k.exp_grad, "out")
pir_sqrt = define("sqrt", k.sqrt, k.sqrt_grad, "out")


@api
def abs(x: Operand, name: str | None = None, *, out: None = None) -> Any:
    """|x|, which is real for a complex x. The gradient at 0 is 0."""
    require_default("out", out, None)
    return emit(pir_abs, x, name=name)


@api
def exp(x: Operand, name: str | None = None, *, out: None = None) -> Any:
    """e to the power of x. Integers give float32."""
    require_default("out", out, None)
    return emit(pir_exp, as_float(x), name=name)


@api
def sqrt(x: Operand, name: str | None = None, *, out: None = None) -> Any:
    """The square root, or nan for a negative real number. Integers give float32."""
    require_default("out", out, None)
    return emit(pir_sqrt, as_float(x), name=name)


same_in_onnx(pir_abs, "Abs", ONNX_NUMBERS)
same_in_onnx(pir_exp, "Exp")
same_in_onnx(pir_sqrt, "Sqrt")

"""Activation functions."""

import math
from typing import Any

from minigraph.core.dtypes import float16, float32, float64
from minigraph.core.errors import require_default
from minigraph.kernels.math import pointwise as k
from minigraph.kernels.math import unary
from minigraph.ops.math.pointwise import IS_TEST, as_float, define
from minigraph.ops.nn.softmax import pir_softmax
from minigraph.ops.toolkit import (
    BugfixWithBehaviorChanged,
    Build,
    Change,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    same_in_onnx,
    to_onnx,
)

pir_relu = define("relu", unary.relu, unary.relu_grad, "out")
pir_relu6 = define("relu6", k.relu6, k.relu6_grad, "out", threshold=6.0)
pir_sigmoid = define("sigmoid", k.sigmoid, k.sigmoid_grad, "out")
pir_tanh = define("tanh", k.tanh, k.tanh_grad, "out")
pir_silu = define("silu", k.silu, k.silu_grad, "x")
pir_swish = define("swish", k.silu, k.silu_grad, "x", beta=1.0)
pir_hardswish = define(
    "hardswish",
    k.hard_swish,
    k.hard_swish_grad,
    "x",
    "hard_swish",
    threshold=6.0,
    scale=6.0,
    offset=3.0,
)


@api
def relu(x: Operand, name: str | None = None) -> Any:
    """max(x, 0), whose gradient at 0 is 0."""
    return emit(pir_relu, x, name=name)


@api
def relu6(x: Operand, name: str | None = None) -> Any:
    """x confined to [0, 6]. The gradient at either end is 0."""
    return emit(pir_relu6, x, name=name)


@api
def sigmoid(x: Operand, name: str | None = None, *, out: None = None) -> Any:
    """1 / (1 + exp(-x)). Integers give float32."""
    require_default("out", out, None)
    return emit(pir_sigmoid, as_float(x), name=name)


@api
def tanh(x: Operand, name: str | None = None, *, out: None = None) -> Any:
    """The hyperbolic tangent. Integers give float32."""
    require_default("out", out, None)
    return emit(pir_tanh, as_float(x), name=name)


@api
def silu(x: Operand, inplace: bool = False, name: str | None = None) -> Any:
    """x * sigmoid(x)."""
    require_default("inplace", inplace, False)
    return emit(pir_silu, x, name=name)


@api
def swish(x: Operand, name: str | None = None) -> Any:
    """The same function as `silu`, as an op of another name."""
    return emit(pir_swish, x, name=name)


@api
def hardswish(x: Operand, name: str | None = None) -> Any:
    """x * relu6(x + 3) / 6. The gradient is 0 at -3, and 1 at 3."""
    return emit(pir_hardswish, x, name=name)


@legacy_op("leaky_relu")
def legacy_leaky_relu(X: Symbol, *, alpha: float = 0.02) -> Any:
    return unary.leaky_relu(X, alpha)


@legacy_leaky_relu.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, alpha: float = 0.02) -> Any:
    return unary.leaky_relu_grad(X, Out_GRAD, alpha)


@pir_op("pd_op.leaky_relu")
def pir_leaky_relu(x: Symbol, *, negative_slope: float = 0.02) -> Any:
    return unary.leaky_relu(x, negative_slope)


@pir_leaky_relu.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, *, negative_slope: float = 0.02) -> Any:
    return unary.leaky_relu_grad(x, out_grad, negative_slope)


correspond(legacy_leaky_relu, pir_leaky_relu, x="X", negative_slope="alpha")


def _as_a_maximum(build: Build, op: OpView) -> Any:
    return (
        build("elementwise_max", op.X, build("scale", op.X, scale=op.alpha))
        if op.alpha > 1
        else None
    )


legacy_leaky_relu.checkpoint("it was max(x, alpha * x)", BugfixWithBehaviorChanged(_as_a_maximum))
legacy_leaky_relu.stored(ignored=IS_TEST)
pir_leaky_relu.stored(
    wide="negative_slope@4",
    changes=[
        Change((3, 3), "the slope has a double's precision", lambda op: op.x.dtype is float64)
    ],
)


@api
def leaky_relu(x: Operand, negative_slope: float = 0.01, name: str | None = None) -> Any:
    """x from 0 up, and negative_slope * x below. The gradient at 0 is 1."""
    return emit(pir_leaky_relu, x, negative_slope, name=name)


@legacy_op("hard_sigmoid")
def legacy_hard_sigmoid(X: Symbol, *, slope: float = 0.2, offset: float = 0.5) -> Any:
    return k.hard_sigmoid(X, slope, offset)


@legacy_hard_sigmoid.gradient_op("X")
def _(Out: Symbol, Out_GRAD: Symbol, *, slope: float = 0.2) -> Any:
    return k.hard_sigmoid_grad(Out, Out_GRAD, slope)


@pir_op("pd_op.hardsigmoid")
def pir_hardsigmoid(x: Symbol, *, slope: float = 0.2, offset: float = 0.5) -> Any:
    return k.hard_sigmoid(x, slope, offset)


@pir_hardsigmoid.gradient_op("x")
def _(out: Symbol, out_grad: Symbol, *, slope: float = 0.2) -> Any:
    return k.hard_sigmoid_grad(out, out_grad, slope)


correspond(legacy_hard_sigmoid, pir_hardsigmoid, x="X", slope="slope", offset="offset")
legacy_hard_sigmoid.stored(ignored=IS_TEST)


@api
def hardsigmoid(
    x: Operand, slope: float = 0.1666667, offset: float = 0.5, name: str | None = None
) -> Any:
    """slope * x + offset, confined to [0, 1]. The gradient at either end is 0."""
    return emit(pir_hardsigmoid, x, slope, offset, name=name)


@legacy_op("gelu")
def legacy_gelu(X: Symbol, *, approximate: bool = False) -> Any:
    return (k.tanh_gelu if approximate else k.gelu)(X)


@legacy_gelu.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, approximate: bool = False) -> Any:
    return (k.tanh_gelu_grad if approximate else k.gelu_grad)(X, Out_GRAD)


@pir_op("pd_op.gelu")
def pir_gelu(x: Symbol, *, approximate: bool = False) -> Any:
    return (k.tanh_gelu if approximate else k.gelu)(x)


@pir_gelu.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, *, approximate: bool = False) -> Any:
    return (k.tanh_gelu_grad if approximate else k.gelu_grad)(x, out_grad)


correspond(legacy_gelu, pir_gelu, x="X", approximate="approximate")
legacy_gelu.stored(ignored=IS_TEST)


@api
def gelu(x: Operand, approximate: bool | str = False, name: str | None = None) -> Any:
    """x times the standard normal distribution function; with True or "tanh", its tanh form."""
    if isinstance(approximate, str):
        if approximate not in ("tanh", "none"):
            raise ValueError(f"approximate must be a bool, 'tanh' or 'none', not {approximate!r}")
        approximate = approximate == "tanh"
    return emit(pir_gelu, x, approximate, name=name)


_BY_NAME = {
    op.name.removeprefix("pd_op."): op
    for op in (
        *(pir_relu, pir_relu6, pir_leaky_relu, pir_sigmoid, pir_hardsigmoid, pir_tanh),
        *(pir_silu, pir_swish, pir_hardswish, pir_gelu, pir_softmax),
    )
} | {"hard_sigmoid": pir_hardsigmoid, "hard_swish": pir_hardswish}


def activate(x: Operand, activation: str | None) -> Any:
    """For the `act` argument of other functions, which names an op and takes its defaults."""
    if activation is not None and activation not in _BY_NAME:
        raise ValueError(f"the activation must be one of {list(_BY_NAME)}, but is {activation!r}")
    return x if activation is None else emit(_BY_NAME[activation], x)


same_in_onnx(pir_relu, "Relu")
same_in_onnx(pir_sigmoid, "Sigmoid")
same_in_onnx(pir_tanh, "Tanh")
same_in_onnx(pir_hardswish, "HardSwish", (float16, float32))  # its 1/6 is a float32
to_onnx(pir_relu6)(lambda onnx, op: onnx("Clip", op.x, 0, 6))
to_onnx(pir_leaky_relu)(lambda onnx, op: onnx("LeakyRelu", op.x, alpha=float(op.negative_slope)))
for _op in (pir_silu, pir_swish):
    to_onnx(_op)(lambda onnx, op: onnx("Mul", op.x, onnx("Sigmoid", op.x)))


@to_onnx(pir_hardsigmoid)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx("HardSigmoid", op.x, alpha=float(op.slope), beta=float(op.offset))


@to_onnx(pir_gelu)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    if op.approximate:
        cubic = onnx("Add", op.x, onnx("Mul", onnx("Pow", op.x, 3), 0.044715))
        curve = onnx("Tanh", onnx("Mul", cubic, math.sqrt(2 / math.pi)))
    else:
        curve = onnx("Erf", onnx("Div", op.x, math.sqrt(2)))
    return onnx("Mul", onnx("Mul", op.x, onnx("Add", curve, 1)), 0.5)

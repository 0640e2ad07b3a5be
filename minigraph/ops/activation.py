"""relu and leaky_relu."""

from typing import Any

from minigraph.core.dtypes import float64
from minigraph.kernels import unary
from minigraph.ops.toolkit import Change, Operand, Tensor, api, correspond, emit, legacy_op, pir_op


@legacy_op("relu")
def legacy_relu(X: Tensor) -> Any:
    return unary.relu(X)


@legacy_relu.gradient_op("X")
def _(Out: Tensor, Out_GRAD: Tensor) -> Any:
    return unary.relu_grad(Out, Out_GRAD)


@pir_op("pd_op.relu")
def pir_relu(x: Tensor) -> Any:
    return unary.relu(x)


@pir_relu.gradient_op("x")
def _(out: Tensor, out_grad: Tensor) -> Any:
    return unary.relu_grad(out, out_grad)


correspond(legacy_relu, pir_relu, x="X")


@api
def relu(x: Operand, name: str | None = None) -> Any:
    """max(x, 0), whose gradient at 0 is 0."""
    return emit(pir_relu, x, name=name)


@legacy_op("leaky_relu")
def legacy_leaky_relu(X: Tensor, *, alpha: float = 0.02) -> Any:
    return unary.leaky_relu(X, alpha)


@legacy_leaky_relu.gradient_op("X")
def _(X: Tensor, Out_GRAD: Tensor, *, alpha: float = 0.02) -> Any:
    return unary.leaky_relu_grad(X, Out_GRAD, alpha)


@pir_op("pd_op.leaky_relu")
def pir_leaky_relu(x: Tensor, *, negative_slope: float = 0.02) -> Any:
    return unary.leaky_relu(x, negative_slope)


@pir_leaky_relu.gradient_op("x")
def _(x: Tensor, out_grad: Tensor, *, negative_slope: float = 0.02) -> Any:
    return unary.leaky_relu_grad(x, out_grad, negative_slope)


correspond(legacy_leaky_relu, pir_leaky_relu, x="X", negative_slope="alpha")
legacy_leaky_relu.stored(version=1)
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


def activate(x: Operand, activation: str | None) -> Any:
    """For the `act` argument of other functions, which names an op and takes its defaults."""
    ops = {"relu": pir_relu, "leaky_relu": pir_leaky_relu}
    if activation is not None and activation not in ops:
        raise ValueError(f"the activation must be one of {list(ops)}, but is {activation!r}")
    return x if activation is None else emit(ops[activation], x)

"""expand, which broadcasts a tensor to a shape."""

from typing import Any

from minigraph.kernels.manipulation import rearranging
from minigraph.ops.math.cast import as_sizes
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    IntArray,
    Ints,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    Symbols,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_one_shape,
    to_onnx,
)


@legacy_op("expand_v2", api_order="X Shape|expand_shapes_tensor|shape")
def legacy_expand(
    X: Symbol, Shape: Symbol | None = None, expand_shapes_tensor: Symbols = (), *, shape: Ints = ()
) -> Any:
    return rearranging.expand(X, Shape or expand_shapes_tensor or shape)


@legacy_expand.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol) -> Any:
    return rearranging.expand_grad(X, Out_GRAD)


@pir_op("pd_op.expand")
def pir_expand(x: Symbol, shape: IntArray = ()) -> Any:
    return rearranging.expand(x, shape)


@pir_expand.gradient_op("x")
def _(x: Symbol, out_grad: Symbol) -> Any:
    return rearranging.expand_grad(x, out_grad)


correspond(legacy_expand, pir_expand, x="X", shape="Shape|expand_shapes_tensor|shape")


@api
def expand(x: Operand, shape: object, name: str | None = None) -> Any:
    """`x` broadcast to `shape`, in which -1 keeps a dimension."""
    require_one_shape(shape, name)
    return emit(pir_expand, x, as_sizes(shape), name=name)


@to_onnx(pir_expand, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx("Expand", op.x, onnx("Abs", onnx.ints(op.shape)))  # there a 1 keeps a size

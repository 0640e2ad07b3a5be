"""layer_norm."""

from numbers import Integral
from typing import Any

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.kernels.nn import normalization as k
from minigraph.ops.toolkit import (
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_onnx,
)
from minigraph.tracing import tensors_in


@legacy_op("layer_norm", "Y Mean Variance")
def legacy_layer_norm(
    X: Symbol,
    Scale: Symbol | None = None,
    Bias: Symbol | None = None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Any:
    return k.layer_norm(X, tensors_in(Scale), tensors_in(Bias), epsilon, begin_norm_axis)


@legacy_layer_norm.gradient_op("X", "Scale", "Bias")
def _(
    X: Symbol,
    Y_GRAD: Symbol,
    Scale: Symbol | None = None,
    Bias: Symbol | None = None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Any:
    affine = tensors_in(Scale), tensors_in(Bias)
    return k.layer_norm_grad(X, Y_GRAD, *affine, epsilon, begin_norm_axis)


@pir_op("pd_op.layer_norm", "out mean variance")
def pir_layer_norm(
    x: Symbol,
    scale: Symbol | None = None,
    bias: Symbol | None = None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Any:
    return k.layer_norm(x, tensors_in(scale), tensors_in(bias), epsilon, begin_norm_axis)


@pir_layer_norm.gradient_op("x", "scale", "bias")
def _(
    x: Symbol,
    out_grad: Symbol,
    scale: Symbol | None = None,
    bias: Symbol | None = None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Any:
    affine = tensors_in(scale), tensors_in(bias)
    return k.layer_norm_grad(x, out_grad, *affine, epsilon, begin_norm_axis)


correspond(
    legacy_layer_norm,
    pir_layer_norm,
    x="X",
    scale="Scale",
    bias="Bias",
    epsilon="epsilon",
    begin_norm_axis="begin_norm_axis",
)
legacy_layer_norm.stored(ignored={"is_test": None})


@api
def layer_norm(
    x: Operand,
    normalized_shape: object,
    weight: Operand | None = None,
    bias: Operand | None = None,
    epsilon: float = 1e-05,
    name: str | None = None,
) -> Any:
    """Standardise over the last dimensions, then apply `weight` and `bias`, which are flat."""
    sizes = [normalized_shape] if isinstance(normalized_shape, Integral) else normalized_shape
    trailing = kinds.accept("normalized_shape", kinds.ints, sizes)
    axis = require_tensor(x).ndim - len(trailing)
    if not trailing or not shapes.compatible(tuple(x.shape[axis:]), trailing):
        raise ValueError(f"the shape of x must end in {list(trailing)}, but is {list(x.shape)}")
    return emit(pir_layer_norm, x, weight, bias, epsilon, axis, name=name)[0]


@to_onnx(pir_layer_norm, (dtypes.float16, dtypes.float32))
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    axis = op.begin_norm_axis
    shape = op.x.shape[axis:]
    shape = onnx("Shape", op.x, start=axis) if OPEN in shape else shape
    scale, bias = (
        onnx("Expand", neutral, shape)
        if given is None
        else onnx("Reshape", onnx.cast(given, op.x.dtype), shape)
        for given, neutral in ((op.scale, 1), (op.bias, 0))
    )
    return onnx("LayerNormalization", op.x, scale, bias, axis=axis, epsilon=float(op.epsilon))

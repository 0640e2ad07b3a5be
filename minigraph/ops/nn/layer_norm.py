"""layer_norm."""

from collections.abc import Sequence
from numbers import Integral

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.history import Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import normalization as k
from minigraph.ops.arguments import require_tensor
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.tracing import Symbol, tensors_in


@op(
    "layer_norm",
    "out mean variance",
    dtypes=dtypes.FLOATS,
    legacy=LegacyForm(outputs="Y Mean Variance", ignores=IS_TEST),
)
def layer_norm_op(
    x: Symbol,
    scale: Symbol | None = None,
    bias: Symbol | None = None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> tuple[Symbol, ...]:
    return k.layer_norm(x, tensors_in(scale), tensors_in(bias), epsilon, begin_norm_axis)


@layer_norm_op.grad("x", "scale", "bias")
def _(
    x: Symbol,
    out_grad: Symbol,
    scale: Symbol | None,
    bias: Symbol | None,
    epsilon: float,
    begin_norm_axis: int,
) -> tuple[Symbol, ...]:
    affine = tensors_in(scale), tensors_in(bias)
    return k.layer_norm_grad(x, out_grad, *affine, epsilon, begin_norm_axis)


@export("nn.functional")
def layer_norm(
    x: Operand,
    normalized_shape: int | Sequence[int],
    weight: Operand | None = None,
    bias: Operand | None = None,
    epsilon: float = 1e-05,
    name: str | None = None,
) -> Operand:
    """Standardise over the last dimensions, then apply `weight` and `bias`, which are flat."""
    sizes = [normalized_shape] if isinstance(normalized_shape, Integral) else normalized_shape
    trailing = kinds.accept("normalized_shape", kinds.ints, sizes)
    axis = require_tensor(x).ndim - len(trailing)
    if not trailing or not shapes.compatible(tuple(x.shape[axis:]), trailing):
        raise ValueError(f"the shape of x must end in {list(trailing)}, but is {list(x.shape)}")
    return emit(layer_norm_op, x, weight, bias, epsilon, axis, name=name)[0]


@to_onnx(layer_norm_op, (dtypes.float16, dtypes.float32))
def _(onnx: OnnxBuilder, op: Pir.layer_norm) -> Wire:
    axis = op.begin_norm_axis
    sizes = op.x.shape[axis:]
    shape = onnx("Shape", op.x, start=axis) if OPEN in sizes else sizes
    scale, bias = (
        onnx("Expand", neutral, shape)
        if given is None
        else onnx("Reshape", onnx.cast(given, op.x.dtype), shape)
        for given, neutral in ((op.scale, 1), (op.bias, 0))
    )
    return onnx("LayerNormalization", op.x, scale, bias, axis=axis, epsilon=float(op.epsilon))


layer_norm_op.record(
    Departure(
        "`layer_norm` takes an epsilon outside [0, 0.001]",
        "F.layer_norm(float32([[0, 6]]), 2, epsilon=7.0)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x2 [-0.75, 0.75]",
        shows=(Symptom("refuses", lambda op: not 0 <= op.epsilon <= 0.001, says="'epsilon'"),),
    ),
    Fault(
        "The mean and the variance of an empty layer are unset",
        "legacy_op('layer_norm', 'Y Mean Variance', X=float32(counting(1, 0)))[1]",
        paddle2="float32 [nan]",
        paddle3="varies",
        minigraph="float32 [nan]",
        shows=(Symptom("differs", lambda op: not op.X.size, results="Mean Variance"),),
    ),
)

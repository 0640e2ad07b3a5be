"""label_smooth."""

from minigraph.core.dtypes import FLOATS, float32, float64
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import smoothing as k
from minigraph.tracing import Symbol, tensors_in


@op("label_smooth", dtypes=FLOATS, label="X")
def label_smooth_op(
    label: Symbol, prior_dist: Symbol | None = None, *, epsilon: float = 0.0
) -> Symbol:
    return k.smoothed(label, tensors_in(prior_dist), epsilon)


@label_smooth_op.grad("label")
def _(out_grad: Symbol, epsilon: float) -> Symbol:
    return k.smoothed_grad(out_grad, epsilon)


@export("nn.functional")
def label_smooth(
    label: Operand, prior_dist: Operand | None = None, epsilon: float = 0.1, name: str | None = None
) -> Operand:
    """(1 - epsilon) * label + epsilon * prior_dist, which is uniform by default.

    As in Paddle, the prior gets no gradient.
    """
    if not 0 <= epsilon <= 1:
        raise ValueError(f"epsilon must be between 0 and 1, but is {epsilon}")
    return emit(label_smooth_op, label, prior_dist, epsilon, name=name)


@to_onnx(label_smooth_op)
def _(onnx: OnnxBuilder, op: Pir.label_smooth) -> Wire:
    if op.prior_dist is None:
        spread = onnx(
            "Div", op.epsilon, onnx.cast(onnx("Shape", op.label, start=-1), op.label.dtype)
        )
    else:
        spread = onnx("Mul", onnx("Reshape", op.prior_dist, [-1]), op.epsilon)
    return onnx("Add", onnx("Mul", op.label, 1 - op.epsilon), spread)


label_smooth_op.record(
    Fault(
        "A float64 `label_smooth` works out its weights in float32",
        "F.label_smooth(float64([0, 0, 0]), epsilon=0.5)[0]",
        paddle2="float64 0.1666666716337204",
        paddle3="float64 0.1666666716337204",
        minigraph="float64 0.16666666666666666",
        shows=(Symptom("differs", lambda op: op.data_type is float64, within=float32),),
    )
)

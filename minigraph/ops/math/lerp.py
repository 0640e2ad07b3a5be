"""lerp."""

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import blending
from minigraph.ops.arguments import require_tensor
from minigraph.ops.creation.full import full
from minigraph.tracing import Symbol


@op("lerp", dtypes=FLOATS)
def lerp_op(x: Symbol, y: Symbol, weight: Symbol) -> Symbol:
    return blending.lerp(x, y, weight)


@lerp_op.grad("x", "y", "weight")
def _(x: Symbol, y: Symbol, weight: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return (
        blending.lerp_x_grad(x, weight, out_grad),
        blending.lerp_y_grad(y, weight, out_grad),
        blending.lerp_weight_grad(weight, x, y, out_grad),
    )


@export("paddle", method=True)
def lerp(x: Operand, y: Operand, weight: float | Operand, name: str | None = None) -> Operand:
    """`x + weight * (y - x)`. All three broadcast."""
    if isinstance(weight, float):
        weight = full([], weight, require_tensor(x).dtype)
    return emit(lerp_op, x, y, weight, name=name)


@to_onnx(lerp_op)
def _(onnx: OnnxBuilder, op: Pir.lerp) -> Wire:
    return onnx("Add", op.x, onnx("Mul", op.weight, onnx("Sub", op.y, op.x)))


lerp_op.record(
    Fault(
        "The weight of `lerp` gets no gradient",
        "grad(paddle.lerp(float32([1]), float32([5]), float32([0.25])))",
        paddle2="float32 [0.75]; float32 [0.25]; None",
        paddle3="float32 [0.75]; float32 [0.25]; None",
        minigraph="float32 [0.75]; float32 [0.25]; float32 [4]",
        shows=(Symptom("refuses", kind="gradient", says="fetch_list.*NoneType"),),
    )
)

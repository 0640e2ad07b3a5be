"""Products of one tensor and an activation of another, or of the two halves of one."""

from minigraph.core.dtypes import FLOATS
from minigraph.core.shapes import common
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir, PirBackward
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.manipulation import joining
from minigraph.kernels.math import elementwise, pointwise
from minigraph.ops.manipulation.concat import concat_op, pir_split_with_num, split
from minigraph.ops.math.binary import multiply, pir_multiply
from minigraph.ops.nn.activation import sigmoid, silu_op
from minigraph.tracing import Symbol


@export("nn.functional")
def glu(x: Operand, axis: int = -1, name: str | None = None) -> Operand:
    """The first half of `x` along `axis`, times the sigmoid of the second."""
    values, gates = split(x, 2, axis)
    return multiply(values, sigmoid(gates), name)


@pir_op("pd_op.swiglu")
def pir_swiglu(x: Symbol, y: Symbol | None = None) -> Symbol:
    gates, values = joining.split(x, (), 2, -1) if y is None else (x, y)
    same_dtype((gates, values), FLOATS)
    common([gates.shape, values.shape])  # raises, as they do not broadcast
    return elementwise.multiply(pointwise.silu(gates), values)


@pir_swiglu.gradient
def _(build: Build, op: PirBackward.swiglu) -> Gradients:
    gates, values = build(pir_split_with_num, op.x, -1, num=2) if op.y is None else (op.x, op.y)
    of_gates = build("pd_op.silu_grad", gates, build(pir_multiply, op.out_grad, values))
    of_values = build(pir_multiply, op.out_grad, build(silu_op, gates))
    if op.y is None:
        return {"x": build(concat_op, [of_gates, of_values], -1)}
    return {"x": of_gates, "y": of_values}


@to_legacy(pir_swiglu)
def _(build: Build, op: Pir.swiglu) -> Operand:
    gates, values = build("split", op.x, num=2, axis=-1) if op.y is None else (op.x, op.y)
    common([tuple(gates.shape), tuple(values.shape)])
    return build("elementwise_mul", build("silu", gates), values)


@export("nn.functional")
def swiglu(x: Operand, y: Operand | None = None, name: str | None = None) -> Operand:
    """silu(x) * y. Without `y`, the halves of `x` along its last axis take their places."""
    return emit(pir_swiglu, x, y, name=name)


@to_onnx(pir_swiglu)
def _(onnx: OnnxBuilder, op: Pir.swiglu) -> Wire:
    gates: Wire = op.x
    values: Wire | None = op.y
    if values is None:
        onnx.require(op.x.shape[-1] != OPEN, "ONNX would also split a size that is odd")
        gates, values = onnx("Split", op.x, axis=-1, num_outputs=2, outputs=2)
    return onnx("Mul", onnx("Mul", gates, onnx("Sigmoid", gates)), values)


silu_op.record(
    Changed(
        (3, 3),
        "`swiglu` is among the functions of `nn.functional`",
        "F.swiglu(float32([100, 2]))",
        before="AttributeError",
        after="float32 [200]",
    )
)

"""prelu: a leaky relu whose slopes are learned."""

from minigraph.core.dtypes import FLOATS
from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import layout
from minigraph.kernels.nn import rectifiers as k
from minigraph.ops.arguments import require_tensor
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.layouts import as_image_layout
from minigraph.tracing import Symbol


@op("prelu", dtypes=FLOATS, legacy=LegacyForm(ignores=IS_TEST))
def prelu_op(x: Symbol, alpha: Symbol, *, data_format: str = "NCHW", mode: str = "all") -> Symbol:
    if mode == "element" and not alpha.ndim == x.ndim > 0:
        raise ValueError(f"alpha needs the rank of {x.type}, from 1 up, but is {alpha.type}")
    # Without what makes no difference, so that a proof finds such spellings the same.
    slopes = layout.reshape(alpha, (-1,))
    return k.prelu(x, slopes, mode, data_format if mode == "channel" else "NCHW")


@prelu_op.grad("x", "alpha")
def _(
    x: Symbol, alpha: Symbol, out_grad: Symbol, data_format: str, mode: str
) -> tuple[Symbol, ...]:
    return k.prelu_grad(x, alpha, out_grad, mode, data_format)


@export("nn.functional")
def prelu(
    x: Operand, weight: Operand, data_format: str = "NCHW", name: str | None = None
) -> Operand:
    """x above 0, and weight * x from there down. There is one weight, or one for each channel."""
    if require_tensor(weight, "weight").ndim > 1:
        raise ValueError(f"weight must be 0-D or 1-D, but is {weight.type}")
    mode = "all" if tuple(weight.shape) in ((), (1,)) else "channel"
    return emit(prelu_op, x, weight, as_image_layout(data_format), mode, name=name)


@to_onnx(prelu_op)
def _(onnx: OnnxBuilder, op: Pir.prelu) -> Wire:
    shape = k.slopes_shape(tuple(op.x.shape), tuple(op.alpha.shape), op.mode, op.data_format)
    sizes = onnx("Shape", op.x, start=1) if shape.count(OPEN) > 1 else shape
    return onnx("PRelu", op.x, onnx("Reshape", op.alpha, sizes))

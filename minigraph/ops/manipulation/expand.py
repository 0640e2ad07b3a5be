"""expand, which broadcasts a tensor to a shape."""

from minigraph.ir.common.history import Changed, Symptom
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import rearranging
from minigraph.ops.arguments import IntsLike, require_one_shape
from minigraph.ops.manipulation.integers import LIST_BEFORE_TENSOR, OVERRIDDEN_IS_UNREAD
from minigraph.ops.math.cast import as_sizes
from minigraph.tracing import Symbol


@op("expand", legacy="expand_v2", shape="Shape|expand_shapes_tensor[]|shape")
def expand_op(x: Symbol, shape: IntArray = ()) -> Symbol:
    return rearranging.expand(x, shape)


@expand_op.grad("x")
def _(x: Symbol, out_grad: Symbol) -> Symbol:
    return rearranging.expand_grad(x, out_grad)


@export("paddle", method=True)
def expand(x: Operand, shape: IntsLike, name: str | None = None) -> Operand:
    """`x` broadcast to `shape`, in which -1 keeps a dimension."""
    require_one_shape(shape, name)
    return emit(expand_op, x, as_sizes(shape), name=name)


@to_onnx(expand_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.expand) -> Wire:
    return onnx("Expand", op.x, onnx("Abs", onnx.ints(op.shape)))  # there a 1 keeps a size


expand_op.record(
    Changed(
        (3, 0),
        "`expand` takes a size of 0",
        "paddle.expand(float32([1, 2, 3]), [0, 3])",
        before="AssertionError",
        after="float32 0x3 []",
    ),
    Changed(
        (3, 1),
        "The gradient of `expand` adds 16-bit floats in float32",
        "grad(paddle.expand(float16([1]), [4]), [4096, 1, -4096, 1])",
        before="float16 [1]",
        after="float16 [2]",
        shows=(Symptom("differs", lambda op: op.data_type.bits == 16, kind="gradient"),),
    ),
    LIST_BEFORE_TENSOR,
    OVERRIDDEN_IS_UNREAD,
)

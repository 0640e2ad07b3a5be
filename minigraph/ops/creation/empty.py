"""empty. Paddle leaves memory as it finds it; here it is zeroed, so that runs repeat."""

from typing import Annotated

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.history import Departure, Symptom
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import PLACE, Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.creation import filling
from minigraph.ops.arguments import DTypeLike, IntsLike, require_one_shape, require_tensor
from minigraph.ops.manipulation.shape import shape as shape_of
from minigraph.tracing import Symbol


@op(
    "empty",
    differentiable=False,
    api_order="shape dtype place",
    ignores=PLACE,
    shape="ShapeTensor|ShapeTensorList[]|shape",
)
def empty_op(shape: Annotated[IntArray, Wide()], *, dtype: DType = dtypes.float32) -> Symbol:
    return filling.full(shape, 0, dtype)


@export("paddle")
def empty(shape: IntsLike, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    """A tensor whose elements are yet to be set."""
    require_one_shape(shape, dtype)
    return emit(empty_op, shape, dtypes.or_default(dtype), name=name)


@export("paddle")
def empty_like(x: Operand, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    return empty(shape_of(require_tensor(x)), x.dtype if dtype is None else dtype, name)


@to_onnx(empty_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.empty) -> Wire:
    return onnx("Expand", onnx.scalar(0, op.dtype), onnx.ints(op.shape))


empty_op.record(
    Departure(
        "`empty` holds zeros",
        "paddle.empty([2])",
        paddle2="varies",
        paddle3="varies",
        minigraph="float32 [0, 0]",
        shows=(Symptom("differs", lambda op: any(x.size for x in op.arrays)),),
    )
)

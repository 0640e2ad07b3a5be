"""eye."""

from numbers import Integral
from typing import Annotated

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.history import Departure, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import PLACE, Mark, Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.creation import filling
from minigraph.ops.arguments import DTypeLike, require_real
from minigraph.tracing import Symbol

_Size = Annotated[Scalar, Mark.INTEGERS, Wide()]


@op(
    "eye",
    differentiable=False,
    api_order="num_rows num_columns dtype place",
    ignores=PLACE,
    num_columns=Spelled("num_columns", -1),
)
def eye_op(num_rows: _Size, num_columns: _Size, *, dtype: DType = dtypes.float32) -> Symbol:
    require_real(num_rows=num_rows, num_columns=num_columns)
    return filling.eye(num_rows, num_columns, dtype)


@export("paddle")
def eye(
    num_rows: int | Operand,
    num_columns: int | Operand | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """A matrix with ones on its diagonal and zeros elsewhere. By default it is square."""
    sizes = {"num_rows": num_rows, "num_columns": num_rows if num_columns is None else num_columns}
    for what, size in sizes.items():
        if not isinstance(size, Operand) and not (isinstance(size, Integral) and size >= 0):
            raise TypeError(f"{what} must be an int from 0 up, or a tensor, but got {size!r}")
    return emit(eye_op, **sizes, dtype=dtypes.or_default(dtype), name=name)


@to_onnx(eye_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.eye) -> Wire:
    onnx.require(op.dtype in ONNX_DTYPES, f"its result is {op.dtype}")
    rows, columns = (onnx.scalar(size, dtypes.int64) for size in (op.num_rows, op.num_columns))
    columns = onnx("Where", onnx("Equal", columns, [-1]), rows, columns)
    sizes = onnx("Concat", onnx("Unsqueeze", rows, [0]), columns, axis=0)
    return onnx.cast(onnx("EyeLike", onnx("ConstantOfShape", sizes)), op.dtype)


eye_op.record(
    Departure(
        "The legacy `eye` takes floats for its sizes, as PIR's does",
        "legacy_op('eye', num_rows=1.0)",
        paddle2="TypeError",
        paddle3="TypeError",
        minigraph="float32 1x1 [1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: float in (type(op.num_rows), type(op.num_columns)),
                says="_set_int64_attr",
            ),
        ),
    )
)

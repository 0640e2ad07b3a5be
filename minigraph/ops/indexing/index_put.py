"""index_put, to which an assignment through tensors of indices or masks comes."""

from collections.abc import Sequence

import numpy as np

from minigraph.core import dtypes
from minigraph.ir.common.history import CaseView, Fault, Symptom
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.indexing import subscripts
from minigraph.ops.indexing.onnx_scatter import columns_of, scatter_rows
from minigraph.tracing import Symbol


@op("index_put", legacy=LegacyForm(outputs="out"), x="x", indices="indices", value="value")
def index_put_op(x: Symbol, indices: Symbols, value: Symbol, *, accumulate: bool = False) -> Symbol:
    return subscripts.index_put(x, indices, value, accumulate)


@index_put_op.grad("x", "value")
def _(indices: Symbols, value: Symbol, out_grad: Symbol, accumulate: bool) -> tuple[Symbol, ...]:
    return subscripts.index_put_grad(out_grad, indices, value, accumulate)


@export("paddle", method=True)
def index_put(
    x: Operand,
    indices: Sequence[Operand],
    value: Operand,
    accumulate: bool = False,
    name: str | None = None,
) -> Operand:
    """`x`, with `value` assigned or added to `x[indices]`. Of a place's values, the last stays."""
    return emit(index_put_op, x, indices, value, accumulate, name=name)


@to_onnx(index_put_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.index_put) -> Wire:
    columns = list[Wire](op.indices)
    if masks := [index for index in op.indices if index.dtype is dtypes.bool_]:
        onnx.require(len(columns) == 1, "its other indices need not suit a mask of nothing")
        columns = columns_of(onnx, onnx("NonZero", masks[0]), masks[0].ndim, 0)
    reduce = "add" if op.accumulate else "assign"
    return scatter_rows(onnx, op.x.dtype, op.x, columns, op.value, reduce)


def _overwrites_a_value(op: CaseView) -> bool:
    visits = np.zeros(op.x.shape, int)
    np.add.at(visits, tuple(op.indices), 1)
    return not op.accumulate and bool((visits > 1).any())


index_put_op.record(
    Fault(
        "`index_put` gives a gradient to a value that a later one overwrites",
        "grad(paddle.index_put(float32([1, 2]), [int64([1, 1])], float32([5, 6])))",
        paddle2="float32 [1, 0]; float32 [2, 2]",
        paddle3="float32 [1, 0]; float32 [2, 2]",
        minigraph="float32 [1, 0]; float32 [0, 2]",
        shows=(Symptom("differs", _overwrites_a_value, kind="gradient", results="value"),),
    ),
    Fault(
        "A 1-D value that is assigned through `[:, indices]` lies along the wrong axis",
        "paddle.static.setitem(float32(counting(2, 2)), (slice(None), int64([0, 1])), "
        "float32([8, 9]))",
        paddle2="float32 2x2 [8, 8, 9, 9]",
        paddle3="float32 2x2 [8, 8, 9, 9]",
        minigraph="float32 2x2 [8, 9, 8, 9]",
    ),
)

"""unique. The legacy op may leave its results unsorted, and PIR's never does."""

from itertools import compress

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_FLOATS, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.math.distinct import distinct
from minigraph.ops.arguments import DTypeLike
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.tracing import Ints, Symbol


@legacy_op(
    "unique",
    "Out Indices Index Counts",
    differentiable=False,
    dtypes=distinct.dtypes,
    legacy_only="is_sorted",
)
def legacy_unique(
    X: Symbol,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Ints = (),
    dtype: DType = dtypes.int64,
    is_sorted: bool = False,
) -> tuple[Symbol, ...]:
    """Every output is there to be read, whether or not it is asked for."""
    return distinct(X, axis, dtype, is_sorted)


@pir_op("pd_op.unique", "out indices inverse counts", differentiable=False)
def pir_unique(
    x: Symbol,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Ints = (),
    dtype: DType = dtypes.int64,
    is_sorted: bool = False,
) -> tuple[Symbol, ...]:
    return distinct(x, axis, dtype, True)


def _in_order_of_occurrence(build: Build, op: Legacy.unique) -> tuple[Operand, ...]:
    ascending = build(pir_unique, op.X, True, True, True, op.axis, op.dtype, True)
    values, firsts, inverse, counts = ascending
    firsts, order = build("pd_op.argsort", firsts)
    places = build("pd_op.cast", build("pd_op.argsort", order)[1], op.dtype)
    return (
        build("pd_op.gather", values, order, op.axis[0] if op.axis else 0),
        firsts,
        build("pd_op.gather", places, inverse, 0),
        build("pd_op.gather", counts, order, 0),
    )


@to_pir(legacy_unique, pir_unique)
def _(build: Build, op: Legacy.unique) -> tuple[Operand, ...]:
    if not op.is_sorted:
        return _in_order_of_occurrence(build, op)
    asked = op.return_index, op.return_inverse, op.return_counts
    return build(pir_unique, op.X, *asked, op.axis, op.dtype, True)


@to_legacy(pir_unique)
def _(build: Build, op: Pir.unique) -> tuple[Operand, ...]:
    asked = op.return_index, op.return_inverse, op.return_counts
    return build(legacy_unique, op.x, *asked, op.axis, op.dtype, True)


@export("paddle", method=True)
def unique(
    x: Operand,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: DTypeLike = "int64",
    sorted: bool = True,
    name: str | None = None,
) -> Operand | tuple[Operand, ...]:
    """The distinct elements of `x`, or its distinct slices along `axis`, always in order.

    As asked, also where each first occurs, which each one of `x` is, and how often each occurs.
    """
    asked = return_index, return_inverse, return_counts
    axes = () if axis is None else [axis]
    values, *others = emit(pir_unique, x, *asked, axes, dtype, True, name=name)
    return (values, *compress(others, asked)) if any(asked) else values


@to_onnx(pir_unique, (dtypes.int64, *ONNX_FLOATS), ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.unique) -> tuple[Wire, ...]:
    along = {"axis": op.axis[0]} if op.axis else {}
    values, *indices = onnx("Unique", op.x, outputs=4, **along)
    return values, *(onnx.cast(each, op.dtype) for each in indices)


def _has_a_negative_axis(op: CaseView | Legacy.unique | Pir.unique) -> bool:
    return any(axis < -1 for axis in op.axis)


_ALWAYS_SORTS = Fault(
    "Paddle 3 sorts in spite of `is_sorted`, and then leaves `Index` unset",
    "legacy_op('unique', 'Out Index', X=int64([3, 1, 3]), dtype=2)",
    paddle2="int64 [3, 1]; int32 [0, 1, 0]",
    paddle3="int64 [1, 3]; None",
    minigraph="int64 [3, 1]; int32 [0, 1, 0]",
    shows=(Symptom("differs refuses", lambda op: not op.is_sorted, routes="pir_translated"),),
)
_NEGATIVE_AXIS = Fault(
    "`unique` crashes along a negative axis other than -1",
    "paddle.unique(int64([[3, 1], [3, 1]]), axis=-2)",
    paddle2="varies",
    paddle3="crash",
    minigraph="int64 1x2 [3, 1]",
    shows=(Symptom("differs refuses crashes hangs", _has_a_negative_axis),),
)
legacy_unique.record(
    _ALWAYS_SORTS,
    _NEGATIVE_AXIS,
    Departure(
        "The `unique` op takes any rank without `is_sorted` too",
        "legacy_op('unique', 'Out Index', X=int64([[3, 1]]), dtype=2)[0]",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="int64 [3, 1]",
        shows=(Symptom("refuses", lambda op: not op.is_sorted, says="should be 0-D or 1-D"),),
    ),
    Departure(
        "The `unique` op gives the outputs that are not asked for too",
        "legacy_op('unique', 'Out Indices Index Counts', X=int64([3, 3]), is_sorted=True)[2]",
        paddle2="None",
        paddle3="None",
        minigraph="int64 [0, 0]",
        shows=(
            Symptom("differs", lambda op: not op.return_index, results="Indices"),
            Symptom("differs", lambda op: op.is_sorted and not op.return_inverse, results="Index"),
            Symptom("differs", lambda op: not op.return_counts, results="Counts"),
            Symptom("refuses", lambda op: not (op.return_index and op.return_counts), says="NULL"),
        ),
    ),
    Fault(
        "PIR declares the results of `unique` as float32, so that a further op may fail on them",
        "paddle.unique(int64([3, 3])) * 2",
        paddle2="int64 [6]",
        paddle3="ValueError",
        minigraph="int64 [6]",
        shows=(Symptom("refuses", lambda op: not op.is_sorted, routes="pir", says="type of data"),),
    ),
    Fault(
        "`unique` miscounts where there is a nan",
        "paddle.unique(float32([nan, 1, nan]), return_counts=True)",
        paddle2="float32 [nan]; int64 [0]",
        paddle3="float32 [1, nan, nan]; int64 [1, 0, 0]",
        minigraph="float32 [1, nan, nan]; int64 [1, 1, 1]",
        shows=(Symptom("differs", lambda op: np.isnan(op.X).any()),),
    ),
)


@legacy_unique.written_as(_ALWAYS_SORTS, since=(3, 0))
def _(build: Build, op: Legacy.unique) -> tuple[Operand, ...] | None:
    return None if op.is_sorted else _in_order_of_occurrence(in_pir_terms(build), op)


@legacy_unique.written_as(_NEGATIVE_AXIS)
def _(build: Build, op: Legacy.unique) -> tuple[Operand, ...] | None:
    if not _has_a_negative_axis(op):
        return None
    return build(legacy_unique, **vars(op) | {"axis": [op.axis[0] + op.X.ndim]})


@pir_unique.written_as(_NEGATIVE_AXIS)
def _(build: Build, op: Pir.unique) -> tuple[Operand, ...] | None:
    if not _has_a_negative_axis(op):
        return None
    return build(pir_unique, **vars(op) | {"axis": [op.axis[0] + op.x.ndim]})

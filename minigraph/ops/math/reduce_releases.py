"""Reductions that Paddle saves and minigraph does not build, as the ops that they amount to."""

from functools import partial

from minigraph.core import dtypes
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import Departure, Fault
from minigraph.ir.common.kinds import IntsOrTensors
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.pir import PirOp
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.extremes import pir_max, pir_min
from minigraph.ops.math.reduce import legacy_reduce_mean, pir_mean, pir_sum, prod_op
from minigraph.ops.math.reducing import AXES

_COLUMN_OF_AXES = Departure(
    "A tensor of axes is 0-D or 1-D, except in a file, where Paddle stacks a list into a column",
    "paddle.sum(float32([[1, 2]]), int64([[0], [1]]))",
    paddle2="ValueError",
    paddle3="float32 3",
    minigraph="ValueError",
)


def _over_a_row_of_axes(definition: PirOp, build: Build, op: OpView) -> object:
    if not isinstance(op.axis, Operand) or op.axis.ndim < 2:
        return None
    return build(definition, **vars(op) | {"axis": build("pd_op.reshape", op.axis, [-1])})


for _op in (pir_sum, pir_mean, prod_op, pir_max, pir_min):
    _op.recorded.append(_COLUMN_OF_AXES)
    _op.read_as(_COLUMN_OF_AXES)(partial(_over_a_row_of_axes, _op))

_TRUNCATED = Fault(
    "The `mean` of integers or bools is truncated",
    "paddle.mean(int32([1, 2]))",
    paddle2="TypeError",
    paddle3="int32 1",
    minigraph="TypeError",
)
_THROUGH_FLOATS = (3, 1)
"""The release from which it is computed in float32."""
legacy_reduce_mean.record(_TRUNCATED)


def _truncated_mean(
    build: Build, x: Operand, axis: IntsOrTensors, keepdim: bool, is_exact: bool
) -> Operand | None:
    if x.dtype not in (dtypes.bool_, *dtypes.INDICES):
        return None
    if is_exact and x.dtype is not dtypes.bool_:
        ones = build("pd_op.full_like", x, 1)
        total, count = (build(pir_sum, each, axis, x.dtype, keepdim) for each in (x, ones))
        return build("pd_op.divide", total, count)
    mean = build(pir_mean, build("pd_op.cast", x, dtypes.float32), axis, keepdim)
    return build("pd_op.cast", mean, x.dtype)


def _in_legacy(is_exact: bool, build: Build, op: Legacy.reduce_mean) -> Operand | None:
    return _truncated_mean(in_pir_terms(build), op.X, AXES.read(op), op.keep_dim, is_exact)


def _in_pir(is_exact: bool, build: Build, op: Pir.mean) -> Operand | None:
    return _truncated_mean(build, op.x, op.axis, op.keepdim, is_exact)


for _mean, _rule in ((legacy_reduce_mean, _in_legacy), (pir_mean, _in_pir)):
    _mean.read_as(_TRUNCATED, until=_THROUGH_FLOATS)(partial(_rule, True))
    _mean.read_as(_TRUNCATED, since=_THROUGH_FLOATS)(partial(_rule, False))

"""Equality of floats, and a nan in `maximum` or `minimum`, in the files of each release."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from minigraph.core.dtypes import float32, float64
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ir.legacy import LegacyOp
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.binary import pir_equal, pir_maximum, pir_minimum, pir_not_equal
from minigraph.ops.math.binary_history import EQUAL_WITHIN_1E_8, EQUAL_WITHIN_1E_15, PASSES_ANY_NAN
from minigraph.ops.provenance import may_be_fractional, may_be_nan, number_in

Pair = tuple[Operand, Operand]


def _operands(op: OpView) -> Pair:
    return (op.x, op.y) if hasattr(op, "x") else (op.X, op.Y)


def _aligned(build: Build, op: OpView) -> Pair:
    """The operands of either IR's op, padded so that their last axes line up."""
    x, y = _operands(op)
    axis, rank = getattr(op, "axis", -1), max(x.ndim, y.ndim)

    def padded(v: Operand) -> Operand:
        if axis == -1 or not 0 < v.ndim < rank - axis:
            return v
        return build("pd_op.unsqueeze", v, range(v.ndim, rank - axis))

    return padded(x), padded(y)


def _may_be_near(op: OpView, tolerance: float) -> bool:
    """Whether two elements can be within the tolerance without being equal."""
    x, y = pair = _operands(op)
    if x.dtype not in (float32, float64) or not any(map(may_be_fractional, pair)):
        return False
    constants = (abs(n) for n in (number_in(x), number_in(y)) if n is not None)
    return not any(n * np.finfo(x.dtype.numpy).epsneg >= tolerance for n in constants)


def _equality(
    is_negated: bool, read: float | None, tolerance: float, build: Build, op: OpView
) -> Operand | None:
    """By order, which no release rounds. With `read`, what lies that near is equal too."""
    if not _may_be_near(op, tolerance):
        return None
    build = in_pir_terms(build)
    x, y = _aligned(build, op)
    sides = build("pd_op.less_equal", x, y), build("pd_op.greater_equal", x, y)
    is_equal = build("pd_op.logical_and", *sides)
    if read:
        limit = x.dtype.numpy.type(read)
        below = float(limit if float(limit) < read else np.nextafter(limit, 0 * limit))
        distance = build("pd_op.abs", build("pd_op.subtract", x, y))
        is_near = build("pd_op.less_equal", distance, build("pd_op.full", (), below, x.dtype))
        is_equal = build("pd_op.logical_or", is_equal, is_near)
    return build("pd_op.logical_not", is_equal) if is_negated else is_equal


def _where_a_number(build: Build, x: Operand, then: Operand, otherwise: Operand) -> Operand:
    return build("pd_op.where", build("pd_op.greater_equal", x, x), then, otherwise)


def _losing_a_nan(name: str, loser: float, build: Build, op: OpView) -> Operand | None:
    """The first operand's is lost, and the one of higher rank comes first."""
    is_swapped = _operands(op)[0].ndim < _operands(op)[1].ndim
    if not may_be_nan(_operands(op)[is_swapped]):
        return None
    build = in_pir_terms(build)
    pair = list(_aligned(build, op))
    first = pair[is_swapped]
    pair[is_swapped] = _where_a_number(build, first, first, build("pd_op.full_like", first, loser))
    return build(name, *pair)


def _passing_a_nan(name: str, build: Build, op: OpView) -> Operand | None:
    is_swapped = _operands(op)[0].ndim < _operands(op)[1].ndim
    if not may_be_nan(_operands(op)[is_swapped]):
        return None
    build = in_pir_terms(build)
    pair = _aligned(build, op)
    first = pair[is_swapped]
    one_or_nan = _where_a_number(build, first, build("pd_op.full_like", first, 1), first)
    return build("pd_op.multiply", build(name, *pair), one_or_nan)


def _forms(op: Definition) -> list[Definition]:
    return [op, *(form for form in op.counterparts if isinstance(form, LegacyOp))]


for _op in (pir_equal, pir_not_equal):
    _rule: Callable[..., Operand | None] = partial(_equality, _op is pir_not_equal)
    for _form in _forms(_op):
        _form.read_as(EQUAL_WITHIN_1E_8)(partial(_rule, 1e-8, 1e-8))
        _form.written_as(EQUAL_WITHIN_1E_8)(partial(_rule, None, 1e-8))
        _form.read_as(EQUAL_WITHIN_1E_15, since=(3, 1))(partial(_rule, 1e-15, 1e-15))
        _form.written_as(EQUAL_WITHIN_1E_15, since=(3, 1))(partial(_rule, None, 1e-15))

for _op, _loser in ((pir_maximum, -math.inf), (pir_minimum, math.inf)):
    for _form in _forms(_op):
        _form.read_as(PASSES_ANY_NAN)(partial(_losing_a_nan, _op.name, _loser))
        _form.written_as(PASSES_ANY_NAN)(partial(_passing_a_nan, _op.name))

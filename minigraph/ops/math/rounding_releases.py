"""How each release of Paddle rounds, and the rules that keep a file's answer in another."""

from collections.abc import Callable
from functools import partial

import numpy as np

from minigraph.core.dtypes import FLOATS, INTEGERS, float32, int64
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import CaseView, Changed, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy
from minigraph.kernels.math.rounding import power_of_ten
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.pointwise import FLOATS_OF_INTEGERS
from minigraph.ops.math.rounding import ceil_op, floor_op, legacy_round, pir_round, trunc_op

Rounding = Callable[[Build, Operand], Operand]


def _has_a_tie(op: CaseView) -> bool:
    if op.data_type not in FLOATS:
        return False
    unit = op.X.dtype.type(power_of_ten(op.decimals))
    with np.errstate(all="ignore"):
        return bool(np.any((op.X * unit if op.decimals > 0 else op.X / unit) % 1 == 0.5))


_TIES_TO_EVEN = Changed(
    (3, 1),
    "`round` takes a tie to the even neighbour, and not away from 0",
    "paddle.round(float32([0.5, 1.5, -2.5]))",
    before="float32 [1, 2, -3]",
    after="float32 [0, 2, -2]",
    shows=(Symptom("differs", _has_a_tie, kind="forward"),),
)
_ROUNDS_INTEGERS = Changed(
    (3, 1),
    "`round` takes integers and complex numbers",
    "paddle.round(int32([7]))",
    before="TypeError",
    after="int32 [7]",
)
_KEEP_INTEGERS = Changed(
    (3, 2),
    "`floor` and `ceil` leave integers as they are",
    "paddle.floor(int32([7]))",
    before="float32 [7]",
    after="int32 [7]",
    before_in=(3, 0),
    shows=(Symptom("differs", lambda op: op.data_type in INTEGERS, routes="pir", says="float32"),),
)
legacy_round.record(
    Changed(
        (3, 0),
        "`round` takes `decimals`",
        "paddle.round(float32([14]), -1)",
        before="TypeError",
        after="float32 [10]",
        shows=(Symptom("differs", lambda op: op.decimals, kind="forward"),),
    ),
    _TIES_TO_EVEN,
    _ROUNDS_INTEGERS,
)
trunc_op.record(
    Fault(
        "`trunc` passes an int64 through a float",
        "paddle.trunc(int64([2**53 + 1]))",
        paddle2="int64 [9007199254740992]",
        paddle3="int64 [9007199254740992]",
        minigraph="int64 [9007199254740993]",
        shows=(Symptom("differs", lambda op: op.data_type is int64 and (abs(op.X) > 2**53).any()),),
    )
)


def _operand(op: OpView) -> Operand:
    x: Operand = op.x if hasattr(op, "x") else op.X
    return x


def _unless_a_tie(build: Build, x: Operand, at_a_tie: Operand) -> Operand:
    """Only the ties depend on the release, and on whether its predictor rounds by oneDNN."""
    nearest = build(pir_round, x)
    distance = build("pd_op.abs", build("pd_op.subtract", x, nearest))
    is_tie = build("pd_op.greater_equal", distance, build("pd_op.full", (), 0.5, x.dtype))
    return build("pd_op.where", is_tie, at_a_tie, nearest)


def away_from_zero(build: Build, x: Operand) -> Operand:
    half = build("pd_op.scale", build("pd_op.sign", x), 0.5)
    return _unless_a_tie(build, x, build("pd_op.add", x, half))


def to_even(build: Build, x: Operand) -> Operand:
    """Half of a tie is no tie."""
    pairs = build(pir_round, build("pd_op.scale", x, 0.5))
    return _unless_a_tie(build, x, build("pd_op.scale", pairs, 2))


def _in_steps(rounding: Rounding, build: Build, op: OpView) -> Operand | None:
    """The kernel's steps as ops, with this way to a whole number."""
    x, build = _operand(op), in_pir_terms(build)
    if x.dtype not in FLOATS:
        return None
    if not op.decimals:
        return rounding(build, x)
    wide = build("pd_op.cast", x, float32) if x.dtype.bits == 16 else x
    unit = build("pd_op.full", (), power_of_ten(op.decimals), wide.dtype)
    there, back = ("pd_op.multiply", "pd_op.divide")[:: 1 if op.decimals > 0 else -1]
    result = build(back, rounding(build, build(there, wide, unit)), unit)
    return result if wide is x else build("pd_op.cast", result, x.dtype)


def _copied_if_whole(build: Build, op: OpView) -> Operand | None:
    x = _operand(op)
    return in_pir_terms(build)("pd_op.assign", x) if x.dtype in INTEGERS else None


for _form in (legacy_round, pir_round):
    _form.read_as(_TIES_TO_EVEN)(partial(_in_steps, away_from_zero))
    _form.written_as(_TIES_TO_EVEN)(partial(_in_steps, to_even))
    _form.written_as(_ROUNDS_INTEGERS)(_copied_if_whole)

for _op in (floor_op, ceil_op):
    _op.record(FLOATS_OF_INTEGERS, _KEEP_INTEGERS)
    _op.written_as(_KEEP_INTEGERS)(_copied_if_whole)
    _op.legacy.written_as(_KEEP_INTEGERS)(_copied_if_whole)


@legacy_round.saved_as
def _(build: Build, op: Legacy.round) -> Operand | None:
    if not op.decimals:
        return None
    if op.X.dtype not in FLOATS:
        raise NotImplementedError(f"this format cannot hold decimals for a {op.X.dtype} tensor")
    return _in_steps(lambda build, x: build(pir_round, x), build, op)

"""What arithmetic meant in the files of early releases.

Paddle 1.8.5 gave each `before`. The release of each change is read off Paddle's commits.
"""

from functools import partial
from math import prod

from minigraph.core import dtypes
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy
from minigraph.ir.legacy import LegacyOp
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math import binary
from minigraph.ops.math.reduce import legacy_reduce_sum
from minigraph.ops.provenance import may_be_negative

_ARITHMETIC = {
    pir.name.removeprefix("pd_op."): LegacyOp.named(pir.counterparts[0].name)
    for pir in (
        *(binary.pir_add, binary.pir_subtract, binary.pir_multiply, binary.pir_divide),
        *(binary.pir_floor_divide, binary.pir_remainder, binary.pir_elementwise_pow),
        *(binary.pir_maximum, binary.pir_minimum),
    )
}
_floordiv, _mod, _pow = (_ARITHMETIC[n] for n in ("floor_divide", "remainder", "elementwise_pow"))

_TRAILING_ONES = Changed(
    (3, 0),
    "With `axis`, an operand may no longer end in sizes of 1 that lie past the other's last",
    "legacy_op('elementwise_add', X=float32(counting(1, 3, 2)), Y=float32([[1], [2]]), axis=2)",
    before="float32 1x3x2 [2, 4, 4, 6, 6, 8]",
    after="ValueError",
)
_IN_ORDER = Changed(
    (2, 0),
    "`floor_divide` and `remainder` no longer swap their operands if the first has fewer axes",
    "paddle.remainder(int64([7]), int64([[4]]))",
    before="int64 1x1 [4]",
    after="int64 1x1 [3]",
    before_in=(1, 8),
)
_POWER_IN_ORDER = Changed(
    (2, 5),
    "`elementwise_pow` no longer swaps its operands if the first has fewer axes",
    "float32([2]) ** float32([[3]])",
    before="float32 1x1 [9]",
    after="float32 1x1 [8]",
    before_in=(1, 8),
)
_ROUNDS_DOWN = Changed(
    (2, 6),
    "`floor_divide` rounds down, and not towards 0",
    "paddle.floor_divide(int64([-7]), int64([2]))",
    before="int64 [-3]",
    after="int64 [-4]",
    before_in=(1, 8),
)
_SIGN_OF_THE_DIVISOR = Changed(
    (2, 0),
    "An integer `remainder` has the sign of the divisor, and not of the dividend",
    "paddle.remainder(int64([-7]), int64([2]))",
    before="int64 [-1]",
    after="int64 [1]",
    before_in=(1, 8),
)
_WIDE_SUM = Changed(
    (2, 3),
    "The sum of int32 is an int64",
    "legacy_op('reduce_sum', X=int32([[1, 2]]), dim=[1])",
    before="int32 [3]",
    after="int64 [3]",
    before_in=(1, 8),
)


def _without_trailing_ones(
    definition: LegacyOp, build: Build, op: Legacy.elementwise_add
) -> Operand | None:
    room = op.X.ndim - op.axis
    if op.axis <= 0 or not 0 < room < op.Y.ndim <= op.X.ndim or set(op.Y.shape[room:]) != {1}:
        return None
    trimmed = in_pir_terms(build)("pd_op.squeeze", op.Y, range(room, op.Y.ndim))
    result: Operand = build(definition, op.X, trimmed, axis=op.axis)
    return result


def _in_the_shifted_shape(
    definition: LegacyOp, build: Build, op: Legacy.elementwise_add
) -> Operand | None:
    """Between equal ranks, these releases shifted X by `axis` to infer the shape, though not Y."""
    if op.X.ndim != op.Y.ndim or (result := _without_trailing_ones(definition, build, op)) is None:
        return None
    shape = list(map(max, (1,) * op.axis + op.X.shape, op.Y.shape))
    if OPEN in (*op.X.shape, *op.Y.shape) or prod(shape) != prod(result.shape):
        raise NotImplementedError(
            f"its release did not define it for {op.X.type} and {op.Y.type} at axis {op.axis}"
        )
    return in_pir_terms(build)("pd_op.reshape", result, shape)


def _swapped(definition: LegacyOp, build: Build, op: Legacy.elementwise_mod) -> Operand | None:
    return build(definition, op.Y, op.X, axis=op.axis) if op.X.ndim < op.Y.ndim else None


for _op in _ARITHMETIC.values():
    _op.record(_TRAILING_ONES)
    _op.read_as(_TRAILING_ONES, since=(1, 7), until=(2, 1))(partial(_in_the_shifted_shape, _op))
    _op.read_as(_TRAILING_ONES)(partial(_without_trailing_ones, _op))
for _op in (_floordiv, _mod):
    _op.record(_IN_ORDER)
    _op.read_as(_IN_ORDER)(partial(_swapped, _op))

_pow.record(_POWER_IN_ORDER)
_pow.read_as(_POWER_IN_ORDER, until=(2, 2))(partial(_swapped, _pow))


@_pow.warns(_POWER_IN_ORDER, since=(2, 2))
def _(op: Legacy.elementwise_pow) -> object:
    return op.X.ndim < op.Y.ndim and "it is read as on a GPU, which did not swap them"


_floordiv.record(_ROUNDS_DOWN)
_mod.record(_SIGN_OF_THE_DIVISOR)
legacy_reduce_sum.record(_WIDE_SUM)


def _may_differ_in_sign(op: Legacy.elementwise_mod | Legacy.elementwise_floordiv) -> bool:
    return op.X.dtype in dtypes.INDICES and (may_be_negative(op.X) or may_be_negative(op.Y))


@_floordiv.read_as(_ROUNDS_DOWN)
def _(build: Build, op: Legacy.elementwise_floordiv) -> Operand | None:
    """The op that divides integers has always truncated."""
    return build("elementwise_div", op.X, op.Y, axis=op.axis) if _may_differ_in_sign(op) else None


@_mod.read_as(_SIGN_OF_THE_DIVISOR)
def _(build: Build, op: Legacy.elementwise_mod) -> Operand | None:
    if not _may_differ_in_sign(op):
        return None
    quotient = build("elementwise_div", op.X, op.Y, axis=op.axis)
    whole = build("elementwise_mul", quotient, op.Y, axis=op.axis)
    return build("elementwise_sub", op.X, whole)


@legacy_reduce_sum.read_as(_WIDE_SUM)
def _(build: Build, op: Legacy.reduce_sum) -> Operand | None:
    if op.X.dtype is not dtypes.int32 or op.out_dtype is not None:
        return None
    return build("cast", build(legacy_reduce_sum, **vars(op)), dtypes.int64, dtypes.int32)

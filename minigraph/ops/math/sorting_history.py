"""Where Paddle's releases, and minigraph, differ on sorting.

Every release leaves ties where the C++ library's unstable sorts do, so a conversion keeps them.
"""

import math

import numpy as np

from minigraph.core import dtypes
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy
from minigraph.ops.manipulation.integers import in_pir_terms, known
from minigraph.ops.math.sorting import legacy_argsort, legacy_top_k, searchsorted_op, topk_op

_HEAP_RATIO = 64
"""Paddle's CPU `topk` uses a heap if a row is more than this many times as long as k."""
_BY_INSERTION = 16
"""The longest row that Paddle's CPU kernel sorts by insertion, which is stable."""


def _has_ties(op: CaseView, longer_than: int = 1) -> bool:
    rows = np.moveaxis(np.atleast_1d(op.X).astype(float), getattr(op, "axis", -1), -1)
    ascending = np.sort(np.nan_to_num(rows, nan=np.inf))
    return rows.shape[-1] > longer_than and bool((ascending[..., 1:] == ascending[..., :-1]).any())


_TOP_TIES = Departure(
    "Of a tie, `topk` takes the first, and its result is always in order",
    "paddle.topk(float32([1, 1, 1, 1]), 1)",
    paddle2="float32 [1]; int64 [2]",
    paddle3="float32 [1]; int64 [2]",
    minigraph="float32 [1]; int64 [0]",
    shows=(
        Symptom("differs", _has_ties, kind="forward", results="Indices"),
        Symptom("differs", _has_ties, kind="gradient"),
        Symptom("differs", lambda op: not getattr(op, "sorted", True)),
    ),
)
_OF_NO_ROWS = Fault(
    "`topk` of no rows has a negative size",
    "paddle.topk(float32(counting(0, 3)), 2)",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 0x2 []; int64 0x2 []",
    shows=(Symptom("refuses differs", lambda op: not op.X.size),),
)
topk_op.record(_TOP_TIES, _OF_NO_ROWS)

_ON_A_HEAP = Departure(
    "The older `top_k` is `topk`. Paddle 2's differs on ties, on nan and on a 0-D tensor",
    "legacy_op('top_k', 'Out Indices', X=float32([1, nan, 2, 0]), k=2)",
    paddle2="float32 [1, nan]; int64 [0, 1]",
    paddle3="SystemError",
    minigraph="float32 [nan, 2]; int64 [1, 2]",
    shows=(
        Symptom("differs", lambda op: np.isnan(op.X).any(), routes="legacy"),
        Symptom("refuses", lambda op: not op.X.ndim, routes="legacy", says=">= 1d shape"),
        Symptom("refuses", routes="pir_translated", says="pd_op.topk_v1"),
    ),
)
legacy_top_k.record(_TOP_TIES, _OF_NO_ROWS, _ON_A_HEAP)


@legacy_top_k.read_as(_ON_A_HEAP, until=(3, 0))
def _(build: Build, op: Legacy.top_k) -> tuple[Operand, ...] | None:
    """It picks by a heap, as Paddle's newer op does in a long row. Padding never gets onto one."""
    x, [k] = op.X, known([op.k if op.K is None else op.K])
    if not (k and x.ndim and x.dtype.is_inexact and x.shape[-1] <= _HEAP_RATIO * k):
        return None
    widths = [0] * (2 * x.ndim - 1) + [_HEAP_RATIO * k]
    padded = build("pad", x, paddings=widths, pad_value=-math.inf)
    return build(topk_op.legacy, padded, op.K, k=op.k)


@legacy_top_k.warns(_ON_A_HEAP)
def _(op: Legacy.top_k) -> object:
    return op.K is not None and None in known([op.K]) and "A tensor gives k, so ties may move"


@legacy_top_k.written_as(_ON_A_HEAP, since=(3, 0))
def _(build: Build, op: Legacy.top_k) -> tuple[Operand, ...]:
    return build(topk_op.legacy, op.X, op.K, k=op.k)


def _ties_may_move(op: CaseView) -> bool:
    return not op.stable and _has_ties(op, _BY_INSERTION)


legacy_argsort.record(
    Departure(
        "`argsort` keeps ties in order, even without `stable`",
        "paddle.argsort(float32(np.arange(18) % 2))[:3]",
        paddle2="int64 [2, 16, 4]",
        paddle3="int64 [2, 16, 4]",
        minigraph="int64 [0, 2, 4]",
        shows=(
            Symptom("differs", _ties_may_move, kind="forward", results="Indices"),
            Symptom("differs", _ties_may_move, kind="gradient"),
        ),
    ),
    Changed(
        (3, 0),
        "`argsort` may be `stable`",
        "paddle.argsort(float32(np.arange(18) % 2), stable=True)[:3]",
        before="TypeError",
        after="int64 [0, 2, 4]",
        shows=(Symptom("differs", lambda op: op.stable and _has_ties(op, _BY_INSERTION)),),
    ),
)


@legacy_argsort.saved_as
def _(build: Build, op: Legacy.argsort) -> tuple[Operand, Operand] | None:
    """Paddle 2's op is not stable. So it sorts again, by keys that cannot tie.

    An element's key is its run of equals and then its index, which is also the key's remainder.
    """
    if not op.stable or not op.X.ndim:
        return None
    in_pir, axis = in_pir_terms(build), op.axis % op.X.ndim
    values, indices = build(legacy_argsort, op.X, axis=axis, descending=op.descending)

    def part(x: Operand, stop: int) -> Operand:
        return in_pir("pd_op.slice", x, [0], [stop], axes=[axis])

    def holds(comparison: str, x: Operand, y: Operand) -> Operand:
        return in_pir(f"pd_op.{comparison}", x, y)

    before = part(in_pir("pd_op.concat", [part(values, 1), values], axis), -1)
    low, high = (values, before) if op.descending else (before, values)
    # `not_equal` would take floats that are close for equal, and each nan for a run of its own.
    is_first_nan = in_pir(
        "pd_op.logical_xor", holds("less_equal", low, low), holds("less_equal", high, high)
    )
    starts = in_pir("pd_op.logical_or", holds("less_than", low, high), is_first_nan)
    runs = in_pir("pd_op.cumsum", in_pir("pd_op.cast", starts, dtypes.int64), axis)
    base = in_pir("pd_op.full", (1,), 2**31, dtypes.int64)
    keys = in_pir("pd_op.add", in_pir("pd_op.multiply", runs, base), indices)
    return values, in_pir("pd_op.remainder", build(legacy_argsort, keys, axis=axis)[0], base)


searchsorted_op.record(
    Fault(
        "`searchsorted` puts an infinity of either sign at the end",
        "paddle.searchsorted(float32([1, 2]), float32([-inf]))",
        paddle2="int64 [2]",
        paddle3="int64 [2]",
        minigraph="int64 [0]",
        shows=(Symptom("differs", lambda op: np.isinf(op.Values).any()),),
    )
)

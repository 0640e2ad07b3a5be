"""Where Paddle's releases, and minigraph, differ on reductions."""

import numpy as np

from minigraph.core.dtypes import bfloat16, float16
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, OtherVersion, Symptom
from minigraph.ir.legacy import LegacyOp
from minigraph.ops.math.reduce import (
    legacy_arg_max,
    legacy_mean,
    legacy_reduce_max,
    legacy_reduce_mean,
    legacy_reduce_sum,
)
from minigraph.ops.provenance import may_be_nan

_MAY_BE_NAN = "This one follows a root, a logarithm, a power or a division, which can make one"


def _listed_axes(op: CaseView) -> list[int]:
    """Those in `dim`, which may be a tensor or hold tensors."""
    parts = op.dim if isinstance(op.dim, list | tuple) else [op.dim]
    return [int(axis) for part in parts for axis in np.ravel(part)]


def _overrides_bad_axes(op: CaseView) -> bool:
    axes, rank = _listed_axes(op), max(op.X.ndim, 1)
    return op.reduce_all and len({axis % rank for axis in axes if -rank <= axis < rank}) < len(axes)


def _has_no_single_maximum(op: CaseView) -> bool:
    axes = None if op.reduce_all or not op.X.ndim else tuple(_listed_axes(op)) or None
    is_largest = op.X.max(axes, keepdims=True, initial=op.X.min(initial=0)) == op.X
    return bool((is_largest.sum(axes) != 1).any())


def _drops_a_tensor_axis_of_0d(op: CaseView) -> bool:
    return isinstance(op.axis, np.ndarray) and not (op.X.ndim or op.keepdims or op.flatten)


_IGNORES_REDUCE_ALL = Fault(
    "The translator drops `reduce_all` from a sum, a mean or a maximum",
    "legacy_op('reduce_sum', X=float32([[1, 2]]), dim=[0], reduce_all=True)",
    paddle2="float32 3",
    paddle3="float32 [1, 2]",
    minigraph="float32 3",
    shows=(
        Symptom(
            "differs",
            lambda op: op.reduce_all and 0 < len(_listed_axes(op)) < op.X.ndim,
            routes="pir_translated",
        ),
    ),
)
_LEAVES_DIM_UNREAD = Departure(
    "With `reduce_all`, `dim` is not checked",
    "legacy_op('reduce_mean', X=float32(1), dim=[1], reduce_all=True)",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 1",
    shows=(
        Symptom(
            "refuses",
            _overrides_bad_axes,
            routes="legacy pir_translated",
            says="the axis can only be|reduce dim index|duplicate dimensions",
        ),
    ),
)
for _op in (legacy_reduce_sum, legacy_reduce_mean, legacy_reduce_max):
    _op.record(_IGNORES_REDUCE_ALL, _LEAVES_DIM_UNREAD)
for _name in ("reduce_all", "reduce_any"):
    LegacyOp.named(_name).record(_LEAVES_DIM_UNREAD)

legacy_mean.record(
    Fault(
        "The legacy `mean` and `mean_all` add bfloat16 in bfloat16, so the total stalls",
        "legacy_op('mean', X=bfloat16(np.ones(4096)))",
        paddle2="bfloat16 0.0625",
        paddle3="bfloat16 0.0625",
        minigraph="bfloat16 1",
        shows=(
            Symptom(
                "differs", lambda op: op.data_type is bfloat16 and op.X.size > 2, kind="forward"
            ),
        ),
    )
)

_PASSES_ANY_NAN = Changed(
    (3, 0),
    "`max` passes on any nan",
    "float64([nan, 1, 2]).max()",
    before="float64 2",
    after="float64 nan",
    shows=(Symptom("differs", lambda op: np.isnan(op.X).any(), kind="forward"),),
)
legacy_reduce_max.record(
    Changed(
        (3, 1),
        "Ties share the gradient of `max`, and a nan makes it nan",
        "grad(float32([1, 1]).max())",
        before="float32 [1, 1]",
        after="float32 [0.5, 0.5]",
        shows=(Symptom("differs", _has_no_single_maximum, kind="gradient"),),
    ),
    _PASSES_ANY_NAN,
)


legacy_arg_max.record(
    OtherVersion(1),
    Fault(
        "`argmax` of nothing gives uninitialised memory as an index",
        "float32(counting(1, 0)).argmax(1)",
        paddle2="ValueError",
        paddle3="varies",
        minigraph="ValueError",
    ),
    Fault(
        "`argmax` of a 0-D tensor crashes if its axis is a tensor",
        "paddle.argmax(float32(1), int64([0]))",
        paddle2="MemoryError",
        paddle3="crash",
        minigraph="int64 0",
        shows=(
            Symptom("crashes", _drops_a_tensor_axis_of_0d),
            Symptom("refuses", _drops_a_tensor_axis_of_0d, says="bad_alloc|max_size"),
        ),
    ),
    Departure(
        "`argmax` takes more than 6 axes",
        "paddle.argmax(float32(counting(1, 1, 1, 1, 1, 1, 2)), -1)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="int64 1x1x1x1x1x1 [1]",
        shows=(Symptom("refuses", lambda op: op.X.ndim > 6, says="ranks are greater than 6"),),
    ),
)


legacy_reduce_sum.record(
    Changed(
        (3, 1),
        "A bfloat16 `sum` accumulates in float32, as does a float16 one",
        "paddle.sum(bfloat16(np.ones(4096)))",
        before="bfloat16 1024",
        after="bfloat16 4096",
        shows=(
            Symptom(
                "differs",
                lambda op: op.data_type in (float16, bfloat16) and op.X.size > 2,
                kind="forward",
            ),
        ),
    ),
    Fault(
        "With `dtype`, the `sum` of nothing and its gradient have each other's dtype",
        "paddle.sum(float32([]), dtype='float64')",
        paddle2="ValueError",
        paddle3="float32 0",
        minigraph="float64 0",
        shows=(
            Symptom(
                "differs",
                lambda op: not op.X.size and op.out_dtype not in (None, -1),
                since=(3, 0),
            ),
        ),
    ),
)


legacy_reduce_mean.record(
    Changed(
        (3, 0),
        "A reduction's axis may be a 0-D tensor",
        "paddle.mean(float32([[1, 2]]), int32(1))",
        before="IndexError",
        after="float32 [1.5]",
    ),
    Changed(
        (3, 2),
        "`mean` takes a dtype",
        "paddle.mean(int64([1, 2]), dtype='float32')",
        before="TypeError",
        after="float32 1.5",
    ),
    Changed(
        (3, 0),
        "The `mean` of a 0-D tensor over axis 0 has a gradient",
        "grad(paddle.mean(float32(3), 0))",
        before="ValueError",
        after="float32 1",
    ),
    Fault(
        "The legacy gradient of a 0-D mean refuses the axis 0, which the mean itself takes",
        "grad(legacy_op('reduce_mean', X=float32(3), dim=[0]))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1",
        shows=(
            Symptom(
                "refuses",
                lambda op: not op.X.ndim and _listed_axes(op) == [0],
                kind="gradient",
                routes="legacy pir_translated",
                says="reduce dim index",
            ),
        ),
    ),
    Changed(
        (3, 1),
        "A reduction cannot name an axis twice",
        "paddle.mean(float32(counting(2, 3)), [1, 1])",
        before="float32 3.5",
        after="ValueError",
    ),
    Fault(
        "The `mean` of integers or bools is truncated",
        "paddle.mean(int32([1, 2]))",
        paddle2="TypeError",
        paddle3="int32 1",
        minigraph="TypeError",
    ),
)


LegacyOp.named("reduce_all").record(
    Changed(
        (3, 0),
        "`all` and `any` of nothing work",
        "paddle.all(bool_(counting(1, 0)), 1)",
        before="ValueError",
        after="bool [True]",
    )
)

legacy_reduce_max.warns(_PASSES_ANY_NAN)(lambda op: may_be_nan(op.X) and _MAY_BE_NAN)

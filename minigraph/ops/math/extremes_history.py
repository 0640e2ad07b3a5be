"""Where Paddle's releases, and minigraph, differ on the largest and the least."""

import numpy as np

import minigraph.ops.math.extremes  # noqa: F401
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, OtherVersion, Symptom
from minigraph.ir.legacy import LegacyOp
from minigraph.ops.math.reduce_history import (
    IGNORES_REDUCE_ALL,
    LEAVES_DIM_UNREAD,
    listed_axes,
    overrides_some_axes,
)
from minigraph.ops.provenance import may_be_nan

_MAY_BE_NAN = "This one follows a root, a logarithm, a power or a division, which can make one"


def _has_no_single_extreme(op: CaseView) -> bool:
    axes = None if op.reduce_all or not op.X.ndim else tuple(listed_axes(op)) or None
    x = op.X if op.op_type.endswith("max") else -op.X
    is_largest = x.max(axes, keepdims=True, initial=x.min(initial=0)) == x
    return bool((is_largest.sum(axes) != 1).any())


def _drops_a_tensor_axis_of_0d(op: CaseView) -> bool:
    return isinstance(op.axis, np.ndarray) and not (op.X.ndim or op.keepdims or op.flatten)


_PASSES_ANY_NAN = Changed(
    (3, 0),
    "`max` passes on any nan, and so does `min`",
    "float64([nan, 1, 2]).max()",
    before="float64 2",
    after="float64 nan",
    shows=(Symptom("differs", lambda op: np.isnan(op.X).any()),),
)
_TIES_SHARE = Changed(
    (3, 1),
    "Ties share the gradient of `max` or `min`, and a nan makes it nan",
    "grad(float32([1, 1]).max())",
    before="float32 [1, 1]",
    after="float32 [0.5, 0.5]",
    shows=(Symptom("differs", _has_no_single_extreme, kind="gradient"),),
)
_SHAPED_BY_DIM = Fault(
    "`amax` and `amin` take their shape from `dim`, in spite of `reduce_all`",
    "legacy_op('reduce_amax', X=float32([[1, 2]]), dim=[0], reduce_all=True)",
    paddle2="varies",
    paddle3="float32 [1, 2]",
    minigraph="float32 2",
    shows=(Symptom("differs", overrides_some_axes, routes="legacy pir_translated"),),
)
for _name in ("max", "min", "amax", "amin"):
    _op = LegacyOp.named(f"reduce_{_name}")
    _op.record(LEAVES_DIM_UNREAD, _PASSES_ANY_NAN)
    _op.warns(_PASSES_ANY_NAN)(lambda op: may_be_nan(op.X) and _MAY_BE_NAN)
for _name in ("max", "min"):
    LegacyOp.named(f"reduce_{_name}").record(IGNORES_REDUCE_ALL, _TIES_SHARE)
    LegacyOp.named(f"reduce_a{_name}").record(_SHAPED_BY_DIM)


_OF_AN_INDEX = (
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
for _name in ("arg_max", "arg_min"):
    LegacyOp.named(_name).record(*_OF_AN_INDEX)

"""Where Paddle's activations with thresholds differ from ours, or among its releases."""

from functools import partial

import numpy as np

from minigraph.core.dtypes import float64
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import (
    BugfixWithBehaviorChanged,
    CaseView,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    OtherVersion,
    Symptom,
)
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.pointwise import BLOCKS_ANY_GRADIENT
from minigraph.ops.nn.thresholds import (
    hardshrink_op,
    hardtanh_op,
    legacy_thresholded_relu,
    softshrink_op,
)


def _counted_twice(build: Build, op: Legacy.hard_shrink) -> Operand | None:
    """The older op added x for each side that it was beyond, and within the band it is both."""
    if op.threshold >= 0:
        return None
    bound = build("fill_constant", shape=(), dtype=op.X.dtype, value=-op.threshold)
    is_within = build("less_than", build("abs", op.X), bound)
    return build("where", is_within, build("scale", op.X, scale=2.0), op.X)


_KEEPS_ITS_THRESHOLD = Changed(
    (3, 1),
    "`hardshrink` keeps an element that is at its threshold",
    "F.hardshrink(float32([0.5]))",
    before="float32 [0]",
    after="float32 [0.5]",
    shows=(Symptom("differs", lambda op: (abs(op.X) == np.float32(op.threshold)).any()),),
)
hardshrink_op.record(
    Checkpoint("a negative threshold keeps x", BugfixWithBehaviorChanged(_counted_twice)),
    _KEEPS_ITS_THRESHOLD,
)


def _with_the_threshold(is_kept: bool, definition: Definition, build: Build, op: OpView) -> object:
    """As an op that treats its threshold the other way, but has the next float32 for one."""
    if op.threshold <= 0:
        return None
    x = getattr(op, definition.signature.inputs[0])
    if x.dtype is not float64:
        towards = np.float32(0 if is_kept else np.inf)
        return build(
            definition, x, threshold=float(np.nextafter(np.float32(op.threshold), towards))
        )
    in_pir = in_pir_terms(build)
    compare = "pd_op.less_than" if is_kept else "pd_op.less_equal"
    bound = in_pir("pd_op.full", (), op.threshold, float64)
    is_dropped = in_pir(compare, in_pir("pd_op.abs", x), bound)
    return in_pir("pd_op.where", is_dropped, in_pir("pd_op.full_like", x, 0, float64), x)


for _form in (hardshrink_op, hardshrink_op.legacy):
    _form.read_as(_KEEPS_ITS_THRESHOLD)(partial(_with_the_threshold, False, _form))
    _form.written_as(_KEEPS_ITS_THRESHOLD)(partial(_with_the_threshold, True, _form))

softshrink_op.record(
    Fault(
        "`softshrink` of an infinity is nan",
        "F.softshrink(float32([-inf]))",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [-inf]",
        shows=(Symptom("differs", lambda op: np.isinf(op.X).any(), kind="forward"),),
    )
)
legacy_thresholded_relu.record(
    OtherVersion(1),
    Changed(
        (3, 0),
        "`thresholded_relu` has a value for what does not exceed the threshold",
        "legacy_op('thresholded_relu', X=float32([0]), value=5.0)",
        before="float32 [0]",
        after="float32 [5]",
        shows=(Symptom("differs", lambda op: op.value, kind="forward"),),
    ),
    Fault(
        "`thresholded_relu` of -inf is nan",
        "F.thresholded_relu(float32([-inf]))",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [0]",
        shows=(Symptom("differs", lambda op: (-np.inf == op.X).any(), kind="forward"),),
    ),
)


def _is_within_rounding(op: CaseView) -> bool:
    """Whether an element lies between a threshold and the nearest float32."""
    x = abs(op.X * op.arguments.get("beta", 1))
    names = op.arguments.keys() & {"t_min", "t_max", "threshold", "lambda"}
    exact = np.abs(np.array([getattr(op, name) for name in names]))
    ends = np.sort([exact, exact.astype(np.float32)], axis=0).T
    return any(low < high and ((low <= x) & (x <= high)).any() for low, high in ends)


EXACT_THRESHOLD = Departure(
    "An activation compares a float64 with its threshold as given, and not as a float32",
    "F.thresholded_relu(float64([0.100000001]), 0.1)",
    paddle2="float64 [0]",
    paddle3="float64 [0]",
    minigraph="float64 [0.100000001]",
    shows=(Symptom("differs", lambda op: op.data_type is float64 and _is_within_rounding(op)),),
)
for _op in (hardtanh_op, hardshrink_op, softshrink_op, legacy_thresholded_relu):
    _op.record(BLOCKS_ANY_GRADIENT, EXACT_THRESHOLD)

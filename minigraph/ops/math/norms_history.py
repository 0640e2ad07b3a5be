"""Where Paddle's releases, and minigraph, differ on norms."""

import math

import numpy as np

from minigraph.core import dtypes
from minigraph.ir.common.history import (
    CaseView,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    NewAttr,
    Symptom,
)
from minigraph.ops.math.norms import frobenius_norm_op, norm_op, p_norm_op


def _has_an_inexact_root(op: CaseView) -> bool:
    """Only the reciprocal of a power of 2 is exact."""
    return math.isfinite(op.porder) and abs(math.frexp(op.porder)[0]) not in (0, 0.5)


def _picks_among_nans(op: CaseView) -> bool:
    return math.isinf(op.porder) and bool(np.isnan(op.X).any())


p_norm_op.record(
    Checkpoint("the input may be taken as one vector", NewAttr("asvector", False)),
    Changed(
        (3, 0),
        "Over two axes, `norm` is a matrix norm",
        "paddle.norm(float32([[1, 2], [3, 4]]), 1, [0, 1])",
        before="float32 10",
        after="float32 6",
    ),
    Changed(
        (3, 0),
        "The `p_norm` op takes a 0-D tensor",
        "legacy_op('p_norm', X=float32(-3), asvector=True)",
        before="ValueError",
        after="float32 3",
        shows=(Symptom("refuses", lambda op: not op.X.ndim, says="R is the rank"),),
    ),
    Fault(
        "Below order 1, the gradient of `norm` is nan for an element of 0",
        "grad(paddle.norm(float32([0, 4]), 0.5, 0))",
        paddle2="float32 [nan, 1]",
        paddle3="float32 [nan, 1]",
        minigraph="float32 [0, 1]",
        shows=(
            Symptom("differs", lambda op: op.porder < 1 and (op.X == 0).any(), kind="gradient"),
        ),
    ),
    Fault(
        "Under an infinite order, `norm` may lose a nan",
        "paddle.norm(float32([nan, 1]), inf, 0)",
        paddle2="float32 1",
        paddle3="float32 1",
        minigraph="float32 nan",
        shows=(Symptom("differs", _picks_among_nans, kind="forward"),),
    ),
    Departure(
        "Under an infinite order, a nan gets no gradient from `norm`",
        "grad(paddle.norm(float32([nan]), inf, 0))",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [0]",
        shows=(Symptom("differs", _picks_among_nans, kind="gradient"),),
    ),
    Fault(
        "`norm` rounds the reciprocal of its order to a float32",
        "paddle.norm(float64([3, 4, 5]), 3, 0)",
        paddle2="float64 6.000000320391568",
        paddle3="float64 6.000000320391568",
        minigraph="float64 5.999999999999999",
        shows=(Symptom("differs", _has_an_inexact_root, within=dtypes.float32),),
    ),
)
frobenius_norm_op.record(
    Fault(
        "`frobenius_norm` takes two axes in a tensor for the same axis",
        "paddle._C_ops.frobenius_norm(float32([[3, 4]]), int64([0, 1]), False, False)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 5",
        shows=(
            Symptom("refuses", lambda op: isinstance(op.dim, np.ndarray), says="duplicate dim"),
        ),
    )
)
norm_op.record(
    Departure(
        "With `is_test`, the `norm` op still gives the lengths, and has a gradient",
        "legacy_op('norm', 'Out Norm', X=float32([3, 4]), axis=0, is_test=True)[1]",
        paddle2="None",
        paddle3="None",
        minigraph="float32 [5]",
        shows=(
            Symptom("differs", lambda op: op.is_test, kind="forward", results="Norm"),
            Symptom("refuses", lambda op: op.is_test, kind="gradient", says="type of data"),
        ),
    )
)

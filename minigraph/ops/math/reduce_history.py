"""Where Paddle's releases, and minigraph, differ on sums, means and products."""

import numpy as np

from minigraph.core.dtypes import COMPLEXES, bfloat16, float16
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.legacy import LegacyOp
from minigraph.ops.math.reduce import (
    legacy_mean,
    legacy_reduce_mean,
    legacy_reduce_sum,
    logsumexp_op,
    prod_op,
)


def listed_axes(op: CaseView) -> list[int]:
    """Those in `dim`, which may be a tensor or hold tensors."""
    given = op.axis if op.op_type == "logsumexp" else op.dim
    parts = given if isinstance(given, list | tuple) else [given]
    return [int(axis) for part in parts for axis in np.ravel(part)]


def overrides_some_axes(op: CaseView) -> bool:
    return op.reduce_all and 0 < len(listed_axes(op)) < op.X.ndim


def _overrides_bad_axes(op: CaseView) -> bool:
    axes, rank = listed_axes(op), max(op.X.ndim, 1)
    return op.reduce_all and len({axis % rank for axis in axes if -rank <= axis < rank}) < len(axes)


IGNORES_REDUCE_ALL = Fault(
    "The translator drops `reduce_all` from a sum, a mean or an extreme",
    "legacy_op('reduce_sum', X=float32([[1, 2]]), dim=[0], reduce_all=True)",
    paddle2="float32 3",
    paddle3="float32 [1, 2]",
    minigraph="float32 3",
    shows=(
        Symptom(
            "differs",
            overrides_some_axes,
            routes="pir_translated",
        ),
    ),
)
_BAD_AXES = "the axis can only be|reduce dim index|duplicate dimensions"
LEAVES_DIM_UNREAD = Departure(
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
            says=_BAD_AXES,
        ),
        Symptom(
            "refuses",
            lambda op: op.op_type in ("logsumexp", "reduce_prod") and _overrides_bad_axes(op),
            routes="pir",
            says=_BAD_AXES,
        ),
    ),
)
for _op in (legacy_reduce_sum, legacy_reduce_mean):
    _op.record(IGNORES_REDUCE_ALL, LEAVES_DIM_UNREAD)
for _name in ("reduce_all", "reduce_any"):
    LegacyOp.named(_name).record(LEAVES_DIM_UNREAD)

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

SUMS_IN_FLOAT32 = Changed(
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
)
legacy_reduce_sum.record(
    SUMS_IN_FLOAT32,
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
                lambda op: not op.X.ndim and listed_axes(op) == [0],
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

prod_op.record(
    LEAVES_DIM_UNREAD,
    Fault(
        "The gradient of `prod` is nan for a factor that is 0 or not finite",
        "grad(paddle.prod(float32([0, 3, 2])))",
        paddle2="float32 [nan, 0, 0]",
        paddle3="float32 [nan, 0, 0]",
        minigraph="float32 [6, 0, 0]",
        shows=(
            Symptom(
                "differs", lambda op: not (op.X.all() and np.isfinite(op.X).all()), kind="gradient"
            ),
        ),
    ),
    Fault(
        "The gradient of a complex `prod` is not conjugated",
        "grad(paddle.prod(complex64([1j, 2])))",
        paddle2="TypeError",
        paddle3="complex64 [(2+0j), 1j]",
        minigraph="complex64 [(2+0j), -1j]",
        shows=(Symptom("differs", lambda op: op.data_type in COMPLEXES, kind="gradient"),),
    ),
)
logsumexp_op.record(
    LEAVES_DIM_UNREAD,
    Fault(
        "The gradient of `logsumexp` carries the rounding of a large result",
        "grad(paddle.logsumexp(float32([2**40, 2**40])))",
        paddle2="float32 [1, 1]",
        paddle3="float32 [1, 1]",
        minigraph="float32 [0.5, 0.5]",
        shows=(Symptom("differs", lambda op: (abs(op.X) > 2**12).any(), kind="gradient"),),
    ),
    Fault(
        "`logsumexp` is nan if the largest element is infinite",
        "paddle.logsumexp(float32([[-inf, -inf], [inf, 1]]), 1)",
        paddle2="float32 [nan, nan]",
        paddle3="float32 [nan, nan]",
        minigraph="float32 [-inf, inf]",
        shows=(Symptom("differs", lambda op: np.isinf(op.X).any()),),
    ),
    Departure(
        "`logsumexp` takes more than 4 axes",
        "paddle.logsumexp(float32(np.zeros([1] * 5)), 0)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1x1 [0]",
        shows=(Symptom("refuses", lambda op: op.X.ndim > 4, says="less or equal than 4"),),
    ),
    Departure(
        "A `logsumexp` op without an `axis` keeps to the first, as it did before Paddle 3.2",
        "legacy_op('logsumexp', X=float32([[0, 0]]))",
        paddle2="float32 [0, 0]",
        paddle3="float32 0.6931472",
        minigraph="float32 [0, 0]",
        shows=(
            Symptom(
                "differs hangs",
                lambda op: op.axis is logsumexp_op.legacy.signature.parameters["axis"].default,
                routes="pir_translated",
                since=(3, 2),
            ),
        ),
    ),
    Fault(
        "`_C_ops.logsumexp` drops `reduce_all`",
        "paddle._C_ops.logsumexp(float32([[0, 0]]), [0], False, True)",
        paddle2="ValueError",
        paddle3="float32 [0, 0]",
        minigraph="float32 0.6931472",
        shows=(Symptom("differs", lambda op: op.reduce_all, routes="pir", since=(3, 2)),),
    ),
)

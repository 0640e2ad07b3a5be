"""How Paddle's pooling differs from ours."""

from collections.abc import Callable

import numpy as np

from minigraph.core.dtypes import float32, float64
from minigraph.core.types import HostArray
from minigraph.ir.common.history import CaseView, Changed, Fault, Symptom
from minigraph.kernels.nn import pooling
from minigraph.kernels.nn.pooling import Settings


def _settings(op: CaseView) -> Settings:
    return Settings(
        **{name: getattr(op, name) for name in Settings._fields if name in op.arguments}
    )


def _has_a_maximum(op: CaseView, is_odd: Callable[[HostArray], HostArray]) -> bool:
    if op.arguments.get("pooling_type") == "avg":
        return False
    with np.errstate(all="ignore"):
        return bool(
            is_odd(pooling.max_pool.compute(np, op.X, tuple(op.ksize), _settings(op))).any()
        )


_LOWEST = np.finfo(np.float32).min

_FLOOR = Fault(
    "Max pooling never goes below the lowest float32",
    "F.max_pool2d(float32([[[[-inf, -inf]]]]), (1, 2))",
    paddle2="float32 1x1x1x1 [-3.4028235e+38]",
    paddle3="float32 1x1x1x1 [-3.4028235e+38]",
    minigraph="float32 1x1x1x1 [-inf]",
    shows=(Symptom("differs", lambda op: _has_a_maximum(op, lambda x: x < _LOWEST)),),
)
HISTORY = (
    _FLOOR,
    Fault(
        "Max pooling loses a nan that is not last in its window",
        "F.max_pool2d(float32([[[[nan, 1]]]]), (1, 2))",
        paddle2="float32 1x1x1x1 [1]",
        paddle3="float32 1x1x1x1 [1]",
        minigraph="float32 1x1x1x1 [nan]",
        shows=(Symptom("differs", lambda op: _has_a_maximum(op, np.isnan)),),
    ),
    Fault(
        "An adaptive max `pool2d` op slides a fixed window instead",
        "the op `pool2d`, adaptive and max, from [1, 2, 3, 4, 5] to 2 elements",
        paddle2="float32 1x1x1x2 [2, 3]",
        paddle3="float32 1x1x1x2 [2, 3]",
        minigraph="float32 1x1x1x2 [3, 5]",
        shows=(Symptom("differs crashes", lambda op: op.adaptive and op.pooling_type == "max"),),
    ),
    Fault(
        "The gradient of average pooling divides by the window's area in float32",
        "grad(F.avg_pool2d(float64([[[[0, 0, 0]]]]), (1, 3)))",
        paddle2="float64 1x1x1x3 [0.3333333432674408, 0.3333333432674408, 0.3333333432674408]",
        paddle3="float64 1x1x1x3 [0.3333333432674408, 0.3333333432674408, 0.3333333432674408]",
        minigraph="float64 1x1x1x3 [0.3333333333333333, 0.3333333333333333, 0.3333333333333333]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.pooling_type == "avg" and op.data_type is float64,
                kind="gradient",
                within=float32,
            ),
        ),
    ),
)

CEILING = Changed(
    (3, 0),
    "Max pooling with a mask heeds `ceil_mode`",
    "F.max_pool2d(float32(counting(1, 1, 1, 3)), (1, 2), return_mask=True, ceil_mode=True)[0]",
    before="float32 1x1x1x1 [2]",
    after="float32 1x1x1x2 [2, 3]",
    shows=(Symptom("differs crashes", lambda op: op.ceil_mode),),
)
HISTORY_WITH_INDEX = (
    _FLOOR,
    CEILING,
    Fault(
        "Max pooling with a mask passes over a nan",
        "F.max_pool2d(float32([[[[1, nan]]]]), (1, 2), return_mask=True)[0]",
        paddle2="float32 1x1x1x1 [1]",
        paddle3="float32 1x1x1x1 [1]",
        minigraph="float32 1x1x1x1 [nan]",
        shows=(Symptom("differs crashes", lambda op: _has_a_maximum(op, np.isnan)),),
    ),
    Fault(
        "Max pooling with a mask takes 'SAME' for no padding",
        "F.max_pool2d(float32(counting(1, 1, 1, 2)), (1, 2), 1, 'SAME', True)[0]",
        paddle2="float32 1x1x1x1 [2]",
        paddle3="float32 1x1x1x1 [2]",
        minigraph="ValueError",
    ),
)

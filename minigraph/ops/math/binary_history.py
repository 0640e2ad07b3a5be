"""Where Paddle's releases and minigraph differ on elementwise arithmetic and comparisons."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from minigraph.core.dtypes import COMPLEXES, INDICES, INTEGERS
from minigraph.core.types import HostArray
from minigraph.ir.common.history import CaseView, Changed, Departure, Difference, Fault, Symptom


def _trailing(op: CaseView) -> int:
    """How far `axis` moves the shorter operand from where PIR would put it."""
    is_moved = op.axis != -1 and min(op.X.ndim, op.Y.ndim)
    return int(abs(op.X.ndim - op.Y.ndim) - op.axis) if is_moved else 0


def _aligned(op: CaseView) -> list[HostArray]:
    rank, padding = max(op.X.ndim, op.Y.ndim), (1,) * _trailing(op)
    return [v if v.ndim == rank else v.reshape(v.shape + padding) for v in (op.X, op.Y)]


def _some_pair(test: Callable[[HostArray, HostArray], HostArray]) -> Callable[[CaseView], bool]:
    """Whether it holds for an element of X and one of Y that meet."""

    def holds(op: CaseView) -> bool:
        with np.errstate(all="ignore"):
            return bool(np.any(test(*_aligned(op))))

    return holds


def _axis_decides_the_shape(op: CaseView) -> bool:
    try:
        return np.broadcast(op.X, op.Y).shape != np.broadcast(*_aligned(op)).shape
    except ValueError:
        return True


def _misaligned(
    when: Callable[[CaseView], object], routes: str, kind: Literal["gradient"] | None = None
) -> tuple[Symptom, ...]:
    return (
        Symptom("differs", when, kind=kind, routes=routes),
        Symptom("refuses", when, kind=kind, routes=routes, says="Broadcast dimension mismatch"),
    )


def _nearer_than(gap: float) -> tuple[Symptom, ...]:
    is_near = _some_pair(lambda x, y: (x != y) & (abs((x - y).astype(complex)) < gap))
    return (Symptom("differs", lambda op: op.data_type.is_inexact and is_near(op)),)


def _overflows(x: HostArray, y: HostArray) -> HostArray:
    return np.asarray((x == np.iinfo(x.dtype).min) & (y == -1))


def _outgrows_a_double(x: HostArray, y: HostArray) -> HostArray:
    return np.asarray(abs(x.astype(float) ** y) > min(2**53, np.iinfo(x.dtype).max))


_SHORTER_X = Fault(
    "The translator drops an arithmetic op's `axis` if X is the shorter operand",
    "legacy_op('elementwise_add', X=float32([10, 20]), Y=float32(counting(2, 2)), axis=0)",
    paddle2="float32 2x2 [11, 12, 23, 24]",
    paddle3="float32 2x2 [11, 22, 13, 24]",
    minigraph="float32 2x2 [11, 12, 23, 24]",
    shows=_misaligned(lambda op: _trailing(op) and op.X.ndim < op.Y.ndim, "pir_translated"),
)
_NO_AXIS = Fault(
    "The translator drops the `axis` of `elementwise_pow` and of the comparisons",
    "legacy_op('elementwise_pow', X=float32(counting(2, 2)), Y=float32([1, 2]), axis=0)",
    paddle2="float32 2x2 [1, 2, 9, 16]",
    paddle3="float32 2x2 [1, 4, 3, 16]",
    minigraph="float32 2x2 [1, 2, 9, 16]",
    shows=_misaligned(_trailing, "pir_translated"),
)
_NO_AXIS_IN_GRADIENT = Fault(
    "The gradients of `elementwise_max`, `elementwise_min` and `elementwise_pow` ignore `axis`",
    "grad(legacy_op('elementwise_max', X=float32(counting(2, 2)), Y=float32([0, 5]), axis=0))",
    paddle2="float32 2x2 [1, 0, 3, 0]; float32 [0, 6]",
    paddle3="float32 2x2 [1, 0, 3, 0]; float32 [0, 6]",
    minigraph="float32 2x2 [1, 2, 0, 0]; float32 [0, 7]",
    shows=_misaligned(_trailing, "legacy pir_translated", "gradient"),
)
_LOWEST_BY_MINUS_1 = Fault(
    "Dividing the lowest int32 or int64 by -1 crashes, even for a remainder",
    "paddle.remainder(int32([-(2**31)]), int32([-1]))",
    paddle2="crash",
    paddle3="crash",
    minigraph="int32 [0]",
    shows=(Symptom("crashes", lambda op: op.data_type in INDICES and _some_pair(_overflows)(op)),),
)
CONJUGATED_TWICE = Fault(
    "A complex tensor's power of a tensor conjugates the incoming gradient",
    "grad(complex128([1]) ** complex128([2]), [1j])",
    paddle2="NotImplementedError",
    paddle3="complex128 [-2j]; complex128 [-0j]",
    minigraph="complex128 [2j]; complex128 [0j]",
    shows=(
        Symptom(
            "differs",
            lambda op: (
                op.data_type in COMPLEXES
                and any(weights.imag.any() for weights in op.cotangents.values())
                and (op.op_type == "elementwise_pow" or op.FactorTensor is not None)
            ),
            kind="gradient",
        ),
    ),
)

PASSES_ANY_NAN = Changed(
    (3, 1),
    "`maximum` and `minimum` pass on a nan from either side",
    "paddle.maximum(float32([nan, 1]), float32([1, nan]))",
    before="float32 [1, nan]",
    after="float32 [nan, nan]",
    shows=(Symptom("differs", _some_pair(lambda x, y: (x != x) | (y != y)), kind="forward"),),
)
_EXTREMA: list[Difference] = [
    _NO_AXIS_IN_GRADIENT,
    _SHORTER_X,
    Changed(
        (3, 1),
        "At a tie, `maximum` and `minimum` share the gradient",
        "grad(paddle.maximum(float32([1]), float32([1])))",
        before="float32 [0]; float32 [1]",
        after="float32 [0.5]; float32 [0.5]",
        shows=(Symptom("differs", _some_pair(np.equal), kind="gradient"),),
    ),
    PASSES_ANY_NAN,
    Departure(
        "The loser of `maximum` or `minimum` gets 0 even from an infinite gradient",
        "grad(paddle.maximum(float32([1]), float32([2])), [inf])",
        paddle2="float32 [nan]; float32 [inf]",
        paddle3="float32 [nan]; float32 [nan]",
        minigraph="float32 [0]; float32 [inf]",
        shows=(
            Symptom(
                "differs",
                lambda op: not all(np.isfinite(w).all() for w in op.cotangents.values()),
                kind="gradient",
            ),
        ),
    ),
]

_COMPARISONS: list[Difference] = [
    _NO_AXIS,
    Fault(
        "A comparison's shape ignores `axis`",
        "legacy_op('less_than', X=float32([[1]]), Y=float32([1, 2]), axis=0)",
        paddle2="bool 1x2 [False, True]",
        paddle3="bool 1x2 [False, True]",
        minigraph="bool 2x1 [False, True]",
        shows=(
            *_misaligned(_axis_decides_the_shape, "legacy"),
            Symptom("crashes", _axis_decides_the_shape, routes="legacy"),  # it writes past the end
        ),
    ),
]
EQUAL_WITHIN_1E_15 = Fault(
    "`equal` and `not_equal` take floats within 1e-15 for equal",
    "paddle.equal(float32([0]), float32([1e-20]))",
    paddle2="bool [True]",
    paddle3="bool [True]",
    minigraph="bool [False]",
    shows=_nearer_than(1e-15),
)
EQUAL_WITHIN_1E_8 = Changed(
    (3, 1),
    "`equal` and `not_equal` tell apart floats that are within 1e-8",
    "paddle.equal(float32([0]), float32([1e-9]))",
    before="bool [True]",
    after="bool [False]",
    shows=_nearer_than(1e-8),
)
_EQUALITY: list[Difference] = [
    *_COMPARISONS,
    EQUAL_WITHIN_1E_15,
    EQUAL_WITHIN_1E_8,
]

DIFFERENCES: dict[str, list[Difference]] = {
    "elementwise_add": [_SHORTER_X],
    "elementwise_sub": [_SHORTER_X],
    "elementwise_mul": [
        _SHORTER_X,
        Departure(
            "`subtract` and `multiply` take the small integers that `add` takes",
            "paddle.multiply(int8([6, 2]), int8([2, 1]))",
            paddle2="TypeError",
            paddle3="RuntimeError",
            minigraph="int8 [12, 2]",
        ),
    ],
    "elementwise_div": [
        _SHORTER_X,
        _LOWEST_BY_MINUS_1,
        Changed(
            (3, 0),
            "`divide` makes floats of integers",
            "paddle.divide(int32([7]), int32([2]))",
            before="int32 [3]",
            after="float32 [3.5]",
        ),
        Changed(
            (3, 0),
            "`divide` takes an integer zero as a float zero",
            "paddle.divide(int32([1]), int32([0]))",
            before="EnforceNotMet",
            after="float32 [inf]",
        ),
        Departure(
            "`_C_ops.divide` builds just the op, which truncates integers",
            "paddle._C_ops.divide(int32([7]), int32([2]))",
            paddle2="ValueError",
            paddle3="float32 [3.5]",
            minigraph="int32 [3]",
            shows=(
                Symptom(
                    "differs",
                    lambda op: op.data_type in INTEGERS,
                    routes="pir",
                    says="it is float32",
                ),
            ),
        ),
    ],
    "elementwise_floordiv": [
        _SHORTER_X,
        _LOWEST_BY_MINUS_1,
        Departure(
            "An integer `//` or `%` by zero is a ValueError",
            "paddle.floor_divide(int32([1]), int32([0]))",
            paddle2="EnforceNotMet",
            paddle3="EnforceNotMet",
            minigraph="ValueError",
        ),
    ],
    "elementwise_mod": [
        _SHORTER_X,
        _LOWEST_BY_MINUS_1,
        Changed(
            (3, 0),
            "`remainder` has a gradient",
            "grad(float32([1.5, 2.25, 7]) % float32([0.5, 2, 4]))",
            before="None; None",
            after="float32 [1, 2, 3]; float32 [-3, -2, -3]",
            shows=(Symptom("differs refuses", kind="gradient", says="has 0 result|NoneType"),),
        ),
        Fault(
            "The translator refuses the gradient of `elementwise_mod`",
            "grad(legacy_op('elementwise_mod', X=float32([7]), Y=float32([2])))",
            paddle2="None; None",
            paddle3="ValueError",
            minigraph="float32 [1]; float32 [-3]",
            shows=(
                Symptom(
                    "refuses",
                    kind="gradient",
                    routes="pir_translated",
                    says="not found when parsing op remainder_grad",
                ),
            ),
        ),
        Fault(
            "The gradient of `remainder` uses floor(x / y), which is not always `x // y`",
            "grad(float64([1]) % float64([0.1]))",
            paddle2="None; None",
            paddle3="float64 [1]; float64 [-10]",
            minigraph="float64 [1]; float64 [-9]",
            shows=(
                Symptom(
                    "differs",
                    _some_pair(lambda x, y: (np.floor(x / y) != x // y) & ~np.isnan(x / y)),
                    kind="gradient",
                    results="Y",
                ),
            ),
        ),
    ],
    "elementwise_max": _EXTREMA,
    "elementwise_min": _EXTREMA,
    "elementwise_pow": [
        _NO_AXIS_IN_GRADIENT,
        _NO_AXIS,
        CONJUGATED_TWICE,
        Changed(
            (3, 1),
            "A tensor's power of a tensor has no nan in its gradients at a base of 0",
            "grad(float32([0, 0]) ** float32([0, 2]))",
            before="float32 [nan, 0]; float32 [-inf, nan]",
            after="float32 [0, 0]; float32 [0, 0]",
            shows=(
                Symptom("differs", _some_pair(lambda x, y: (x == 0) & (y >= 0)), kind="gradient"),
            ),
        ),
        Fault(
            "An integer power passes through a float",
            "int64([3]) ** int64([39])",
            paddle2="int64 [4052555153018976256]",
            paddle3="int64 [4052555153018976256]",
            minigraph="int64 [4052555153018976267]",
            shows=(
                Symptom(
                    "differs",
                    lambda op: op.data_type in INDICES and _some_pair(_outgrows_a_double)(op),
                ),
            ),
        ),
    ],
    "equal": _EQUALITY,
    "not_equal": _EQUALITY,
    "less_than": _COMPARISONS,
    "less_equal": _COMPARISONS,
    "greater_than": _COMPARISONS,
    "greater_equal": _COMPARISONS,
}
"""By legacy op."""

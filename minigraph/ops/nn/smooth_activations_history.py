"""Where Paddle's softplus and its relatives differ from ours, or among its releases."""

import numpy as np

from minigraph.core.dtypes import COMPLEXES, bfloat16, float16, float32
from minigraph.core.types import HostArray
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import (
    CaseView,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    NewAttr,
    Symptom,
)
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.fields import Legacy, Pir
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.pointwise import COARSE_COMPLEX_EXP
from minigraph.ops.nn.smooth_activations import (
    logsigmoid_op,
    mish_op,
    softplus_op,
    softsign_op,
    stanh_op,
)
from minigraph.ops.nn.thresholds_history import EXACT_THRESHOLD


def _softplus_argument(op: CaseView) -> HostArray:
    """What the op takes log(1 + exp(...)) of."""
    factor = op.arguments.get("beta", -1 if op.op_type == "logsigmoid" else 1)
    return np.asarray(factor * op.X.real, np.float64)


def _overflows(op: CaseView) -> bool:
    steep = _softplus_argument(op)
    return bool(((steep > np.log(np.finfo(op.X.dtype).max)) & (steep <= op.threshold)).any())


_KEEPS_SMALL_RESULTS = Departure(
    "`softplus`, `mish` and `log_sigmoid` keep small results, which Paddle's sum with 1 loses",
    "F.softplus(float32([-30])) > 0",
    paddle2="bool [False]",
    paddle3="bool [False]",
    minigraph="bool [True]",
    # The error is absolute, so it shows only if most results are small.
    shows=(Symptom("differs", lambda op: 2 * np.sum(_softplus_argument(op) < -2) >= op.X.size),),
)
_WIDE_ATTRIBUTES = Changed(
    (3, 3),
    "`softplus` keeps a float64 beta and threshold",
    "paddle.floor(F.softplus(float64([1]), 0.1) * 2**23)",
    before="float64 [62444516]",
    after="float64 [62444517]",
)
softplus_op.record(
    Checkpoint("it has a beta and a threshold", NewAttr("beta", 1.0), NewAttr("threshold", 20.0)),
    _WIDE_ATTRIBUTES,
    EXACT_THRESHOLD,
    _KEEPS_SMALL_RESULTS,
    COARSE_COMPLEX_EXP,
    Fault(
        "`softplus` overflows below a large threshold",
        "F.softplus(float32([100]), 1, 200)",
        paddle2="float32 [inf]",
        paddle3="float32 [inf]",
        minigraph="float32 [100]",
        shows=(Symptom("differs", _overflows, kind="forward"),),
    ),
    Fault(
        "On oneDNN, which runs it for bfloat16, `softplus` loses its beta",
        "F.softplus(bfloat16([7]))",
        paddle2="NotImplementedError",
        paddle3="varies",
        minigraph="bfloat16 [7]",
        shows=(Symptom("differs", lambda op: op.data_type is bfloat16, since=(3, 0)),),
    ),
)


def softplus_in_steps(build: Build, x: Operand, beta: float, threshold: float) -> Operand:
    """With ops of their own for the beta and the threshold, as the steps of its kernel."""
    in_pir = in_pir_terms(build)
    steepness, bound = (in_pir("pd_op.full", (), number, x.dtype) for number in (beta, threshold))
    steep = in_pir("pd_op.multiply", x, steepness)
    curve = in_pir(softplus_op, steep, beta=1.0, threshold=float(np.ceil(max(threshold, 20))))
    is_straight = in_pir("pd_op.greater_than", steep, bound)
    return in_pir("pd_op.where", is_straight, x, in_pir("pd_op.divide", curve, steepness))


def _with_exact_attributes(build: Build, x: Operand, *numbers: float) -> Operand | None:
    if x.dtype in COMPLEXES or all(survives_narrowing(number, x.dtype) for number in numbers):
        return None
    return softplus_in_steps(build, x, *numbers)


@softplus_op.written_as(_WIDE_ATTRIBUTES)
def _(build: Build, op: Pir.softplus) -> Operand | None:
    return _with_exact_attributes(build, op.x, op.beta, op.threshold)


@softplus_op.legacy.written_as(_WIDE_ATTRIBUTES)
def _(build: Build, op: Legacy.softplus) -> Operand | None:
    return _with_exact_attributes(build, op.X, op.beta, op.threshold)


mish_op.record(
    Checkpoint("oneDNN may run it"),
    EXACT_THRESHOLD,
    _KEEPS_SMALL_RESULTS,
    Fault(
        "The gradient of `mish` at an infinity is nan",
        "grad(F.mish(float32([inf])))",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [1]",
        shows=(Symptom("differs", lambda op: np.isinf(op.X).any(), kind="gradient"),),
    ),
    Fault(
        "Beyond a low threshold, the gradient of `mish` is not that of its result",
        "grad(legacy_op('mish', X=float32([1]), threshold=0.5))",
        paddle2="float32 [1.0270686]",
        paddle3="float32 [1.0270686]",
        minigraph="float32 [1.1815685]",
        shows=(
            Symptom(
                "differs", lambda op: ((op.threshold < op.X) & (op.X < 20)).any(), kind="gradient"
            ),
        ),
    ),
)
logsigmoid_op.record(_KEEPS_SMALL_RESULTS, COARSE_COMPLEX_EXP)
softsign_op.record(
    Fault(
        "The gradient of a complex `softsign` is wrong, and nan at 0",
        "grad(legacy_op('softsign', X=complex64([0])))",
        paddle2="complex64 [(nan+nanj)]",
        paddle3="complex64 [(nan+nanj)]",
        minigraph="complex64 [(1+0j)]",
        shows=(Symptom("differs", lambda op: op.data_type in COMPLEXES, kind="gradient"),),
    )
)
stanh_op.record(
    Departure(
        "A float32 `stanh` has NumPy's last bits, which its gradient magnifies far from 0",
        "paddle.stanh(float32([8]), 1.0, 1.0) < 1",
        paddle2="bool [False]",
        paddle3="bool [False]",
        minigraph="bool [True]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.data_type is float32 and (abs(op.X * op.scale_a) > 2).any(),
                kind="gradient",
                within=float16,
            ),
        ),
    )
)

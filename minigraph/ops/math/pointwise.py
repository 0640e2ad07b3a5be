"""abs, exp and sqrt, and how to define any op that is a function of each element alone."""

from functools import partial
from typing import Literal

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, RegularOp, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy
from minigraph.ir.onnx_rules import ONNX_NUMBERS, same_in_onnx
from minigraph.kernels.math import pointwise as k
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.cast import cast, legacy_cast, pir_cast
from minigraph.tracing import BinaryKernel, Symbol, UnaryKernel

IS_TEST = {"is_test": None}
"""Early releases put this attribute on every activation, as a hint for oneDNN."""


def pointwise_op(
    name: str,
    forward: UnaryKernel,
    gradient: BinaryKernel,
    at: Literal["x", "out"],
    legacy_name: str = "",
    **fixed: float,
) -> RegularOp[..., Symbol]:
    """An op with no attributes. `gradient` reads the input or the result, as `at` says.

    `fixed` holds the attributes that only the legacy op has. Paddle 2.6 and 3 compute with these
    values whatever a file says, so no op of theirs could stand for another.
    """

    @op(name, legacy=LegacyForm(legacy_name, ignores=IS_TEST, fixes=fixed), dtypes=forward.dtypes)
    def pointwise(x: Symbol) -> Symbol:
        return forward(x)

    def at_input(x: Symbol, out_grad: Symbol) -> Symbol:
        return gradient(x, out_grad)

    def at_result(out: Symbol, out_grad: Symbol) -> Symbol:
        return gradient(out, out_grad)

    pointwise.grad("x")(at_input if at == "x" else at_result)
    return pointwise


def as_float(x: Operand) -> Operand:
    """`x`, or if it holds integers, those as float32 whatever the default dtype, as in Paddle."""
    return cast(x, dtypes.float32) if require_tensor(x).dtype in dtypes.INTEGERS else x


_NO_INTEGERS = Departure(
    "The ops for `exp`, `expm1` and the logarithms take no integers; a file's is read with a cast",
    "legacy_op('exp', X=int32([0]))",
    paddle2="float32 [1]",
    paddle3="float32 [1]",
    minigraph="TypeError",
)


def reads_integers_as_floats(*ops: RegularOp[..., Symbol]) -> None:
    """Paddle's kernels for these give float32 for integers, whatever the file declares."""

    def read(definition: RegularOp[..., Symbol], build: Build, op: OpView) -> Operand | None:
        [x] = vars(op).values()
        if x.dtype not in dtypes.INDICES:
            return None
        build = in_pir_terms(build)
        return build(definition, build(pir_cast, x, dtypes.float32))

    for each in ops:
        each.record(_NO_INTEGERS)
        for form in (each, each.legacy):
            form.read_as(_NO_INTEGERS)(partial(read, each))


@legacy_cast.read_as(_NO_INTEGERS)
def _(build: Build, op: Legacy.cast) -> Operand | None:
    """A cast of such a result names the declared dtype, which Paddle does not heed."""
    if op.in_dtype not in dtypes.INDICES or op.X.dtype is not dtypes.float32:
        return None
    return build(legacy_cast, op.X, in_dtype=op.X.dtype, out_dtype=op.out_dtype)


legacy_cast.record(_NO_INTEGERS)

abs_op = pointwise_op("abs", k.magnitude, k.magnitude_grad, "x")
exp_op = pointwise_op("exp", k.exp, k.exp_grad, "out")
sqrt_op = pointwise_op("sqrt", k.sqrt, k.sqrt_grad, "out")
reads_integers_as_floats(exp_op)


@export("paddle", method=True)
def abs(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """|x|, which is real for a complex x. The gradient at 0 is 0."""
    require_default("out", out, None)
    return emit(abs_op, x, name=name)


@export("paddle", method=True)
def exp(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """e to the power of x. Integers give float32."""
    require_default("out", out, None)
    return emit(exp_op, as_float(x), name=name)


@export("paddle", method=True)
def sqrt(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The square root, or nan for a negative real number. Integers give float32."""
    require_default("out", out, None)
    return emit(sqrt_op, as_float(x), name=name)


same_in_onnx(abs_op, "Abs", ONNX_NUMBERS)
same_in_onnx(exp_op, "Exp")
same_in_onnx(sqrt_op, "Sqrt")


abs_op.record(
    Changed(
        (3, 0),
        "Python's `abs` takes a tensor",
        "abs(float32([-2]))",
        before="TypeError",
        after="float32 [2]",
    )
)


def _has_an_extreme_float32(op: CaseView) -> bool:
    if op.data_type is not dtypes.float32 or op.X.size < 8:
        return False
    is_tiny = (np.abs(op.X) < np.finfo(np.float32).tiny) & ((op.X != 0) | np.signbit(op.X))
    return bool((is_tiny | (np.inf == op.X)).any())


FLOATS_OF_INTEGERS = Changed(
    (3, 0),
    "`sqrt`, `tanh`, `sigmoid`, `sin` and their like make float32 of integers",
    "paddle.sqrt(int32([1, 4]))",
    before="TypeError",
    after="float32 [1, 2]",
)
sqrt_op.record(
    FLOATS_OF_INTEGERS,
    Changed(
        (3, 0),
        "`sqrt` and `tanh` take complex numbers",
        "paddle.sqrt(complex64([1+2j]))",
        before="TypeError",
        after="complex64 [(1.2720196+0.7861514j)]",
    ),
    Fault(
        "Among 8 or more float32s, `sqrt` gives nan for inf, and 0 for a subnormal or -0.0",
        "paddle.sqrt(float32([inf] * 8))[0]",
        paddle2="float32 nan",
        paddle3="float32 nan",
        minigraph="float32 inf",
        shows=(Symptom("differs", _has_an_extreme_float32),),
    ),
)


COARSE_COMPLEX_EXP = Fault(
    "A complex128 `exp` has a float32's precision, within `sigmoid` and `silu` too",
    "paddle.exp(complex128([1j]))",
    paddle2="complex128 [(0.5403022766113281+0.8414709568023682j)]",
    paddle3="complex128 [(0.5403022766113281+0.8414709568023682j)]",
    minigraph="complex128 [(0.5403023058681398+0.8414709848078965j)]",
    shows=(
        Symptom("differs", lambda op: op.data_type is dtypes.complex128, within=dtypes.float32),
    ),
)
exp_op.record(
    COARSE_COMPLEX_EXP,
    Fault(
        "Among 8 or more float32s, `exp` never falls below 2.9e-39",
        "paddle.exp(float32([-inf] * 8))[0]",
        paddle2="float32 2.938265e-39",
        paddle3="float32 2.938265e-39",
        minigraph="float32 0",
        shows=(
            Symptom(
                "differs",
                # A result of an ordinary size would hide it.
                lambda op: (
                    op.data_type is dtypes.float32
                    and op.X.size >= 8
                    and not (np.abs(op.X) < 80).any()
                ),
            ),
        ),
    ),
)

BLOCKS_ANY_GRADIENT = Departure(
    "Where `dropout` or an activation is flat, its gradient is 0 even if inf or nan comes back",
    "grad(F.relu(float32([-1])), [inf])",
    paddle2="float32 [nan]",
    paddle3="float32 [nan]",
    minigraph="float32 [0]",
    shows=(
        Symptom("differs", lambda op: not np.isfinite(op.cotangents["Out"]).all(), kind="gradient"),
    ),
)

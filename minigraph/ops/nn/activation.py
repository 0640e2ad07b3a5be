"""Activation functions."""

import math
from typing import Annotated

import numpy as np

from minigraph.core.dtypes import FLOATS, float16, float32
from minigraph.core.errors import require_default
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import (
    BugfixWithBehaviorChanged,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    Symptom,
)
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide, survives_narrowing
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.ir.pir import PirOp, Value
from minigraph.kernels.math import pointwise as k
from minigraph.kernels.math import unary
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.pointwise import (
    BLOCKS_ANY_GRADIENT,
    COARSE_COMPLEX_EXP,
    IS_TEST,
    as_float,
    pointwise_op,
)
from minigraph.ops.nn.exponential_units import elu_op, selu_op
from minigraph.ops.nn.smooth_activations import mish_op, softplus_op, softsign_op
from minigraph.ops.nn.softmax import log_softmax_op, softmax_op
from minigraph.ops.provenance import kind_of
from minigraph.tracing import Symbol

relu_op = pointwise_op("relu", unary.relu, unary.relu_grad, "out")
relu6_op = pointwise_op("relu6", k.relu6, k.relu6_grad, "out", threshold=6.0)
sigmoid_op = pointwise_op("sigmoid", k.sigmoid, k.sigmoid_grad, "out")
tanh_op = pointwise_op("tanh", k.tanh, k.tanh_grad, "out")
silu_op = pointwise_op("silu", k.silu, k.silu_grad, "x")
swish_op = pointwise_op("swish", k.silu, k.silu_grad, "x", beta=1.0)
hardswish_op = pointwise_op(
    "hardswish",
    k.hard_swish,
    k.hard_swish_grad,
    "x",
    "hard_swish",
    threshold=6.0,
    scale=6.0,
    offset=3.0,
)


@export("nn.functional")
def relu(x: Operand, name: str | None = None) -> Operand:
    """max(x, 0), whose gradient at 0 is 0."""
    return emit(relu_op, x, name=name)


@export("nn.functional")
def relu6(x: Operand, name: str | None = None) -> Operand:
    """x confined to [0, 6]. The gradient at either end is 0."""
    return emit(relu6_op, x, name=name)


@export("paddle", "nn.functional", method=True)
def sigmoid(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """1 / (1 + exp(-x)). Integers give float32."""
    require_default("out", out, None)
    return emit(sigmoid_op, as_float(x), name=name)


@export("paddle", "nn.functional", method=True)
def tanh(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The hyperbolic tangent. Integers give float32."""
    require_default("out", out, None)
    return emit(tanh_op, as_float(x), name=name)


@export("nn.functional")
def silu(x: Operand, inplace: bool = False, name: str | None = None) -> Operand:
    """x * sigmoid(x)."""
    require_default("inplace", inplace, False)
    return emit(silu_op, x, name=name)


@export("nn.functional")
def swish(x: Operand, name: str | None = None) -> Operand:
    """The same function as `silu`, as an op of another name."""
    return emit(swish_op, x, name=name)


@export("nn.functional")
def hardswish(x: Operand, name: str | None = None) -> Operand:
    """x * relu6(x + 3) / 6. The gradient is 0 at -3, and 1 at 3."""
    return emit(hardswish_op, x, name=name)


@op("leaky_relu", dtypes=FLOATS, legacy=LegacyForm(ignores=IS_TEST), negative_slope="alpha")
def leaky_relu_op(x: Symbol, *, negative_slope: Annotated[float, Wide(since=4)] = 0.02) -> Symbol:
    return unary.leaky_relu(x, negative_slope)


@leaky_relu_op.grad("x")
def _(x: Symbol, out_grad: Symbol, negative_slope: float) -> Symbol:
    return unary.leaky_relu_grad(x, out_grad, negative_slope)


def _as_a_maximum(build: Build, op: Legacy.leaky_relu) -> Operand | None:
    if op.alpha > 1:
        return build("elementwise_max", op.X, build("scale", op.X, scale=op.alpha))
    return None


_WIDE_SLOPE = Changed(
    (3, 3),
    "`leaky_relu` keeps a float64 slope",
    "F.leaky_relu(float64([-1]), 0.1)",
    before="float64 [-0.10000000149011612]",
    after="float64 [-0.1]",
)
leaky_relu_op.record(
    Checkpoint("it was max(x, alpha * x)", BugfixWithBehaviorChanged(_as_a_maximum)),
    _WIDE_SLOPE,
    Departure(
        "`leaky_relu` multiplies -inf by a slope of 0, as it does by any other",
        "F.leaky_relu(float32([-inf]), 0.0)",
        paddle2="float32 [-inf]",
        paddle3="float32 [-inf]",
        minigraph="float32 [nan]",
        shows=(
            Symptom("differs", lambda op: not op.alpha and (-np.inf == op.X).any(), kind="forward"),
        ),
    ),
    Fault(
        "`fc` with the activation `leaky_relu` crashes, raises or gives a wrong number",
        "paddle.static.nn.fc(float32([[-1]]), 1, 1, paddle.nn.initializer.Constant(1), None, "
        "'leaky_relu')",
        paddle2="float32 1x1 [-0.02]",
        paddle3="varies",
        minigraph="float32 1x1 [-0.02]",
    ),
)


def _with_an_exact_slope(build: Build, x: Operand, slope: float) -> Operand | None:
    if survives_narrowing(slope, x.dtype):
        return None
    in_pir = in_pir_terms(build)
    zero, factor = (in_pir("pd_op.full", (), number, x.dtype) for number in (0.0, slope))
    is_negative = in_pir("pd_op.less_than", x, zero)
    return in_pir("pd_op.where", is_negative, in_pir("pd_op.multiply", x, factor), x)


@leaky_relu_op.written_as(_WIDE_SLOPE)
def _(build: Build, op: Pir.leaky_relu) -> Operand | None:
    return _with_an_exact_slope(build, op.x, op.negative_slope)


@leaky_relu_op.legacy.written_as(_WIDE_SLOPE)
def _(build: Build, op: Legacy.leaky_relu) -> Operand | None:
    return _with_an_exact_slope(build, op.X, op.alpha)


@export("nn.functional")
def leaky_relu(x: Operand, negative_slope: float = 0.01, name: str | None = None) -> Operand:
    """x from 0 up, and negative_slope * x below. The gradient at 0 is 1."""
    return emit(leaky_relu_op, x, negative_slope, name=name)


@op("hardsigmoid", dtypes=FLOATS, legacy=LegacyForm("hard_sigmoid", ignores=IS_TEST))
def hardsigmoid_op(x: Symbol, *, slope: float = 0.2, offset: float = 0.5) -> Symbol:
    return k.hard_sigmoid(x, slope, offset)


@hardsigmoid_op.grad("x")
def _(out: Symbol, out_grad: Symbol, slope: float) -> Symbol:
    return k.hard_sigmoid_grad(out, out_grad, slope)


@export("nn.functional")
def hardsigmoid(
    x: Operand, slope: float = 0.1666667, offset: float = 0.5, name: str | None = None
) -> Operand:
    """slope * x + offset, confined to [0, 1]. The gradient at either end is 0."""
    return emit(hardsigmoid_op, x, slope, offset, name=name)


@op("gelu", dtypes=FLOATS, legacy=LegacyForm(ignores=IS_TEST))
def gelu_op(x: Symbol, *, approximate: bool = False) -> Symbol:
    return (k.tanh_gelu if approximate else k.gelu)(x)


@gelu_op.grad("x")
def _(x: Symbol, out_grad: Symbol, approximate: bool) -> Symbol:
    return (k.tanh_gelu_grad if approximate else k.gelu_grad)(x, out_grad)


@export("nn.functional")
def gelu(x: Operand, approximate: bool | str = False, name: str | None = None) -> Operand:
    """x times the standard normal distribution function; with True or "tanh", its tanh form."""
    if isinstance(approximate, str):
        if approximate not in ("tanh", "none"):
            raise ValueError(f"approximate must be a bool, 'tanh' or 'none', not {approximate!r}")
        approximate = approximate == "tanh"
    return emit(gelu_op, x, approximate, name=name)


_BY_NAME: dict[str, PirOp[..., Symbol]] = {
    "relu": relu_op,
    "relu6": relu6_op,
    "leaky_relu": leaky_relu_op,
    "sigmoid": sigmoid_op,
    "hardsigmoid": hardsigmoid_op,
    "tanh": tanh_op,
    "silu": silu_op,
    "swish": swish_op,
    "hardswish": hardswish_op,
    "gelu": gelu_op,
    "softmax": softmax_op,
    "elu": elu_op,
    "selu": selu_op,
    "mish": mish_op,
    "softplus": softplus_op,
    "softsign": softsign_op,
    "log_softmax": log_softmax_op,
    "hard_sigmoid": hardsigmoid_op,
    "hard_swish": hardswish_op,
}


def activate(x: Operand, activation: str | None) -> Operand:
    """For the `act` argument of other functions, which names an op and takes its defaults."""
    if activation is not None and activation not in _BY_NAME:
        raise ValueError(f"the activation must be one of {list(_BY_NAME)}, but is {activation!r}")
    return x if activation is None else emit(_BY_NAME[activation], x)


same_in_onnx(relu_op, "Relu")
same_in_onnx(tanh_op, "Tanh")
same_in_onnx(hardswish_op, "HardSwish", (float16, float32))  # its 1/6 is a float32


_ARITHMETIC = ("add", "multiply", "scale")


def _is_magnified(x: Value, steps: int = 3) -> bool:
    """Whether a root or a logarithm is taken of it, after a little arithmetic at most."""
    return any(
        kind_of(user) in ("sqrt", "rsqrt", "log")
        or (steps and kind_of(user) in _ARITHMETIC and _is_magnified(user.result(0), steps - 1))
        for user in x.all_used_ops()
    )


@to_onnx(sigmoid_op)
def _(onnx: OnnxBuilder, op: Pir.sigmoid) -> Wire:
    """ONNX Runtime's is off by 1e-7 however small it is, which PicoDet's root makes 3e-4."""
    assert isinstance(op.x, Value)
    own = (user.result(0) for user in op.x.all_used_ops() if user.definition is sigmoid_op)
    if not any(map(_is_magnified, own)):
        return onnx("Sigmoid", op.x)
    return onnx("Reciprocal", onnx("Add", onnx("Exp", onnx("Neg", op.x)), 1))


@to_onnx(relu6_op)
def _(onnx: OnnxBuilder, op: Pir.relu6) -> Wire:
    return onnx("Clip", op.x, 0, 6)


@to_onnx(leaky_relu_op)
def _(onnx: OnnxBuilder, op: Pir.leaky_relu) -> Wire:
    return onnx("LeakyRelu", op.x, alpha=float(op.negative_slope))


@to_onnx(silu_op)
@to_onnx(swish_op)
def _(onnx: OnnxBuilder, op: Pir.silu | Pir.swish) -> Wire:
    return onnx("Mul", op.x, onnx("Sigmoid", op.x))


@to_onnx(hardsigmoid_op)
def _(onnx: OnnxBuilder, op: Pir.hardsigmoid) -> Wire:
    return onnx("HardSigmoid", op.x, alpha=float(op.slope), beta=float(op.offset))


@to_onnx(gelu_op)
def _(onnx: OnnxBuilder, op: Pir.gelu) -> Wire:
    if op.approximate:
        cubic = onnx("Add", op.x, onnx("Mul", onnx("Pow", op.x, 3), 0.044715))
        curve = onnx("Tanh", onnx("Mul", cubic, math.sqrt(2 / math.pi)))
    else:
        curve = onnx("Erf", onnx("Div", op.x, math.sqrt(2)))
    return onnx("Mul", onnx("Mul", op.x, onnx("Add", curve, 1)), 0.5)


_NO_SLOPE_AT_INFINITY = Fault(
    "The gradient of `gelu`, `silu`, `swish` or `hardswish` at an infinity is not finite",
    "grad(F.gelu(float32([inf])))",
    paddle2="float32 [nan]",
    paddle3="float32 [nan]",
    minigraph="float32 [1]",
    shows=(Symptom("differs", lambda op: np.isinf(op.X).any(), kind="gradient"),),
)
for _op in (relu_op, relu6_op, hardsigmoid_op, hardswish_op):
    _op.record(BLOCKS_ANY_GRADIENT)
sigmoid_op.record(COARSE_COMPLEX_EXP)
hardswish_op.record(_NO_SLOPE_AT_INFINITY)
swish_op.record(
    _NO_SLOPE_AT_INFINITY,
    Fault(
        "The gradient of `swish` cancels to 0 where x - 1 rounds to x",
        "grad(F.swish(float32([1e8])))",
        paddle2="float32 [0]",
        paddle3="float32 [0]",
        minigraph="float32 [1]",
        shows=(
            Symptom(
                "differs",
                lambda op: (op.X.real > 1 / np.finfo(op.X.dtype).eps).any(),
                kind="gradient",
            ),
        ),
    ),
)
silu_op.record(
    _NO_SLOPE_AT_INFINITY,
    COARSE_COMPLEX_EXP,
    Fault(
        "The gradient of `silu` is nan where exp(-x) overflows",
        "grad(F.silu(float32([-100])))",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [0]",
        shows=(
            Symptom(
                "differs",
                lambda op: (-op.X.real > np.log(np.finfo(op.X.dtype).max)).any(),
                kind="gradient",
            ),
        ),
    ),
)
tanh_op.record(
    Departure(
        "A float32 `tanh` has NumPy's last bits, which its gradient magnifies far from 0",
        "paddle.tanh(float32([8])) < 1",
        paddle2="bool [False]",
        paddle3="bool [False]",
        minigraph="bool [True]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.data_type is float32 and (abs(op.X) > 2).any(),
                kind="gradient",
                within=float16,
            ),
        ),
    )
)
gelu_op.record(
    _NO_SLOPE_AT_INFINITY,
    Departure(
        "`gelu` keeps its digits well below 0, where Paddle's sum with 1 cancels",
        "F.gelu(float32([-6]), True) < 0",
        paddle2="bool [False]",
        paddle3="bool [False]",
        minigraph="bool [True]",
        # The error is absolute, so it shows only if most results are small.
        shows=(Symptom("differs", lambda op: 2 * np.sum(op.X < -2) >= np.count_nonzero(op.X) > 0),),
    ),
    Fault(
        "`gelu` of -inf is nan",
        "F.gelu(float32([-inf]))",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [0]",
        shows=(Symptom("differs", lambda op: (-np.inf == op.X).any(), kind="forward"),),
    ),
)

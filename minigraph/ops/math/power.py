"""pow, with a number for its exponent. With a tensor it is one of the binary ops."""

from minigraph.core import dtypes
from minigraph.core.dtypes import INDICES, DType
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.math import unary
from minigraph.ops.arguments import TensorLike, overridden
from minigraph.ops.manipulation.views import reshape_op
from minigraph.ops.math.binary import pir_elementwise_pow
from minigraph.ops.math.binary_history import CONJUGATED_TWICE
from minigraph.ops.math.cast import pir_cast
from minigraph.ops.math.promotion import is_number, promoted, with_number
from minigraph.tracing import Symbol


@legacy_op("pow", api_order="X FactorTensor|factor", dtypes=unary.pow_scalar.dtypes)
def legacy_pow(X: Symbol, FactorTensor: Symbol | None = None, *, factor: complex = 1.0) -> Symbol:
    return unary.pow_scalar(X, overridden(factor, FactorTensor))


@legacy_pow.gradient_op("X")
def legacy_pow_grad(
    X: Symbol, Out_GRAD: Symbol, FactorTensor: Symbol | None = None, *, factor: complex = 1.0
) -> Symbol:
    return unary.pow_scalar_grad(X, Out_GRAD, overridden(factor, FactorTensor))


@pir_op("pd_op.pow")
def pir_pow(x: Symbol, *, y: complex = 1.0) -> Symbol:
    return unary.pow_scalar(x, y)


@pir_pow.gradient_op("x")
def pir_pow_grad(x: Symbol, out_grad: Symbol, *, y: complex = 1.0) -> Symbol:
    return unary.pow_scalar_grad(x, out_grad, y)


def _by_a_tensor(
    build: Build, x: Operand, factor: Operand, out_grad: Operand | None = None
) -> Operand:
    """PIR's pow has no such operand. Its binary op stands in, at pow's own precision."""
    wide = dtypes.float32 if x.dtype in (dtypes.float16, dtypes.bfloat16) else x.dtype

    def cast(value: Operand, to: DType = wide) -> Operand:
        return value if value.dtype is to else build(pir_cast, value, to)

    exponent = build(reshape_op, build("pd_op.share_data_", factor), ())
    if out_grad is None:
        return cast(build(pir_elementwise_pow, cast(x), cast(exponent)), x.dtype)
    of_x, _ = build(
        PirOp.named("pd_op.elementwise_pow_grad"), cast(x), cast(exponent), cast(out_grad)
    )
    return cast(of_x, x.dtype)


@to_pir(legacy_pow, pir_pow)
def _(build: Build, op: Legacy.pow) -> Operand:
    if op.FactorTensor is None:
        return build(pir_pow, op.X, y=op.factor)
    return _by_a_tensor(build, op.X, op.FactorTensor)


@to_pir(legacy_pow_grad)
def _(build: Build, op: Legacy.pow_grad) -> Operand:
    if op.FactorTensor is None:
        return build(pir_pow_grad, op.X, op.Out_GRAD, y=op.factor)
    return _by_a_tensor(build, op.X, op.FactorTensor, op.Out_GRAD)


@to_legacy(pir_pow)
def _(build: Build, op: Pir.pow) -> Operand:
    return build(legacy_pow, op.x, factor=op.y)


@to_legacy(pir_pow_grad)
def _(build: Build, op: Pir.pow_grad) -> Operand:
    return build(legacy_pow_grad, op.x, op.out_grad, factor=op.y)


# A file holds the exponent as a float32, and a tensor holds any other.
@legacy_pow.saved_as
def _(build: Build, op: Legacy.pow) -> Operand | None:
    if op.FactorTensor is not None:
        return build(legacy_pow, op.X, op.FactorTensor)
    if survives_narrowing(op.factor, op.X.dtype) or isinstance(op.factor, complex):
        return None
    exponent = build("fill_constant", dtype=op.X.dtype, str_value=repr(op.factor))
    return build("elementwise_pow", op.X, exponent)


@pir_pow.saved_as
def _(build: Build, op: Pir.pow) -> Operand | None:
    if survives_narrowing(op.y, op.x.dtype):
        return None
    return build(pir_elementwise_pow, op.x, build("pd_op.assign_value", (), op.x.dtype, (op.y,)))


@export("paddle", method=True)
def pow(x: Operand, y: TensorLike, name: str | None = None) -> Operand:
    """x ** y. A negative power of an integer truncates."""
    if isinstance(x, Operand) and x.dtype in INDICES and isinstance(y, float) and y.is_integer():
        y = int(y) if y >= 0 else y  # as in Paddle, the result keeps the dtype where it can
    return power(x, y, name)


@api
def power(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """The operator, in which any float makes floats of integers."""
    if isinstance(x, Operand) and is_number(y):
        return emit(pir_pow, *with_number(x, y), name=name)
    return emit(pir_elementwise_pow, *promoted(x, y), name=name)


@to_onnx(pir_pow)
def _(onnx: OnnxBuilder, op: Pir.pow) -> Wire:
    return onnx("Pow", op.x, op.y)


def _exponent(op: CaseView) -> complex:
    return complex(op.factor if op.FactorTensor is None else op.FactorTensor.item())


legacy_pow.record(
    Changed(
        (3, 0),
        "The gradient of a power is 0 where the power is constant",
        "grad(paddle.pow(float32([0, 2]), 0))",
        before="float32 [nan, 0]",
        after="float32 [0, 0]",
        shows=(
            Symptom("differs", lambda op: _exponent(op) == 0 and not op.X.all(), kind="gradient"),
        ),
    ),
    Fault(
        "The translator drops `pow`'s `FactorTensor`",
        "legacy_op('pow', X=float32([2]), FactorTensor=float32([3]), factor=1.0)",
        paddle2="float32 [8]",
        paddle3="float32 [2]",
        minigraph="float32 [8]",
        shows=(Symptom("differs", lambda op: _exponent(op) != op.factor, routes="pir_translated"),),
    ),
    Departure(
        "`pow` keeps a float64 `FactorTensor`",
        "legacy_op('pow', X=float64([2]), FactorTensor=float64([0.1]), factor=0.1)",
        paddle2="float64 [1.0717734636432956]",
        paddle3="float64 [1.0717734636432956]",
        minigraph="float64 [1.0717734625362931]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.FactorTensor is not None and op.FactorTensor.dtype == "float64",
                routes="legacy",
                within=dtypes.float32,
            ),
        ),
    ),
    CONJUGATED_TWICE,
    Fault(
        "`pow` truncates the exponent of an integer tensor",
        "paddle.pow(int32([4, 9]), 0.5)",
        paddle2="int32 [1, 1]",
        paddle3="int32 [1, 1]",
        minigraph="float32 [2, 3]",
    ),
    Fault(
        "A negative power of an integer hangs",
        "paddle.pow(int32([1, -1, 2]), -1)",
        paddle2="timeout",
        paddle3="timeout",
        minigraph="int32 [1, -1, 0]",
        shows=(Symptom("hangs", lambda op: op.data_type in INDICES and _exponent(op).real < 0),),
    ),
    Departure(
        "`pow` promotes a tensor and a number as `**` does",
        "paddle.pow(bool_([True, True]), 2)",
        paddle2="NotImplementedError",
        paddle3="TypeError",
        minigraph="int64 [1, 1]",
    ),
)

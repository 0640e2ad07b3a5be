"""Local response normalisation: the op of early files, and the function that replaced it."""

from minigraph.core.dtypes import FLOATS, float16, float32, float64
from minigraph.ir.common.history import Departure, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import channelwise
from minigraph.kernels.nn.channels import channel_axis
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.manipulation.pad import pad_op
from minigraph.ops.manipulation.slice import slice
from minigraph.ops.math.add_n import add_n
from minigraph.ops.math.binary import divide, multiply
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.math.power import pow
from minigraph.ops.math.scale import scale
from minigraph.ops.nn.layouts import as_image_layout
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.tracing import Symbol


def _layout(data_format: str) -> str:
    return "NCHW" if data_format == "AnyLayout" else data_format


@op("lrn", "out mid_out", dtypes=FLOATS, legacy=LegacyForm(ignores=IS_TEST))
def lrn_op(
    x: Symbol,
    *,
    n: int = 5,
    k: float = 2.0,
    alpha: float = 1e-4,
    beta: float = 0.75,
    data_format: str = "AnyLayout",
) -> tuple[Symbol, ...]:
    """x / (k + alpha * the sum of the squares in the n channels around it) ** beta."""
    return channelwise.local_response(x, n, k, alpha, beta, _layout(data_format))


@lrn_op.grad("x")
def _(
    x: Symbol, out_grad: Symbol, n: int, k: float, alpha: float, beta: float, data_format: str
) -> Symbol:
    return channelwise.local_response_grad(x, out_grad, n, k, alpha, beta, _layout(data_format))


@export("nn.functional")
def local_response_norm(
    x: Operand,
    size: int,
    alpha: float = 0.0001,
    beta: float = 0.75,
    k: float = 1.0,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """x / (k + alpha * the mean of the squares in the `size` channels around it) ** beta.

    An even size takes one more channel from before than from after.
    """
    if require_tensor(x).ndim < 3:
        raise ValueError(f"x needs a batch, channels and another axis, but is {x.type}")
    if size < 1:
        raise ValueError(f"size must be positive, but is {size}")
    axis = channel_axis(tuple(x.shape), as_image_layout(data_format))
    widths = [0] * (2 * x.ndim)
    widths[2 * axis : 2 * axis + 2] = size // 2, (size - 1) // 2
    squares = emit(pad_op, multiply(x, x), 0.0, widths)
    shifted = [slice(squares, [axis], [n], [n + 1 - size or FAR]) for n in range(size)]
    return named(divide(x, pow(scale(add_n(shifted), alpha / size, k), beta)), name)


@to_onnx(lrn_op, (float16, float32))
def _(onnx: OnnxBuilder, op: Pir.lrn) -> Wire:
    # ONNX's alpha is for the mean of the squares.
    how = {
        "size": op.n,
        "alpha": float(op.alpha * op.n),
        "beta": float(op.beta),
        "bias": float(op.k),
    }
    return channels_first(onnx, op.x, _layout(op.data_format), lambda x: onnx("LRN", x, **how))


lrn_op.record(
    Departure(
        "`lrn` can be built in PIR, where Paddle only loads it",
        "paddle._C_ops.lrn(float32(counting(1, 1, 1, 1)), 1, 1.0, 1.0, 1.0, 'NCHW')[0]",
        paddle2="AttributeError",
        paddle3="AttributeError",
        minigraph="float32 1x1x1x1 [0.5]",
        shows=(Symptom("refuses", routes="pir", says="has no attribute 'lrn'"),),
    ),
    Departure(
        "`lrn` takes float64",
        "legacy_op('lrn', 'Out MidOut', X=float64(counting(1, 1, 1, 1)), k=1.0, alpha=1.0, "
        "beta=1.0)[0]",
        paddle2="RuntimeError",
        paddle3="RuntimeError",
        minigraph="float64 1x1x1x1 [0.5]",
        shows=(Symptom("refuses", lambda op: op.data_type is float64, says="kernel"),),
    ),
)

"""rrelu and gumbel_softmax, which draw a random number for each element."""

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Changed, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import elementwise, unary
from minigraph.kernels.nn import noisy_activations as k
from minigraph.kernels.nn import softmax
from minigraph.kernels.philox import Stream
from minigraph.tracing import Symbol


@op("rrelu", "out noise", dtypes=FLOATS)
def rrelu_op(
    x: Symbol, *, lower: float = 1 / 8, upper: float = 1 / 3, is_test: bool = False, stream: Stream
) -> tuple[Symbol, ...]:
    return k.rrelu_inference(x, lower, upper) if is_test else k.rrelu(x, lower, upper, stream)


@rrelu_op.grad("x")
def _(noise: Symbol, out_grad: Symbol) -> Symbol:
    return elementwise.multiply(out_grad, noise)


@export("nn.functional")
def rrelu(
    x: Operand,
    lower: float = 1.0 / 8.0,
    upper: float = 1.0 / 3.0,
    training: bool = True,
    name: str | None = None,
) -> Operand:
    """A leaky relu with slopes that are uniform in [lower, upper] or, if not `training`, midway."""
    return emit(rrelu_op, x, lower, upper, not training, name=name)[0]


@to_onnx(rrelu_op)
def _(onnx: OnnxBuilder, op: Pir.rrelu) -> Wire:
    onnx.require(op.is_test, "it is in training")
    return onnx("LeakyRelu", op.x, alpha=(op.lower + op.upper) / 2)


rrelu_op.record(
    Changed(
        (3, 0),
        "`rrelu` takes bounds that are both 0 or both 1",
        "legacy_op('rrelu', 'Out Noise', X=float32([-2]), lower=1.0, upper=1.0)[0]",
        before="ValueError",
        after="float32 [-2]",
        shows=(Symptom("refuses", lambda op: op.lower == 1 or op.upper == 0, says="'RRelu_"),),
    )
)


@op("gumbel_softmax", dtypes=FLOATS)
def gumbel_softmax_op(
    x: Symbol, *, temperature: float = 1.0, hard: bool = False, axis: int = -1, stream: Stream
) -> Symbol:
    soft = softmax.softmax(k.perturbed(x, temperature, stream), axis)
    return unary.cast(k.greatest_as_one(soft, axis) if hard else soft, x.dtype)


@gumbel_softmax_op.grad("x")
def _(out: Symbol, out_grad: Symbol, temperature: float, axis: int) -> Symbol:
    return k.cooled(softmax.softmax_grad(out, out_grad, axis), temperature)


@export("nn.functional")
def gumbel_softmax(
    x: Operand,
    temperature: float = 1.0,
    hard: bool = False,
    axis: int = -1,
    name: str | None = None,
) -> Operand:
    """softmax((x + Gumbel's noise) / temperature).

    A `hard` sample is one-hot, with the probabilities softmax(x). As in Paddle, its gradient is 0.
    """
    return emit(gumbel_softmax_op, x, temperature, hard, axis, name=name)


gumbel_softmax_op.record(
    Fault(
        "The gradient of `gumbel_softmax` leaves out the temperature",
        "grad(F.gumbel_softmax(float32([0, 0]), 2.0**60), [4, 0])",
        paddle2="float32 [1, -1]",
        paddle3="float32 [1, -1]",
        minigraph="float32 [8.6736174e-19, -8.6736174e-19]",
        shows=(
            Symptom("differs", lambda op: op.temperature != 1 and not op.hard, kind="gradient"),
        ),
    )
)

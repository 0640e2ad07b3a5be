"""rnn: the one op behind Paddle's LSTM, GRU and SimpleRNN layers."""

from collections.abc import Sequence

from minigraph.core import dtypes
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.correspondence import alternatives, register_rules
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.creation import filling
from minigraph.kernels.nn import recurrence
from minigraph.kernels.nn.normalization import reserve_space
from minigraph.kernels.nn.recurrence import Network, Weights, by_sweep
from minigraph.kernels.philox import Stream
from minigraph.ops.arguments import require_tensor
from minigraph.ops.creation.full import zeros
from minigraph.tracing import Symbol, tensors_in

_Results = tuple[Symbol, Symbol, list[Symbol], Symbol]
_Gradients = tuple[Symbol, list[Symbol], list[Symbol]]


def _forward(
    x: Symbol,
    states: Symbols,
    weights: Symbols,
    lengths: Symbol | None,
    network: Network,
    stream: Stream,
) -> _Results:
    if network.drops:
        stream = Stream.fixed(network.seed) if network.seed else stream
        mask = recurrence.dropout_mask(x, network, stream)
    else:
        mask = filling.constant((), (1,), dtypes.uint8)
    out, *finals = recurrence.rnn(x, states, weights, tensors_in(lengths), mask, network)
    return out, mask, finals, reserve_space()


def _backward(
    x: Symbol,
    states: Symbols,
    weights: Symbols,
    lengths: Symbol | None,
    mask: Symbol,
    out_grad: Symbol,
    state_grads: Symbols,
    network: Network,
) -> _Gradients:
    x_grad, *others = recurrence.rnn_grad(
        x, states, weights, tensors_in(lengths), mask, out_grad, state_grads, network
    )
    return x_grad, others[: len(states)], others[len(states) :]


@legacy_op("rnn", "Out DropoutState State Reserve", dtypes=dtypes.FLOATS)
def legacy_rnn(
    Input: Symbol,
    PreState: Symbols,
    WeightList: Symbols,
    SequenceLength: Symbol | None = None,
    *,
    network: Network,
    stream: Stream,
) -> _Results:
    return _forward(Input, PreState, WeightList, SequenceLength, network, stream)


@legacy_rnn.gradient_op("Input", "PreState", "WeightList")
def legacy_rnn_grad(
    Input: Symbol,
    PreState: Symbols,
    WeightList: Symbols,
    DropoutState: Symbol,
    Out_GRAD: Symbol,
    State_GRAD: Symbols,
    SequenceLength: Symbol | None = None,
    *,
    network: Network,
) -> _Gradients:
    return _backward(
        Input, PreState, WeightList, SequenceLength, DropoutState, Out_GRAD, State_GRAD, network
    )


@pir_op("pd_op.rnn", "out dropout_state_out state reserve")
def pir_rnn(
    x: Symbol,
    pre_state: Symbols,
    weight_list: Symbols,
    sequence_length: Symbol | None,
    dropout_state_in: Symbol,
    *,
    network: Network,
    stream: Stream,
) -> _Results:
    """`dropout_state_in` only lends its memory."""
    return _forward(x, pre_state, weight_list, sequence_length, network, stream)


@pir_rnn.gradient_op("x", "pre_state", "weight_list")
def pir_rnn_grad(
    x: Symbol,
    pre_state: Symbols,
    weight_list: Symbols,
    sequence_length: Symbol | None,
    dropout_state_out: Symbol,
    out_grad: Symbol,
    state_grad: Symbols,
    *,
    network: Network,
) -> _Gradients:
    return _backward(
        x, pre_state, weight_list, sequence_length, dropout_state_out, out_grad, state_grad, network
    )


def network_of(op: OpView) -> Network:
    return Network._make(getattr(op, name) for name in Network._fields)


@to_pir(legacy_rnn, pir_rnn)
def _(build: Build, op: Legacy.rnn) -> tuple[Operand, ...]:
    unread = build("pd_op.full", (), 0, dtypes.uint8)
    slots = op.Input, op.PreState, op.WeightList, op.SequenceLength
    return build(pir_rnn, *slots, unread, *network_of(op))


@to_legacy(pir_rnn)
def _(build: Build, op: Pir.rnn) -> tuple[Operand, ...]:
    return build(
        legacy_rnn, op.x, op.pre_state, op.weight_list, op.sequence_length, *network_of(op)
    )


_SPELLINGS = {name: name for name in Network._fields} | {
    "x": "Input",
    "pre_state": "PreState",
    "weight_list": "WeightList",
    "sequence_length": "SequenceLength",
    "dropout_state_out": "DropoutState",
    "out_grad": "Out_GRAD",
    "state_grad": "State_GRAD",
}
register_rules(
    legacy_rnn_grad,
    pir_rnn_grad,
    {name: alternatives(legacy_rnn_grad, spelling) for name, spelling in _SPELLINGS.items()},
)


@export("nn.functional")
def rnn(
    x: Operand,
    initial_states: Operand | Sequence[Operand],
    weights: Sequence[Operand],
    sequence_length: Operand | None = None,
    mode: str = "RNN_TANH",
    bidirectional: bool = False,
    dropout: float = 0.0,
    training: bool = True,
    name: str | None = None,
) -> tuple[Operand, ...]:
    """The last layer's outputs for x [time, batch, features], and then the final states.

    `mode` is "RNN_TANH", "RNN_RELU", "GRU" or "LSTM". An LSTM has a hidden state and a cell state,
    and the others only the first; each is [layers * directions, batch, size]. `weights` has the
    input's and the hidden state's matrix for each direction of each layer, and then their biases
    in the same order. Beyond a sequence's length its outputs are 0, and its states stay.
    """
    states = kinds.accept("initial_states", kinds.tensors, initial_states)
    listed = kinds.accept("weights", kinds.tensors, weights)
    if not isinstance(listed, list) or len(listed) < 4 or {w.ndim for w in listed[:2]} != {2}:
        raise ValueError("weights must be a list of at least two matrices and two biases")
    input_size, hidden_size = (matrix.shape[1] for matrix in listed[:2])
    layers = max(len(listed) // (8 if bidirectional else 4), 1)
    network = Network(
        dropout, bidirectional, input_size, hidden_size, layers, mode, 0, not training
    )
    operands = require_tensor(x), states, listed, sequence_length, zeros([], dtypes.uint8)
    out, _, finals, _ = emit(pir_rnn, *operands, *network, name=name)
    return out, *kinds.tensors(finals)


_IN_ONNX: dict[str, tuple[str, tuple[int, ...]]] = {
    "LSTM": ("LSTM", (0, 3, 1, 2)),
    "GRU": ("GRU", (1, 0, 2)),
    "RNN_TANH": ("RNN", (0,)),
    "RNN_RELU": ("RNN", (0,)),
}
"""By mode, the node, and Paddle's gates in the order that it wants them."""


def _onnx_weights(onnx: OnnxBuilder, network: Network, layer: list[Weights[Operand]]) -> list[Wire]:
    """W, R and B of one layer."""
    size, (_, gates) = network.hidden_size, _IN_ONNX[network.mode]
    rows = [gate * size + row for gate in gates for row in range(size)]
    input, hidden, *biases = (
        onnx(
            "Gather",
            onnx("Concat", *(onnx("Unsqueeze", w, [0]) for w in kind), axis=0),
            rows,
            axis=1,
        )
        for kind in zip(*layer, strict=True)
    )
    return [input, hidden, onnx("Concat", *biases, axis=1)]


def _onnx_attributes(network: Network) -> dict[str, object]:
    own: dict[str, dict[str, object]] = {
        "GRU": {"linear_before_reset": 1},
        "RNN_TANH": {"activations": ["Tanh"] * network.directions},
        "RNN_RELU": {"activations": ["Relu"] * network.directions},
    }
    direction = "bidirectional" if network.is_bidirec else "forward"
    return {"hidden_size": network.hidden_size, "direction": direction} | own.get(network.mode, {})


@to_onnx(pir_rnn)
def _(onnx: OnnxBuilder, op: Pir.rnn) -> tuple[Wire, None, list[Wire]]:
    network, weights = network_of(op), by_sweep(op.weight_list)
    onnx.require(not network.drops, "it is in training")
    (node, _), attributes = _IN_ONNX[network.mode], _onnx_attributes(network)
    lengths = None if op.sequence_length is None else onnx.cast(op.sequence_length, dtypes.int32)
    x: Wire = op.x
    by_layer = []
    for sweeps in map(network.sweeps_of, range(network.num_layers)):
        own = _onnx_weights(onnx, network, [weights[n] for n in sweeps])
        states = [
            onnx("Slice", state, [sweeps.start], [sweeps.stop], [0]) for state in op.pre_state
        ]
        y, *last = onnx(node, x, *own, lengths, *states, outputs=1 + len(states), **attributes)
        x = onnx("Reshape", onnx("Transpose", y, perm=[0, 2, 1, 3]), [0, 0, network.output_size])
        by_layer.append(last)
    finals = [onnx("Concat", *parts, axis=0) for parts in zip(*by_layer, strict=True)]
    if lengths is not None:  # ONNX Runtime zeroes the states of an empty sequence
        has_steps = onnx("Unsqueeze", onnx.cast(lengths, dtypes.bool_), [1])
        finals = [
            onnx("Where", has_steps, *pair) for pair in zip(finals, op.pre_state, strict=True)
        ]
    return x, None, finals

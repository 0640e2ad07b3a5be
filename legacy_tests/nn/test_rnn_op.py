"""The rnn op. The reference takes one sequence at a time, and knows nothing of padding."""

import numpy as np

import minigraph as paddle
from legacy_tests.nn.test_dropout_op import philox_mask
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

GATES = {"LSTM": 4, "GRU": 3}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def step(mode, a, b, h, c=None):
    """`a` and `b` are the projections of the input and of `h`."""
    if mode == "LSTM":
        i, f, g, o = np.split(a + b, 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        return sigmoid(o) * np.tanh(c), c
    if mode == "GRU":
        r, z, _ = np.split(sigmoid(a + b), 3)
        return (z * h + (1 - z) * np.tanh(np.split(a, 3)[2] + r * np.split(b, 3)[2]),)
    return (np.tanh(a + b) if mode == "RNN_TANH" else np.maximum(a + b, 0),)


def unrolled(
    Input,
    PreState,
    WeightList,
    hidden_size,
    SequenceLength=None,
    mode="RNN_TANH",
    num_layers=1,
    is_bidirec=False,
    dropout_prob=0.0,
    is_test=False,
    seed=0,
    DropoutState=None,
):
    steps, batch, _ = Input.shape
    directions, finals = 1 + is_bidirec, [state.copy() for state in PreState]
    out, mask = np.zeros((steps, batch, directions * hidden_size)), np.uint8(1)
    p = 0 if is_test or num_layers == 1 else dropout_prob
    if p:
        drawn = philox_mask(out.shape, p, (seed, 2**64 - 1) if seed else (123, 0))
        mask = drawn if DropoutState is None else DropoutState
    for b in range(batch):
        length = steps if SequenceLength is None else SequenceLength[b]
        sequence = Input[:length, b]
        for layer in range(num_layers):
            if layer and p:
                sequence = np.where(mask[:length, b], sequence / (1 - p), 0)
            results = np.zeros((length, directions, hidden_size))
            for d in range(directions):
                n = layer * directions + d
                w_ih, w_hh = WeightList[2 * n : 2 * n + 2]
                b_ih, b_hh = WeightList[len(WeightList) // 2 + 2 * n :][:2]
                state = [each[n, b] for each in PreState]
                for t in reversed(range(length)) if d else range(length):
                    state = step(mode, w_ih @ sequence[t] + b_ih, w_hh @ state[0] + b_hh, *state)
                    results[t, d] = state[0]
                for final, last in zip(finals, state, strict=True):
                    final[n, b] = last
            sequence = results.reshape(length, directions * hidden_size)
        out[:length, b] = sequence
    return out, np.asarray(mask), finals, np.zeros(0, "uint8")


def case(label, mode, layers=1, both=False, lengths=None, steps=4, batch=2, **others):
    sweeps, batch = layers * (1 + both), len(lengths) if lengths is not None else batch
    rows, widths = 2 * GATES.get(mode, 1), [3] * (1 + both) + [2 + 2 * both] * (sweeps - 1 - both)
    arguments = {
        "Input": (steps, batch, 3),
        "PreState": [(sweeps, batch, 2)] * (2 if mode == "LSTM" else 1),
        "WeightList": [(rows, n) for width in widths for n in (width, 2)] + [(rows,)] * 2 * sweeps,
        "input_size": 3,
        "hidden_size": 2,
        "num_layers": layers,
        "is_bidirec": both,
        "mode": mode,
    }
    if lengths is not None:
        arguments["SequenceLength"] = np.int32(lengths) if isinstance(lengths, list) else lengths
    return Case(label, **arguments | others)


def unsaturated(shape, dtype):
    return np.random.uniform(-0.8, 0.8, shape).astype(dtype)


def bare(x, states, weights, lengths, *attributes):
    return paddle._C_ops.rnn(x, states, weights, lengths, paddle.zeros([], "uint8"), *attributes)


ADDING_UP = {
    "Input": [[[1]]] * 8,
    "PreState": [[[[2048]]]],
    "WeightList": [[[1]], [[1]], [0], [0]],
    "input_size": 1,
    "hidden_size": 1,
}
UNITS = "[paddle.ones(s) for s in [[1, 1]] * 2 * {0} + [[1]] * 2 * {0}]"

TestRnn = op_cases(
    "rnn",
    bare,
    case("LSTM", "LSTM"),
    case("stacked LSTM", "LSTM", 2, True, [2, 4, 0], is_test=True)
    .onnx(weights="WeightList")
    .on("float32"),
    case("LSTM with padding", "LSTM", 2, True, [3, 1, 0], steps=3),
    case("GRU", "GRU", 3),
    case("GRU with padding", "GRU", 1, True, np.int64([1, 4, 3])),
    case("GRU at inference", "GRU", 2, True, [1, 3], is_test=True).on("float32"),
    case("tanh", "RNN_TANH", 2, lengths=[3, 2]),
    case("tanh both ways", "RNN_TANH", 1, True, [4, 1], is_test=True).on("float32"),
    case("relu", "RNN_RELU", 2, True, [4, 2, 0]).on("float32", "float64"),
    case("an open batch with fixed lengths", "RNN_TANH", lengths=[1, 2], steps=2).open_sizes(),
    case("one step", "LSTM", 1, True, steps=1, batch=1),
    case("one layer drops nothing", "RNN_TANH", dropout_prob=0.5),
    case("nan spreads", "LSTM", steps=1, batch=1, Input=[[[nan, 1, 1]]]).gradients(
        Input=[[[nan] * 3]]
    ),
    case(
        "nan in one gate", "GRU", WeightList=[(6, 3), (6, 2), (6,), [0, 0, nan, 0, 0, 0]], steps=1
    ).gradients_of(),
    case("small steps add up", "RNN_RELU", **ADDING_UP).on("float16"),
    case("no steps", "GRU", steps=0),
    case("no sequences", "LSTM", batch=0),
    case("an unknown mode", "gru").raises(ValueError, "mode must be one of"),
    case("too long", "GRU", lengths=[5, 1]).raises(ValueError, r"5 is out of range.*\[0, 4\]"),
    case("negative", "GRU", lengths=[-1, 1]).raises(ValueError, "-1 is out of range"),
    case("lengths of floats", "GRU", lengths=np.ones(2)).raises(TypeError, "sequence_length"),
    case("one state", "LSTM", PreState=[(1, 2, 2)]).raises(ValueError, "takes 2 initial state"),
    case("another batch", "GRU", PreState=[(1, 1, 2)]).raises(ValueError, r"shape \[1, 2, 2\]"),
    case("no biases", "GRU", WeightList=[(6, 3), (6, 2)]).raises(ValueError, "must be 4 weights"),
    case("another width", "GRU", input_size=2).raises(ValueError, "the input must have the shape"),
    case("another size", "GRU", hidden_size=3).raises(ValueError, "weight 0 must have the shape"),
    case("no probability", "GRU", dropout_prob=2.0).raises(ValueError, "between 0 and 1"),
    Call(f"F.rnn(x, h, {UNITS.format(1)}, mode='RNN_RELU')", x=(3, 1, 1), h=[[[-9]]])
    .gives([[[0]], [[4]], [[9]]], [[[9]]])
    .and_gradient([[[0]], [[6]], [[4]]], [[[0]]])
    .ours_alone(),
    Call(
        f"F.rnn(x, [h], {UNITS.format(2)}, int64([1]), 'RNN_RELU', True)",
        x=[[[1]], [[nan]]],
        h=(2, 1, 1),
    )
    .gives([[[4, 5]], [[0, 0]]], [[[4]], [[5]]])
    .ours_alone(),
    Call(
        f"F.rnn(x, h, {UNITS.format(2)}, None, 'RNN_RELU', dropout=1.0)[0]",
        x=(1, 1, 1),
        h=(2, 1, 1),
    )
    .gives([[[4]]])
    .ours_alone(),
    Call(
        f"F.rnn(x, h, {UNITS.format(2)}, None, 'RNN_RELU', dropout=1.0, training=False)[0]",
        x=(1, 1, 1),
        h=(2, 1, 1),
    )
    .gives([[[8]]])
    .ours_alone(),
    Call(f"F.rnn(data([-1, -1, 1]), data([1, 5, 1]), {UNITS.format(1)})").infers(
        [-1, 5, 1], [1, 5, 1]
    ),
    Call("F.rnn(x, x, [x])", x=(1, 1, 1)).raises(ValueError, "at least two matrices"),
    reference=unrolled,
    sampler=unsaturated,
    differentiated="Out State",
)


def follows_its_mask(DropoutState, dropout_prob, **others):
    if DropoutState.size and not others.get("is_test"):
        spread = np.sqrt(dropout_prob * (1 - dropout_prob) / DropoutState.size)
        assert abs(np.mean(DropoutState == 0) - dropout_prob) <= 4 * spread
    given = {
        n: x
        for n, x in others.items()
        if n not in ("Out", "State0", "State1", "Reserve", "input_size")
    }
    out, _, states, _ = unrolled(DropoutState=DropoutState, dropout_prob=dropout_prob, **given)
    return {"Out": out} | {f"State{n}": state for n, state in enumerate(states)}


TestRnnDropout = op_cases(
    "rnn",
    bare,
    case("three layers", "GRU", 3, batch=4, dropout_prob=0.3).onnx(False),
    case("at inference", "GRU", 2, True, dropout_prob=0.5, is_test=True).on("float32").onnx(),
    case("with a wide seed", "RNN_TANH", 2, dropout_prob=0.5, seed=2**53 + 1),
    case("no sequences", "RNN_TANH", 2, batch=0, dropout_prob=0.5),
    case("with a seed", "LSTM", 2, True, [4, 2], dropout_prob=0.5, seed=7),
    reference=unrolled,
    sampler=unsaturated,
    differentiated="Out State",
    properties=follows_its_mask,
)

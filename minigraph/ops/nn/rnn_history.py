"""Where Paddle's rnn differs from minigraph's. None of it changes a result at inference."""

from minigraph.core.dtypes import float32, float64
from minigraph.ir.common.history import CaseView, Departure, Fault, Symptom
from minigraph.ops.nn.rnn import legacy_rnn, network_of


def _relu_unit(steps: int = 1, sweeps: int = 1, dtype: str = "float32", **others: object) -> str:
    """One unit, of which every input, state and weight is 1."""
    arguments: dict[str, object] = {
        "Input": f"{dtype}(np.ones(({steps}, 1, 1)))",
        "PreState": f"[{dtype}({[[[1]]] * sweeps})]",
        "WeightList": f"[{dtype}([[1]])] * {2 * sweeps} + [{dtype}([1])] * {2 * sweeps}",
    }
    listed = ", ".join(f"{name}={value}" for name, value in (arguments | others).items())
    outputs = "Out DropoutState State Reserve"
    return f"legacy_op('rnn', {outputs!r}, {listed}, input_size=1, hidden_size=1, mode='RNN_RELU')"


_FROZEN = "[paddle.ones(shape) for shape in ([1, 1], [1, 1], [1], [1])]"


def _reverses_out_of_padding(op: CaseView) -> bool:
    lengths = () if op.SequenceLength is None else op.SequenceLength
    return op.is_bidirec and any(0 < length < len(op.Input) for length in lengths)


legacy_rnn.record(
    Fault(
        "After padding, the gradient of a reversed `rnn` takes the initial hidden state for 0",
        f"grad({_relu_unit(2, 2, is_bidirec=True, SequenceLength='int32([1])')}[0])",
        paddle2="float32 2x1x1 [3, 0]; float32 2x1x1 [1, 2]; float32 1x1 [4]; float32 [6]",
        paddle3="float32 2x1x1 [3, 0]; float32 2x1x1 [1, 2]; float32 1x1 [4]; float32 [6]",
        minigraph="float32 2x1x1 [3, 0]; float32 2x1x1 [1, 2]; float32 1x1 [6]; float32 [6]",
        shows=(
            Symptom("differs", _reverses_out_of_padding, kind="gradient", results="WeightList"),
            Symptom(  # whose gates' gradients have that state as a factor
                "differs",
                lambda op: op.mode == "GRU" and _reverses_out_of_padding(op),
                kind="gradient",
                results="Input PreState",
            ),
        ),
    ),
    Fault(
        "`rnn` fails on an empty input",
        f"{_relu_unit(steps=0)}[2]",
        paddle2="crash",
        paddle3="crash",
        minigraph="float32 1x1x1 [1]",
        shows=(
            Symptom("refuses crashes", lambda op: not op.Input.size),
            # Where it runs, the weights' gradients hold whatever was in their memory.
            Symptom("differs", lambda op: not op.Input.size, kind="gradient"),
        ),
    ),
    Fault(
        "The dropout of `rnn` scales by a float32",
        f"{_relu_unit(1, 2, 'float64', num_layers=2, dropout_prob=1e-9)}[0]",
        paddle2="float64 1x1x1 [7]",
        paddle3="float64 1x1x1 [7]",
        minigraph="float64 1x1x1 [7.000000004]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.data_type is float64 and network_of(op).drops,
                results="Out State Input PreState WeightList",
                within=float32,
            ),
        ),
    ),
    Fault(
        "The legacy `rnn` has no gradient unless its weights need one",
        f"grad({_relu_unit(WeightList=_FROZEN)}[0])",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1 [1]; float32 1x1x1 [1]",
        shows=(Symptom("refuses", kind="gradient", says="weight_grad_list.* can't be empty"),),
    ),
    Departure(
        "The batch may be open in some operands of `rnn`, and fixed in others",
        f"{_relu_unit(Input='float32([[[1]]], is_open=True)')}[0]",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1 [4]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says="batch_size is -1"),),
    ),
    Departure(
        "`rnn` has a gradient at inference too",
        f"grad({_relu_unit(is_test=True)}[0])",
        paddle2="RuntimeError",
        paddle3="RuntimeError",
        minigraph="float32 1x1x1 [1]; float32 1x1x1 [1]; float32 1x1 [2]; float32 [2]",
        shows=(Symptom("refuses", lambda op: op.is_test, kind="gradient", says="holds no memory"),),
    ),
    Departure(
        "`rnn` reserves nothing for its gradient, and where it drops nothing its mask is a 0-D 1",
        f"{_relu_unit()}[1::2]",
        paddle2="uint8 1x1x1 [1]; float32 1x1 [4]",
        paddle3="uint8 1x1x1 [1]; float32 1x1 [4]",
        minigraph="uint8 1; uint8 []",
        shows=(
            Symptom("differs", results="Reserve"),
            Symptom("differs", lambda op: not network_of(op).drops, results="DropoutState"),
        ),
    ),
)

"""Seeds of the recurrent ops, the decoders and the deformable convolutions."""

from tools.mutants.seeds.data import Arguments, ints, of


def _rnn(mode: str, gates: int, states: int) -> Arguments:
    rows = 2 * gates
    return {
        "Input": of(4, 5, 3),
        "PreState": [of(1, 5, 2)] * states,
        "WeightList": [of(rows, 3), of(rows, 2), of(rows), of(rows)],
        "input_size": 3,
        "hidden_size": 2,
        "mode": mode,
    }


SEEDS: dict[str, list[Arguments]] = {
    "rnn": [
        _rnn("LSTM", 4, 2),
        _rnn("GRU", 3, 1) | {"SequenceLength": ints(2, 5)},
        _rnn("RNN_TANH", 1, 1)
        | {
            "PreState": [of(2, 5, 2)],
            "WeightList": [of(2, 3), *[of(2, 2)] * 3, *[of(2)] * 4],
            "num_layers": 2,
            "dropout_prob": 0.5,
        },
    ],
}

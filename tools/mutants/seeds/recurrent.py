"""Seeds of the recurrent ops, the decoders and the deformable convolutions."""

from tools.mutants.seeds.data import Arguments, Data, ints, of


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


def _deformed(batch: int) -> Arguments:
    return {"Input": of(batch, 3, 4, 5), "Offset": of(batch, 8, 3, 4), "Filter": of(6, 3, 2, 2)}


SEEDS: dict[str, list[Arguments]] = {
    "deformable_conv": [_deformed(n) | {"Mask": of(n, 4, 3, 4)} for n in (2, 0)],
    "deformable_conv_v1": [_deformed(2), _deformed(0)],
    "gather_tree": [{"Ids": of(4, 2, 3), "Parents": Data((4, 2, 3), None, 1)}],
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
    "sequence_mask": [{"out_dtype": "int64"}, {"out_dtype": "float32", "maxlen": 4}],
    "viterbi_decode": [
        {"Input": of(2, 5, 4), "Transition": of(4, 4), "Length": Data((2,), "int64", 3)}
    ],
}

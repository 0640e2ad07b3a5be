"""Seeds of the ops that rearrange, stretch and repeat tensors, or make them of numbers."""

from tools.mutants.seeds.data import MOST_RESULTS, ONE, PROBED_DTYPE, Arguments, Data, ints, of

SEEDS: dict[str, list[Arguments]] = {
    "diag_v2": [{"X": of(3)}, {"X": of(2, 3)}],
    "bernoulli multinomial": [{"X": Data((2, 3), fill=0.5)}],
    "empty": [{"shape": shape, "dtype": PROBED_DTYPE} for shape in ([2, 3], [], [0, 3])],
    "eye": [{"num_rows": rows, "dtype": PROBED_DTYPE} for rows in (2, 0)],
    "randint": [
        {"low": 1, "high": 9, "shape": shape, "dtype": PROBED_DTYPE}
        for shape in ([2, 3], [], [0, 3])
    ],
    "diagonal": [{"Input": of(2, 3)}, {"Input": of(2, 2, 0)}],
    "expand": [{"expand_times": [2, 1]}],
    "expand_as_v2": [{"target_shape": [4, 2, 3]}, {"Y": of(4, 2, 3)}],
    "flip": [{"axis": [0]}, {"X": of(), "axis": []}],
    "linspace": [{"Start": ONE, "Stop": ONE, "Num": ints(3, 1), "dtype": PROBED_DTYPE}],
    "meshgrid": [{"X": [of(2), of(3)]}, {"X": [of(2), of(), of()]}],
    "repeat_interleave": [{"Repeats": 2}, {"RepeatsTensor": ints(2, 2)}],
    "roll": [{"shifts": [1]}],
    "unbind": [{"X": of(MOST_RESULTS, 3)}, {"X": of(2)}],
    "unstack": [{"X": of(MOST_RESULTS, 3), "num": MOST_RESULTS}, {"X": of(2), "num": 2}],
}

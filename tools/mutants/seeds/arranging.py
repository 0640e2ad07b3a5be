"""Seeds of the ops that rearrange, stretch and repeat tensors, or make them of numbers."""

from tools.mutants.seeds.data import MOST_RESULTS, ONE, PROBED_DTYPE, Arguments, ints, of

SEEDS: dict[str, list[Arguments]] = {
    "diag_v2": [{"X": of(3)}, {"X": of(2, 3)}],
    "expand": [{"expand_times": [2, 1]}],
    "expand_as_v2": [{"target_shape": [4, 2, 3]}, {"Y": of(4, 2, 3)}],
    "flip": [{"axis": [0]}, {"X": of(), "axis": []}],
    "linspace": [{"Start": ONE, "Stop": ONE, "Num": ints(3, 1), "dtype": PROBED_DTYPE}],
    "meshgrid": [{"X": [of(2), of(3)]}],
    "repeat_interleave": [{"Repeats": 2}, {"RepeatsTensor": ints(2, 2)}],
    "roll": [{"shifts": [1]}],
    "unbind unstack": [{"X": of(MOST_RESULTS, 3)}, {"X": of(2)}],
}

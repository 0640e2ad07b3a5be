"""Seeds of the creation ops."""

from tools.mutants.seeds.data import PROBED_DTYPE, Arguments, Data

SEEDS: dict[str, list[Arguments]] = {
    "assign_value": [
        {"shape": shape, "dtype": PROBED_DTYPE, "values": values}
        for shape, values in [([2], [0.1, 2]), ([], [1]), ([0, 2], [])]
    ],
    "fill_constant gaussian_random uniform_random": [
        {"shape": shape, "dtype": PROBED_DTYPE} for shape in ([2, 3], [], [0, 3])
    ],
    "fill_constant_batch_size_like": [{"shape": [-1, 4], "dtype": PROBED_DTYPE}],
    "range": [
        {"Start": Data((1,), fill=0.1), "End": Data((1,), fill=7), "Step": Data((1,), fill=2)}
    ],
}

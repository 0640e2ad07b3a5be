"""Seeds of the math ops."""

import math

from tools.mutants.seeds.data import (
    PROBED_DTYPE,
    Arguments,
    of,
)

SEEDS: dict[str, list[Arguments]] = {
    "arg_max": [{"axis": 0}],
    "cast": [{"in_dtype": PROBED_DTYPE, "out_dtype": "float32"}],
    "clip": [{"min": 0.0, "max": 0.75}, {"min": -math.inf, "max": 0.0}],
    "matmul matmul_v2 mul": [{"Y": of(3, 4)}],
    "mean": [{}, {"X": of(70000)}],  # more elements than a float16 can count
    "reduce_all reduce_any reduce_max reduce_mean reduce_sum": [{"X": of(2, 3, 4)}],
    "scale": [{}, {"scale": 2.0, "bias": -40000.0}],
}

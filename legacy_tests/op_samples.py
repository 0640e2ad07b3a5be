"""Dtype names, and arrays of each, for op tests."""

import ml_dtypes
import numpy as np

INDICES = ["int32", "int64"]
INTEGERS = ["uint8", "int8", "int16", *INDICES]
HALVES = ["float16", "bfloat16"]
FLOATS = [*HALVES, "float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
INEXACT = FLOATS + COMPLEXES
ALL = ["bool", *INTEGERS, *INEXACT]


def array_of(values, dtype):
    return np.asarray(values).astype(ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)


def sample(shape, dtype="float64"):
    """Of either sign and never near 0, so that any element can divide."""

    def part(low, high):
        signs = [1] if dtype == "uint8" else [-1, 1]
        return np.random.uniform(low, high, shape) * np.random.choice(signs, shape)

    if dtype == "bool":
        return np.asarray(part(1, 2) > 0)
    if dtype in INTEGERS:
        return array_of(part(1, 12), dtype)
    return array_of(part(0.5, 3) + 1j * part(0.5, 3) if dtype in COMPLEXES else part(0.5, 3), dtype)


def precise(array):
    """Floats at double precision, for a reference to compute in."""
    if array.dtype.name in INEXACT:
        return array.astype("complex128" if array.dtype.name in COMPLEXES else "float64")
    return array

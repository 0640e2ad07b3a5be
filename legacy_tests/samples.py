"""Data, named cases and NumPy references that several op tests share."""

import numpy as np
from parameterized import parameterized

from minigraph.testing.tables.samples import precise, sample  # noqa: F401

inf, nan = np.inf, np.nan

HALVES = ("float16", "bfloat16")
FLOATS = (*HALVES, "float32", "float64")
COMPLEXES = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEXES
INDICES = ("int32", "int64")
INTEGERS = ("uint8", "int8", "int16", *INDICES)
ALL_DTYPES = ("bool", *INTEGERS, *INEXACT)


def cases(**arguments):
    """One test for each keyword, named after it and called with its tuple."""
    names = list(arguments)
    return parameterized.expand(
        list(arguments.values()),
        name_func=lambda test, number, _: f"{test.__name__}_{names[int(number)]}",
    )


def each(dtypes):
    return cases(**{dtype: (dtype,) for dtype in dtypes})


def array_of(values, dtype):
    return np.asarray(values).astype(dtype)


def swamped_ones(count, dtype):
    """Sums to `count`, but to 0 from left to right in 16 bits, where 4096 + 1 is 4096."""
    return np.array([4096, *[1] * count, -4096]).astype(dtype)


def index_tensor(values, dtype="int32"):
    return np.array(values, dtype)


def index_tensors(*values):
    """A list slot of one-element tensors, in both of the ranks and dtypes that it may mix."""
    return [
        (f"index{i}", np.array(value, "int64") if i % 2 else np.array([value], "int32"))
        for i, value in enumerate(values)
    ]


def view_outputs(x, shape):
    """The outputs of an op that gives `x` another shape and records the old one."""
    return {"Out": x.reshape(shape), "XShape": np.empty((0, *x.shape), x.dtype)}


def philox_words(count, seed=0):
    """The 32-bit words that a test's only random op draws, given its `seed` attribute."""
    key = np.array([seed, 2**64 - 1] if seed else [123, 0], np.uint64)
    pairs = [divmod(int(raw), 2**32) for raw in np.random.Philox(key=key).random_raw(count)]
    return np.array([word for high, low in pairs for word in (low, high)][:count], np.int64)


def distance_from(cdf, values):
    """The Kolmogorov-Smirnov statistic, scaled so that chance exceeds 2 once in 1500 times."""
    expected = cdf(np.sort(values, axis=None).astype(np.float64))
    observed = np.arange(1, values.size + 1) / values.size
    return np.abs(observed - expected).max() * np.sqrt(values.size)

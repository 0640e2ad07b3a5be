"""Data, named cases and NumPy references that several op tests share."""

import numpy as np
from parameterized import parameterized

from minigraph.peers.expressions import counting
from minigraph.testing import Call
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


def view_outputs(X, shape):
    """The outputs of an op that gives `X` another shape and records the old one."""
    return {"Out": X.reshape(shape), "XShape": np.empty((0, *X.shape), X.dtype)}


def view_call(source, old, new, *differs):
    """A call that gives `x` the `new` shape, and its gradient the `old` one, in the same order."""
    weights = counting(*old)
    call = Call(source, x=-weights).gives(-weights.reshape(new)).differs(*differs)
    return call.and_gradient(weights, differs=differs)

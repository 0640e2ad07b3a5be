"""Call an API function on arrays, in a program of its own, and get arrays back."""

import ml_dtypes  # noqa: F401  (teaches NumPy the name "bfloat16")
import numpy as np
import pytest
from helpers import data, run

from minigraph import static
from minigraph.core import dtypes, shapes

FLOATS = ("float16", "bfloat16", "float32", "float64")
COMPLEXES = ("complex64", "complex128")


def cases(names, /, **rows):
    """One test for each keyword, named after it."""
    return pytest.mark.parametrize(names, rows.values(), ids=list(rows))


def counting(*shape, dtype="float64"):
    """1, 2, 3 and so on: all distinct, and summed without rounding."""
    return np.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape).astype(dtype)


def evaluate(function, *arrays, open_sizes=False):
    """The result, which must also have the type that was inferred for it."""
    with static.program_guard(static.Program(), static.Program()):
        feed = _feed(arrays)
        inputs = [
            static.data(name, [-1] * array.ndim if open_sizes else array.shape, array.dtype)
            for name, array in feed.items()
        ]
        return _fetch([function(*inputs)], feed)[0]


def differentiate(function, *arrays, weights=None):
    """The result, then the gradient of its weighted sum for each array, or None."""
    with static.program_guard(static.Program(), static.Program()):
        feed = _feed(arrays)
        inputs = [data(name, array) for name, array in feed.items()]
        out, seed = function(*inputs), None
        if weights is not None:
            feed["weights"] = np.asarray(weights)
            seed = data("weights", weights)
        wanted = [out, *static.gradients(out, inputs, seed)]
        results = iter(_fetch([tensor for tensor in wanted if tensor is not None], feed))
        return [None if tensor is None else next(results) for tensor in wanted]


def _feed(arrays):
    return {f"x{i}": np.asarray(array) for i, array in enumerate(arrays)}


def _fetch(tensors, feed):
    results = run(tensors, **feed)
    for tensor, result in zip(tensors, results, strict=True):
        assert tensor.dtype is dtypes.as_dtype(result.dtype)
        assert shapes.compatible(tensor.shape, result.shape), (tensor, result.shape)
    return results

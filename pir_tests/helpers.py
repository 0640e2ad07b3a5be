"""Shorthand for tests that build in the default programs."""

import numpy as np

from minigraph import static


def data(name, array):
    """A differentiable input with the type of `array`."""
    array = np.asarray(array)
    tensor = static.data(name, array.shape, array.dtype)
    tensor.stop_gradient = False
    return tensor


def run(fetches, **feed):
    """Run the default main program. One fetch gives one array, and a list gives a list."""
    results = static.Executor().run(feed=feed, fetch_list=fetches)
    return results if isinstance(fetches, list | tuple) else results[0]


def start():
    static.Executor().run(static.default_startup_program())


def assert_same(actual, expected):
    """The same dtype, shape and values, with nan equal to nan."""
    expected = np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if actual.dtype.name == "bfloat16":
        actual, expected = actual.astype(np.float32), expected.astype(np.float32)
    np.testing.assert_array_equal(actual, expected)

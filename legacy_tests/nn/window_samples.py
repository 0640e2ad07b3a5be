"""What the tests of convolution, pooling and normalisation share."""

import numpy as np

from minigraph.testing import Call


def fixed(*shape, seed=0):
    """The same odd eighths every time, so that Paddle's order of summing does not matter."""
    return ((2 * np.random.RandomState(seed).randint(-12, 12, shape) + 1) / 8).tolist()


def refused(source, message, error=ValueError):
    """A call that must fail as it is built, with an image `{x}` and a filter `{w}`, never fed."""
    return Call(source.format(x="data([1, 2, 4, 4])", w="data([2, 2, 1, 1])")).raises(
        error, message
    )


def margins(paddings):
    """(before, after) for the rows and for the columns."""
    return np.reshape(paddings if len(paddings) == 4 else np.repeat(paddings, 2), (2, 2)).tolist()


def from_layout(x, attrs):
    return x.transpose(0, 3, 1, 2) if attrs.get("data_format") == "NHWC" else x


def to_layout(nchw, attrs):
    return nchw.transpose(0, 2, 3, 1) if attrs.get("data_format") == "NHWC" else nchw

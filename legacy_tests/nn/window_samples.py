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


def margins(attrs, count):
    """(before, after) for each axis."""
    paddings = attrs.get("paddings", [0] * count)
    return np.reshape(np.repeat(paddings, 2 * count // len(paddings)), (count, 2)).tolist()


def has_channels_last(attrs):
    return attrs.get("data_format") in ("NHWC", "NDHWC")


def from_layout(x, attrs):
    return np.moveaxis(x, -1, 1) if has_channels_last(attrs) else x


def to_layout(nchw, attrs):
    return np.moveaxis(nchw, 1, -1) if has_channels_last(attrs) else nchw

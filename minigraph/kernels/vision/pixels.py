"""Reading images between their pixels, for any number of spatial axes.

The images become one table, with a row of channels for each pixel. A last row of zeros stands for
all that lies outside.
"""

import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from minigraph.core.types import Shape
from minigraph.kernels.indices import scatter_add
from minigraph.kernels.precision import compute_dtype, narrow, widen
from minigraph.tracing import Array, Arrays, Backend, Shaped


class Tap(NamedTuple):
    """One of the pixels that each point is blended from."""

    rows: Array
    shares: Arrays
    """Its weight along each axis."""
    sides: Sequence[int]
    """Along each axis, 0 if it lies before the point and 1 if after."""

    @property
    def weights(self) -> Array:
        """With a last axis for the channels."""
        return reduce(operator.mul, self.shares)[..., None]


def _pixel_count(shape: Shape) -> int:
    return shape[0] * math.prod(shape[2:])


def table_of(xp: Backend, x: Array) -> Array:
    rows = xp.moveaxis(widen(x), 1, -1).reshape(_pixel_count(x.shape), x.shape[1])
    return xp.concatenate([rows, xp.zeros((1, x.shape[1]), rows.dtype)])


def rows_at(xp: Backend, shape: Shape, images: Array, pixels: Arrays) -> Array:
    """Where the table of a tensor of this shape has these pixels, which are whole floats."""
    rows, is_inside = images, []
    for along, size in zip(pixels, shape[2:], strict=True):
        is_inside.append((along >= 0) & (along < size))
        rows = rows * size + xp.where(is_inside[-1], along, 0).astype(xp.int64)
    return xp.where(reduce(operator.and_, is_inside), rows, _pixel_count(shape))


def taps_around(xp: Backend, shape: Shape, images: Array, points: Arrays) -> Iterator[Tap]:
    """The corners of the cell in which each point lies. All the arrays broadcast together."""
    lows = [xp.floor(along) for along in points]
    shares = [(low + 1 - along, along - low) for along, low in zip(points, lows, strict=True)]
    for sides in itertools.product((0, 1), repeat=len(points)):
        corner = [low + side for low, side in zip(lows, sides, strict=True)]
        own = [pair[side] for pair, side in zip(shares, sides, strict=True)]
        yield Tap(rows_at(xp, shape, images, corner), own, sides)


def blended(xp: Backend, table: Array, taps: Iterable[Tap]) -> Array:
    """The channels at each point, along a last axis."""
    return reduce(operator.add, (xp.take(table, tap.rows, axis=0) * tap.weights for tap in taps))


def spread(xp: Backend, x: Shaped, reads: Iterable[tuple[Tap, Array]]) -> Array:
    """The gradient of the images, given taps and the gradients of what was blended from them."""
    count, channels = _pixel_count(x.shape), x.shape[1]
    targets, terms = [xp.zeros(0, xp.int64)], [xp.zeros((0, channels), compute_dtype(x.dtype))]
    for tap, grads in reads:
        targets.append(tap.rows.reshape(-1))
        terms.append((grads * tap.weights).reshape(tap.rows.size, channels))
    sums = scatter_add(xp, xp.concatenate(terms), xp.concatenate(targets), count)
    return narrow(xp.moveaxis(sums.reshape(x.shape[0], *x.shape[2:], channels), -1, 1), x)

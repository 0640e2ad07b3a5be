"""Sampling images on a grid of points, which run from -1 to 1 across them, width first."""

import math
from typing import NamedTuple

import numpy as np

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import canonical, dense
from minigraph.kernels.inference import same_dtype, type_of_first, type_of_second
from minigraph.kernels.precision import compute_dtype, narrow, select, widen
from minigraph.kernels.vision import pixels
from minigraph.kernels.vision.pixels import Tap
from minigraph.tracing import Array, Backend, Ints, Rule, Shaped, Symbol, kernel

_CHOICES = {"mode": ("bilinear", "nearest"), "padding_mode": ("zeros", "border", "reflection")}


class Sampling(NamedTuple):
    """`align_corners` puts -1 and 1 at the centres of the outer pixels, and not at their edges."""

    mode: str = "bilinear"
    padding_mode: str = "zeros"
    align_corners: bool = True

    def result_shape(self, x: Shape, grid: Shape) -> Shape:
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in choices:
                raise ValueError(f"{name} must be one of {list(choices)}, but is {given!r}")
        if len(x) not in (4, 5):
            raise ValueError(f"x must be 4-D or 5-D, but has the shape {list(x)}")
        axes = len(x) - 2
        if not shapes.compatible(grid, expected := (x[0], *[OPEN] * axes, axes)):
            raise ValueError(f"grid must have the shape {list(expected)}, but has {list(grid)}")
        return (max(x[0], grid[0]), x[1], *grid[1:-1])


class _Axis(NamedTuple):
    """Where the points lie along an axis, in pixels, and how fast they move with the grid."""

    points: Array
    slopes: Array


def _placed(xp: Backend, grid: Array, size: int, how: Sampling) -> _Axis:
    margin, span = (0.0, size - 1) if how.align_corners else (0.5, size)
    points = (grid + 1) * (span / 2) - margin
    slopes = xp.full(grid.shape, span / 2, grid.dtype)
    if how.padding_mode == "reflection" and span:
        from_edge = points + margin
        ahead = abs(from_edge) - xp.floor(abs(from_edge) / (2 * span)) * (2 * span)
        behind = 2 * span - ahead
        points = xp.minimum(ahead, behind) - margin
        slopes = xp.where((from_edge < 0) == (ahead > behind), slopes, -slopes)
    if how.padding_mode == "zeros":
        return _Axis(points, slopes)
    inside = xp.clip(points, 0, size - 1)
    return _Axis(inside, select(xp, inside == points, slopes))


def axes_of(xp: Backend, x: Shaped, grid: Array, how: Sampling) -> list[_Axis]:
    """In the order of the images' axes."""
    wide = widen(grid)
    return [_placed(xp, wide[..., -1 - n], size, how) for n, size in enumerate(x.shape[2:])]


def _taps(xp: Backend, x: Shaped, axes: list[_Axis], how: Sampling) -> list[Tap]:
    images = xp.arange(x.shape[0]).reshape(-1, *[1] * len(axes))
    points = [axis.points for axis in axes]
    if how.mode == "bilinear":
        return list(pixels.taps_around(xp, x.shape, images, points))
    rows = pixels.rows_at(xp, x.shape, images, [xp.rint(along) for along in points])
    return [Tap(rows, [xp.full(rows.shape, 1, points[0].dtype)], ())]


def _infer_grid_sample(x: Symbol, grid: Symbol, how: Sampling) -> TensorType:
    return TensorType(same_dtype((x, grid), FLOATS), how.result_shape(x.shape, grid.shape))


@kernel(Rule(_infer_grid_sample, FLOATS))
def grid_sample(xp: Backend, x: Array, grid: Array, how: Sampling) -> Array:
    how.result_shape(x.shape, grid.shape)
    taps = _taps(xp, x, axes_of(xp, x, grid, how), how)
    return narrow(xp.moveaxis(pixels.blended(xp, pixels.table_of(xp, x), taps), -1, 1), x)


@kernel(type_of_first)
def grid_sample_x_grad(xp: Backend, x: Shaped, grid: Array, grad: Array, how: Sampling) -> Array:
    grads = xp.moveaxis(widen(grad), 1, -1)
    taps = _taps(xp, x, axes_of(xp, x, grid, how), how)
    return pixels.spread(xp, x, ((tap, grads) for tap in taps))


@kernel(type_of_second)
def grid_sample_grid_grad(xp: Backend, x: Array, grid: Array, grad: Array, how: Sampling) -> Array:
    if how.mode == "nearest":
        return xp.zeros(grid.shape, grid.dtype)
    table, grads = pixels.table_of(xp, x), xp.moveaxis(widen(grad), 1, -1)
    axes = axes_of(xp, x, grid, how)
    taps = _taps(xp, x, axes, how)
    pulls = [dense(xp, xp.take(table, tap.rows, axis=0) * grads).sum(-1) for tap in taps]

    def along(n: int) -> Array:
        return axes[n].slopes * sum(
            (pull if tap.sides[n] else -pull) * math.prod([*tap.shares[:n], *tap.shares[n + 1 :]])
            for tap, pull in zip(taps, pulls, strict=True)
        )

    return narrow(xp.stack([along(n) for n in reversed(range(len(axes)))], -1), grid)


def _grid_shape(theta: Shape, sizes: MaybeInts) -> Shape:
    if len(sizes) not in (4, 5):
        raise ValueError(f"output_shape must have 4 or 5 sizes, but has {len(sizes)}")
    axes = len(sizes) - 2
    if not shapes.compatible(theta, (OPEN, axes, axes + 1)):
        raise ValueError(
            f"for {len(sizes)}-D images theta must have the shape [N, {axes}, {axes + 1}], "
            f"but has {list(theta)}"
        )
    return (theta[0], *shapes.declared(sizes[2:]), axes)


def _lattice(xp: Backend, sizes: Shape, like: Shaped, align_corners: bool) -> Array:
    """A row for each pixel, of its coordinates and a 1."""
    real = compute_dtype(like.dtype)
    columns = [xp.full(sizes, 1, real)]
    for axis, size in enumerate(sizes):
        count = real.type(size)
        first = real.type(-1) if align_corners else (1 - count) / count
        line = first + xp.arange(size, dtype=real) * np.divide(2, count - align_corners, dtype=real)
        columns.append(xp.broadcast_to(line.reshape(size, *[1] * len(sizes[axis + 1 :])), sizes))
    return xp.stack(columns[::-1], -1).reshape(math.prod(sizes), len(columns))


@kernel(
    lambda theta, sizes, _: TensorType(theta.dtype, _grid_shape(theta.shape, sizes)), dtypes=FLOATS
)
def affine_grid(xp: Backend, theta: Array, output_shape: Ints, align_corners: bool) -> Array:
    """The batch is that of `theta`, whatever `output_shape` says."""
    shape = _grid_shape(theta.shape, output_shape)
    lattice = _lattice(xp, shape[1:-1], theta, align_corners)
    return narrow(xp.matmul(lattice, canonical(xp, theta.swapaxes(1, 2))).reshape(shape), theta)


@kernel(type_of_first)
def affine_grid_grad(xp: Backend, theta: Shaped, grad: Array, align_corners: bool) -> Array:
    lattice = _lattice(xp, grad.shape[1:-1], theta, align_corners)
    rows = grad.reshape(theta.shape[0], len(lattice), theta.shape[1]).swapaxes(1, 2)
    return narrow(xp.matmul(canonical(xp, rows), lattice), theta)

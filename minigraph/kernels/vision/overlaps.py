"""Intersection over union, on the host. Coordinates run along the first axis, as x, y, x, y..."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

HostArray = NDArray[np.floating]
Overlaps = Callable[[int], HostArray]
"""Of one shape in a list with each that comes after it."""


def box_areas(boxes: HostArray, normalized: bool) -> HostArray:
    """0 for a box that is inside out. One in pixels includes its last row and column."""
    low, high = boxes[:2], boxes[2:]
    width, height = high - low + (not normalized)
    return np.where((high < low).any(0), 0, width * height)


def box_overlaps(ones: HostArray, others: HostArray, normalized: bool) -> HostArray:
    """The two broadcast together. Boxes that touch and have no area overlap by nan."""
    apart = ((ones[:2] > others[2:]) | (ones[2:] < others[:2])).any(0)
    low, high = np.maximum(ones[:2], others[:2]), np.minimum(ones[2:], others[2:])
    width, height = high - low + (not normalized)
    shared = width * height
    both = box_areas(ones, normalized) + box_areas(others, normalized)
    return np.where(apart, 0, shared / (both - shared))


def _cross(a: HostArray, b: HostArray) -> HostArray:
    product: HostArray = a[0] * b[1] - a[1] * b[0]
    return product


def _shared_areas(ones: HostArray, others: HostArray) -> HostArray:
    """Of pairs of polygons, as [x or y, pair, vertex], which need not be convex.

    Upright lines through every vertex and crossing cut what they share into trapezoids. Going up
    the middle of a strip, each edge leads into its polygon or out of it.
    """
    starts = np.concatenate([ones, others], 2)
    ends = np.concatenate([np.roll(ones, -1, 2), np.roll(others, -1, 2)], 2)
    edges = ends - starts
    a, b = np.triu_indices(starts.shape[2], 1)
    reach = _cross(starts[..., b] - starts[..., a], edges[..., b])
    reach /= _cross(edges[..., a], edges[..., b])
    crossings = starts[0][:, a] + np.fmin(np.fmax(reach, 0), 1) * edges[0][:, a]
    cuts = np.sort(np.concatenate([starts[0], crossings], 1))

    middles = (cuts[:, 1:, None] + cuts[:, :-1, None]) / 2  # [pair, strip, edge]
    (x, y), (run, rise) = starts[:, :, None], edges[:, :, None]
    is_met = (x <= middles) != (ends[0, :, None] <= middles)
    heights = np.where(is_met, y + (middles - x) / run * rise, 0)
    order = heights.argsort()
    is_met, is_first = np.take_along_axis(is_met, order, 2), order < ones.shape[2]
    in_one, in_other = (np.logical_xor.accumulate(is_met & own, 2) for own in (is_first, ~is_first))
    lengths = (np.diff(np.sort(heights)) * (in_one & in_other)[..., :-1]).sum(2)
    areas: HostArray = (lengths * np.diff(cuts)).sum(1)
    return areas


def _among_polygons(coordinates: HostArray) -> Overlaps:
    polygons = np.stack([coordinates[::2].T, coordinates[1::2].T]).astype(np.float64)
    areas = abs(_cross(polygons, np.roll(polygons, -1, 2)).sum(1)) / 2
    low, high = polygons.min(2), polygons.max(2)

    def overlaps(n: int) -> HostArray:
        is_near = ((low < high[:, n, None]) & (high > low[:, n, None])).all(0)
        near = n + 1 + np.flatnonzero((is_near & (areas * areas[n] != 0))[n + 1 :])
        shared = _shared_areas(polygons[:, np.full_like(near, n)], polygons[:, near])
        ratios = np.zeros(len(areas), coordinates.dtype)
        ratios[near] = shared / (areas[n] + areas[near] - shared)
        return ratios[n + 1 :]

    return overlaps


def among(shapes: HostArray, normalized: bool) -> Overlaps:
    """For a list of boxes or of polygons, one to a row. A polygon is never in pixels."""
    columns = np.ascontiguousarray(shapes.T)
    if len(columns) > 4:
        return _among_polygons(columns)
    return lambda n: box_overlaps(columns[:, n, None], columns[:, n + 1 :], normalized)

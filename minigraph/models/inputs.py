"""Generated inputs, on which two different models are unlikely to agree by accident."""

import math
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import Category
from minigraph.core.errors import suggestion
from minigraph.core.types import OPEN, HostArray, Shape, TensorType
from minigraph.formats import limits
from minigraph.formats.model import Model
from minigraph.kernels.devices import Device
from minigraph.models.index_limits import index_limits, segment_ids
from minigraph.models.running import Feed, describe, run
from minigraph.runtime.control import EndlessLoop, is_control

Types = dict[str, TensorType]


class Size(NamedTuple):
    """For open dimensions: of an image, or any other."""

    height: int
    width: int
    length: int


# Convolutional models mostly want a multiple of 32, and some one size only.
_SQUARES = [Size(n, n, n) for n in (224, 64, 48, 32, 96, 128, 28, 3, 1)]
_FIRST_SIZES = [Size(224, 256, 64), *_SQUARES]
_SECOND_SIZES = [Size(160, 192, 40), Size(96, 96, 96), Size(32, 32, 7)]
_FEW = 16
_MANY_ROWS = 64
"""A matrix's rows may be points or nodes, of which a model needs more than a batch has."""


class Distribution(NamedTuple):
    """How an input is filled."""

    label: str
    center: float
    spread: float
    integers: list[tuple[int, int]]
    """The ranges to try for integers that are not indices. 0 and 1 are valid almost anywhere."""


_USUAL = Distribution("", 0, 1, [(1, 4), (0, 2)])
_LARGE = Distribution("30 times as large", 0, 30, [(-20, 20), (1, 20), (0, 2)])
_LARGER = _LARGE._replace(label="3 times as large", spread=3)
_FURTHER = [
    Distribution("positive", 0.5, 0.1, [(1, 4), (0, 2)]),
    Distribution("negative", -0.5, 0.1, [(-3, 0), (0, 2)]),
    Distribution("a 30th as large", 0, 1 / 30, [(0, 2)]),
]
_PIXELS = Distribution("around 128", 128, 40, [(4, 40), (0, 2)])


class Trial(NamedTuple):
    feed: Feed
    label: str = ""

    def __str__(self) -> str:
        return describe(self.feed) + (f" ({self.label})" if self.label and self.feed else "")


class Inputs:
    """Generates feeds, and keeps only those that `model` runs on."""

    def __init__(
        self, model: Model, declared: Types, chosen: Mapping[str, Shape], seed: int, device: Device
    ) -> None:
        self._model, self._device, self._rng = model, device, np.random.default_rng(seed)
        self._types = dict(declared)
        for name, shape in chosen.items():
            if name not in declared:
                raise ValueError(f"--shape: {name!r} is not an input; {suggestion(name, declared)}")
            if not shapes.compatible(shape, declared[name].shape):
                raise ValueError(
                    f"--shape: {name!r} is {declared[name]}, so it cannot be {list(shape)}"
                )
            self._types[name] = declared[name]._replace(shape=shape)
        trace = model.program.trace()
        self._limits, self._ascending = index_limits(trace), segment_ids(trace)
        self._has_regions = any(map(is_control, trace.calls))
        self._failures: list[tuple[Feed, ValueError]] = []

    def first(self) -> Trial:
        candidates = self._concrete_types((2, 1), _FIRST_SIZES)
        if trial := self._first_runnable(candidates, _USUAL):
            return trial
        if isinstance(self._failures[-1][1], EndlessLoop) and self._types:
            for distribution in _FURTHER[:2]:  # a loop may converge for one sign only
                if trial := self._first_runnable(candidates, distribution):
                    return trial
        feed, error = self._failures[0]
        if isinstance(error, EndlessLoop):
            raise error
        raise ValueError(
            "the model runs on no input tried; give --shape or --feed. "
            f"It fails with {describe(feed)}: {error}"
        )

    def second(self, first: Trial, is_exact: bool) -> list[Trial]:
        """Of another magnitude and, where sizes are open, of other sizes.

        Far from what a network was trained on, its rounding errors outgrow any useful tolerance.
        So only an exact comparison goes there.
        """
        taken = _types_of(first.feed)
        others = [
            types for types in self._concrete_types((3, 2, 1), _SECOND_SIZES) if types != taken
        ]
        distribution = _LARGE if is_exact else _LARGER
        large = self._first_runnable([*others, taken], distribution) if self._types else None
        if large and (_types_of(large.feed) != taken or not others):
            return [large]
        return list(filter(None, [large, self._first_runnable(others, _USUAL)]))

    def further(self, first: Trial, is_exact: bool) -> Iterator[Trial]:
        distributions = [*_FURTHER, _PIXELS] if is_exact else _FURTHER
        for distribution in distributions if self._types else ():
            if trial := self._first_runnable([_types_of(first.feed)], distribution):
                yield trial
        if self._has_regions:  # a detector has a branch for a lone image
            taken = _types_of(first.feed)
            single = [t for t in self._concrete_types((1,), _FIRST_SIZES) if t != taken]
            if trial := self._first_runnable(single, _USUAL):
                yield trial

    def _first_runnable(
        self, candidates: Iterable[Types], distribution: Distribution
    ) -> Trial | None:
        has_integers = any(t.dtype.category is Category.INTEGER for t in self._types.values())
        ranges = distribution.integers if has_integers else distribution.integers[:1]
        for types, integers in product(candidates, ranges):
            image_size = _image_size(types)
            feed = {
                n: self._sample(n, t, image_size, distribution, integers) for n, t in types.items()
            }
            try:
                run(self._model, feed, self._device)
                return Trial(feed, distribution.label)
            except ValueError as error:
                traceback.clear_frames(error.__traceback__)  # they hold the run's arrays
                self._failures.append((feed, error) if not self._failures else ({}, error))
                if isinstance(error, EndlessLoop):
                    return None
        return None

    def _concrete_types(self, batches: tuple[int, ...], sizes: list[Size]) -> list[Types]:
        """One batch size for all inputs: that of the one of highest rank, if it is fixed."""
        by_rank = sorted((t.shape for t in self._types.values()), key=len, reverse=True)
        fixed = [shape[0] for shape in by_rank if len(shape) > 1 and shape[0] != OPEN]
        fixed_comes_first = bool(fixed) and by_rank[0][0] != OPEN
        is_flat = not by_rank or len(by_rank[0]) <= 1  # then the batch is all that there is
        many = [_MANY_ROWS] if by_rank and len(by_rank[0]) == 2 else []
        # Each size with every batch, so that a model of one image at a time fails only once.
        likely = product(sizes, [*fixed[:fixed_comes_first], *batches])
        found = []
        for size, batch in [*likely, *product(sizes, [*fixed, *many])]:
            rows = size.length if is_flat else batch
            found.append({name: _concrete(type, rows, size) for name, type in self._types.items()})
        return [types for n, types in enumerate(found) if types not in found[:n]]

    def _sample(
        self,
        name: str,
        type: TensorType,
        image_size: Shape,
        distribution: Distribution,
        integers: tuple[int, int],
    ) -> HostArray:
        count, rng, shape = shapes.size(type.shape), self._rng, type.shape
        if count > limits.ELEMENTS:
            raise ValueError(
                f"an input of {type} would have more than {limits.ELEMENTS:,} elements"
            )
        is_integer = type.dtype.category is Category.INTEGER
        describes_image = bool(image_size) and len(shape) <= 2 and count <= _FEW
        is_size = is_integer or re.search("shape|size|info", name)
        drawn: ArrayLike
        if type.dtype is dtypes.bool_:
            drawn = rng.integers(0, 2, shape)
        elif name in self._ascending:
            drawn = np.sort(rng.integers(0, count // 2 + 1, count)).reshape(shape)
        elif is_integer and name in self._limits:
            height = min(self._limits[name], np.iinfo(type.dtype.numpy).max + 1)
            drawn = rng.permutation(np.linspace(height - 1, 0, count).round()).reshape(shape)
        elif describes_image and is_size and shape[-1:] in ((2,), (3,)):
            drawn = np.broadcast_to([*image_size, 1][: shape[-1]], shape)
        elif describes_image and not is_integer:
            drawn = rng.uniform(0.5, 1.5, shape)
        elif is_integer:
            is_pixels = type.dtype is dtypes.uint8 and len(shape) > 2
            drawn = rng.integers(*((0, 256) if is_pixels else integers), shape)
        else:
            drawn = rng.normal(distribution.center, distribution.spread, shape)
            if type.dtype.category is Category.COMPLEX:
                drawn = drawn + 1j * rng.normal(0, distribution.spread, shape)
        return np.asarray(drawn).astype(type.dtype.numpy)


def _types_of(feed: Feed) -> Types:
    return {name: TensorType(dtypes.as_dtype(x.dtype), x.shape) for name, x in feed.items()}


def _has_channels_last(shape: Shape) -> bool:
    return 0 < shape[-1] <= 4 and not 0 < shape[1] <= 4


def _concrete(type: TensorType, batch: int, size: Size) -> TensorType:
    rank = len(type.shape)
    usual = [batch, *[size.length if rank < 4 else min(size.length, 32)] * (rank - 1)]
    if rank == 4:
        pixels = [size.height, size.width]
        usual[1:] = [*pixels, 3] if _has_channels_last(type.shape) else [3, *pixels]
    dims = (fill if dim == OPEN else dim for dim, fill in zip(type.shape, usual, strict=False))
    return type._replace(shape=tuple(dims))


def _image_size(types: Types) -> Shape:
    """The height and width of the largest, if there is one."""
    images = [type.shape for type in types.values() if len(type.shape) == 4]
    if not images:
        return ()
    shape = max(images, key=math.prod)
    return shape[1:3] if _has_channels_last(shape) else shape[2:]

"""How a window moves over an image: the geometry that convolution and pooling share.

An image may have any number of axes: a volume is one with three, and "NCHW" stands for channels
first. Sizes may be open, so the same arithmetic serves inference and the run.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minigraph.core.types import OPEN, Shape
from minigraph.kernels.canonical import canonical
from minigraph.kernels.precision import narrow
from minigraph.tracing import Array, Backend, Ints


class Sweep(NamedTuple):
    """Along one axis, tap t of the window at stop s is on pixel s*stride + t*dilation - before."""

    length: int
    taps: int
    stride: int
    dilation: int = 1
    before: int = 0
    after: int = 0
    stops: int = OPEN

    @property
    def span(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    @property
    def is_open(self) -> bool:
        return OPEN in (self.length, self.taps)

    @property
    def may_round_up(self) -> bool:
        """Whether rounding the number of stops up can change it."""
        room = self.before + self.length + self.after - self.span
        return self.stride > 1 and (self.is_open or room < 0 or room % self.stride > 0)

    def counted(self, round_up: bool = False) -> "Sweep":
        """With the stops that fit. Paddle divides towards 0, so a window may overhang a little."""
        if self.is_open:
            return self
        padded = self.before + self.length + self.after
        room = padded - self.span + (self.stride - 1 if round_up else 0)
        stops = 1 + (room // self.stride if room >= 0 else -(-room // self.stride))
        if stops < 0:
            raise ValueError(f"a window of {self.span} does not fit in a padded size of {padded}")
        return self._replace(stops=stops)

    def part(self, stops: slice) -> "Sweep":
        first, end, _ = stops.indices(self.stops)
        return self._replace(before=self.before - first * self.stride, stops=end - first)

    def contacts(self) -> Iterator[tuple[int, slice, slice]]:
        """Each tap that touches the image, the stops at which it does, and the pixels there."""
        earliest = (self.before - (self.stops - 1) * self.stride) // self.dilation
        latest = (self.before + self.length) // self.dilation
        for tap in range(max(earliest, 0), min(latest + 1, self.taps)):
            offset = tap * self.dilation - self.before
            first = max(0, -(offset // self.stride))
            end = min(self.stops, -((offset - self.length) // self.stride))
            if first < end:
                pixels = slice(
                    offset + first * self.stride, offset + end * self.stride, self.stride
                )
                yield tap, slice(first, end), pixels


def sweeps(
    lengths: Shape, taps: Shape, strides: Ints, dilations: Ints, paddings: Ints, algorithm: str
) -> list[Sweep]:
    """One for each axis, with their stops not yet counted."""
    require_sizes("strides", strides, len(lengths))
    require_sizes("dilations", dilations, len(lengths))
    widths = margins(paddings, len(lengths))
    bare = [Sweep(*sizes) for sizes in zip(lengths, taps, strides, dilations, strict=True)]
    if algorithm == "VALID":
        return bare
    if algorithm == "SAME":
        return [_padded_evenly(sweep) for sweep in bare]
    if algorithm != "EXPLICIT":
        raise ValueError(
            f"padding_algorithm must be 'EXPLICIT', 'SAME' or 'VALID', but is {algorithm!r}"
        )
    return [
        sweep._replace(before=before, after=after)
        for sweep, (before, after) in zip(bare, widths, strict=True)
    ]


def margins(paddings: Ints, count: int) -> list[tuple[int, int]]:
    """The padding before and after each of `count` axes, from one size or two for each."""
    if len(paddings) not in (count, 2 * count) or min(paddings) < 0:
        raise ValueError(
            f"paddings must be {count} or {2 * count} sizes of 0 or more, but is {list(paddings)}"
        )
    sides = (paddings, paddings) if len(paddings) == count else (paddings[::2], paddings[1::2])
    return list(zip(*sides, strict=True))


def contacts(axes: Sequence[Sweep]) -> Iterator[tuple[Ints, tuple[slice, ...], tuple[slice, ...]]]:
    """As `Sweep.contacts`, for all axes at once. The taps come in reading order."""
    along = [tuple(zip(*axis.contacts(), strict=True)) or ((), (), ()) for axis in axes]
    taps, stops, pixels = itertools.starmap(itertools.product, zip(*along, strict=True))
    return zip(taps, stops, pixels, strict=True)


def _padded_evenly(sweep: Sweep) -> Sweep:
    """Paddle's "SAME", which also turns dilation off."""
    total = max(sweep.taps - (sweep.length % sweep.stride or sweep.stride), 0)
    return sweep._replace(dilation=1, before=total // 2, after=total - total // 2)


def require_sizes(name: str, sizes: Sequence[int | None], count: int) -> None:
    if len(sizes) != count or any(size is not None and size < 1 for size in sizes):
        raise ValueError(f"{name} must be {count} positive sizes, but is {list(sizes)}")


def require_images(x: Shape, count: int, data_format: str = "NCHW", last: str = "NHWC") -> None:
    """For an op on `count` axes, which knows channels last only by the name `last`."""
    if has_channels_last(data_format) and data_format != last:
        raise ValueError(f"data_format must be {last!r} for channels last, but is {data_format!r}")
    if len(x) != count + 2:
        raise ValueError(f"the input must have {count + 2} dimensions, but its shape is {list(x)}")


def has_channels_last(data_format: str) -> bool:
    # AnyLayout is Paddle 1's default.
    if data_format not in ("NCHW", "NHWC", "NCDHW", "NDHWC", "AnyLayout"):
        raise ValueError(f"data_format must be 'NCHW' or 'NHWC', but is {data_format!r}")
    return data_format.endswith("C")


def nchw_shape(shape: Shape, data_format: str) -> Shape:
    return (shape[0], shape[-1], *shape[1:-1]) if has_channels_last(data_format) else shape


def shape_in(data_format: str, nchw: Shape) -> Shape:
    return (nchw[0], *nchw[2:], nchw[1]) if has_channels_last(data_format) else nchw


def to_nchw(xp: Backend, x: Array, data_format: str) -> Array:
    """Widened, and in the one memory layout, since that decides the order of a summation."""
    if has_channels_last(data_format):
        x = x.transpose(0, x.ndim - 1, *range(1, x.ndim - 1))
    return canonical(xp, x)


def from_nchw(result: Array, like: Array, data_format: str) -> Array:
    if has_channels_last(data_format):
        result = result.transpose(0, *range(2, result.ndim), 1)
    return narrow(result, like)

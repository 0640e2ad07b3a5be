"""How a window moves over an image: the geometry that convolution and pooling share.

Sizes may be open, so the same arithmetic serves inference and the run.
"""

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
    """One for the rows and one for the columns, with their stops not yet counted."""
    require_pair("strides", strides)
    require_pair("dilations", dilations)
    if len(paddings) not in (2, 4) or min(paddings) < 0:
        raise ValueError(f"paddings must be 2 or 4 sizes of 0 or more, but is {list(paddings)}")
    bare = [Sweep(*sizes) for sizes in zip(lengths, taps, strides, dilations, strict=True)]
    if algorithm == "VALID":
        return bare
    if algorithm == "SAME":
        return [_padded_evenly(sweep) for sweep in bare]
    if algorithm != "EXPLICIT":
        raise ValueError(
            f"padding_algorithm must be 'EXPLICIT', 'SAME' or 'VALID', but is {algorithm!r}"
        )
    befores, afters = (
        (paddings, paddings) if len(paddings) == 2 else (paddings[::2], paddings[1::2])
    )
    return [
        sweep._replace(before=before, after=after)
        for sweep, before, after in zip(bare, befores, afters, strict=True)
    ]


def _padded_evenly(sweep: Sweep) -> Sweep:
    """Paddle's "SAME", which also turns dilation off."""
    total = max(sweep.taps - (sweep.length % sweep.stride or sweep.stride), 0)
    return sweep._replace(dilation=1, before=total // 2, after=total - total // 2)


def require_pair(name: str, sizes: Sequence[int | None]) -> None:
    if len(sizes) != 2 or any(size is not None and size < 1 for size in sizes):
        raise ValueError(f"{name} must be 2 positive sizes, but is {list(sizes)}")


def has_channels_last(data_format: str) -> bool:
    # AnyLayout is Paddle 1's default, and its own tests pass the spelling for volumes.
    if data_format not in ("NCHW", "NHWC", "AnyLayout", "NCDHW"):
        raise ValueError(f"data_format must be 'NCHW' or 'NHWC', but is {data_format!r}")
    return data_format == "NHWC"


def nchw_shape(shape: Shape, data_format: str) -> Shape:
    if len(shape) != 4:
        raise ValueError(f"the input must have 4 dimensions, but its shape is {list(shape)}")
    return (shape[0], shape[3], *shape[1:3]) if has_channels_last(data_format) else shape


def shape_in(data_format: str, nchw: Shape) -> Shape:
    return (nchw[0], *nchw[2:], nchw[1]) if has_channels_last(data_format) else nchw


def to_nchw(xp: Backend, x: Array, data_format: str) -> Array:
    """Widened, and in the one memory layout, since that decides the order of a summation."""
    planes = x.transpose(0, 3, 1, 2) if has_channels_last(data_format) else x
    return canonical(xp, planes)


def from_nchw(result: Array, like: Array, data_format: str) -> Array:
    return narrow(result.transpose(0, 2, 3, 1) if has_channels_last(data_format) else result, like)

"""The pooling functions, on one axis, two or three."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.exports import export
from minigraph.kernels.nn.windows import margins
from minigraph.ops.arguments import IntsLike
from minigraph.ops.nn.pool import POOL, POOL_WITH_INDEX
from minigraph.ops.nn.window_arguments import Padding, Row, as_padding, as_size, as_sizes, planes_of
from minigraph.tracing import Ints

Maxima = Operand | tuple[Operand, Operand]
"""With `return_mask`, also where each is among its channel's pixels in reading order."""
OutputSize = IntsLike | Sequence[int | Operand | None]


class _Window(NamedTuple):
    """As the ops' attributes."""

    kernel_size: Ints
    strides: Ints
    paddings: Ints
    padding_algorithm: str
    ceil_mode: bool
    data_format: str


def _window(
    count: int,
    kernel_size: object,
    stride: object,
    padding: object,
    ceil_mode: bool,
    data_format: str,
) -> _Window:
    size = as_sizes("kernel_size", kernel_size, count)
    paddings, algorithm = as_padding(padding, data_format, count)
    if ceil_mode and algorithm == "VALID":
        raise ValueError("ceil_mode pads the input, so it cannot go with padding='VALID'")
    strides = size if stride is None else as_sizes("stride", stride, count)
    return _Window(size, strides, paddings, algorithm, ceil_mode, data_format)


def _row_window(kernel_size: object, stride: object, padding: object, ceil_mode: bool) -> _Window:
    strides = None if stride is None else Row.pair("stride", stride)
    size = Row.pair("kernel_size", kernel_size)
    return _window(2, size, strides, Row().padding(padding), ceil_mode, "NCHW")


def _lines(maxima: Maxima, name: str | None) -> Maxima:
    if isinstance(maxima, Operand):
        return Row().line(maxima, name)
    return Row().line(maxima[0], name), Row().line(maxima[1])


def _maxima(x: Operand, window: _Window, return_mask: bool, name: str | None = None) -> Maxima:
    count = len(window.strides)
    if not return_mask:
        return emit(POOL[count], x, **window._asdict(), pooling_type="max", name=name)
    if window.data_format.endswith("C"):
        raise ValueError(f"return_mask needs the channels first, not {window.data_format!r}")
    befores, afters = zip(*margins(window.paddings, count), strict=True)
    if window.padding_algorithm == "SAME" or befores != afters:
        raise ValueError("return_mask needs sizes for padding, the same on both sides of an axis")
    sizes = window.kernel_size, window.strides, befores
    out, mask = emit(POOL_WITH_INDEX[count], x, *sizes, ceil_mode=window.ceil_mode)
    return named(out, name), mask


def _means(x: Operand, window: _Window, exclusive: bool, divisor: float | None = None) -> Operand:
    definition = POOL[len(window.strides)]
    means = emit(definition, x, **window._asdict(), pooling_type="avg", exclusive=exclusive)
    if divisor is None:
        return means
    if not divisor > 0:
        raise ValueError(f"divisor_override must be positive, but is {divisor}")
    return means * math.prod(window.kernel_size) / divisor


def _output_size(x: Operand, output_size: object, data_format: str, count: int) -> object:
    lengths = planes_of(x, data_format, count)[2:]
    if not isinstance(output_size, list | tuple) or len(output_size) != count:
        return as_size(output_size, count)
    pairs = list(zip(output_size, lengths, strict=True))
    if any(size is None and length == OPEN for size, length in pairs):
        raise ValueError(f"None in output_size cannot keep an open size of {list(x.shape)}")
    return [length if size is None else size for size, length in pairs]


def _adaptive_means(
    count: int, x: Operand, output_size: object, data_format: str, name: str | None
) -> Operand:
    size = _output_size(x, output_size, data_format, count)
    how = {"pooling_type": "avg", "adaptive": True, "data_format": data_format}
    return emit(POOL[count], x, size, name=name, **how)


def _adaptive_maxima(
    x: Operand, size: object, return_mask: bool, name: str | None = None
) -> Maxima:
    out, mask = emit(POOL_WITH_INDEX[x.ndim - 2], x, size, adaptive=True)
    return (named(out, name), mask) if return_mask else named(out, name)


@export("nn.functional")
def max_pool1d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Maxima:
    """As `max_pool2d`, along the last of three axes."""
    window = _row_window(kernel_size, stride, padding, ceil_mode)
    return _lines(_maxima(Row().image(x), window, return_mask), name)


@export("nn.functional")
def max_pool2d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Maxima:
    """The maximum of each window. At a tie, its gradient goes to the first in reading order."""
    window = _window(2, kernel_size, stride, padding, ceil_mode, data_format)
    return _maxima(x, window, return_mask, name)


@export("nn.functional")
def max_pool3d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Maxima:
    """As `max_pool2d`, for volumes."""
    window = _window(3, kernel_size, stride, padding, ceil_mode, data_format)
    return _maxima(x, window, return_mask, name)


@export("nn.functional")
def avg_pool1d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    exclusive: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Operand:
    """As `avg_pool2d`, along the last of three axes."""
    window = _row_window(kernel_size, stride, padding, ceil_mode)
    return Row().line(_means(Row().image(x), window, exclusive), name)


@export("nn.functional")
def avg_pool2d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """The mean of each window, in which padding counts as zeros unless `exclusive`.

    With `divisor_override`, it is multiplied by a whole window's area and divided by that.
    """
    window = _window(2, kernel_size, stride, padding, ceil_mode, data_format)
    return named(_means(x, window, exclusive, divisor_override), name)


@export("nn.functional")
def avg_pool3d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Operand:
    """As `avg_pool2d`, for volumes."""
    window = _window(3, kernel_size, stride, padding, ceil_mode, data_format)
    return named(_means(x, window, exclusive, divisor_override), name)


@export("nn.functional")
def adaptive_avg_pool1d(x: Operand, output_size: IntsLike, name: str | None = None) -> Operand:
    """As `adaptive_avg_pool2d`, along the last of three axes."""
    size = Row.pair("output_size", output_size)
    return Row().line(adaptive_avg_pool2d(Row().image(x), size), name)


@export("nn.functional")
def adaptive_avg_pool2d(
    x: Operand, output_size: OutputSize, data_format: str = "NCHW", name: str | None = None
) -> Operand:
    """The means of as many windows as `output_size` asks for, where None keeps the input's size."""
    return _adaptive_means(2, x, output_size, data_format, name)


@export("nn.functional")
def adaptive_avg_pool3d(
    x: Operand, output_size: OutputSize, data_format: str = "NCDHW", name: str | None = None
) -> Operand:
    """As `adaptive_avg_pool2d`, for volumes."""
    return _adaptive_means(3, x, output_size, data_format, name)


@export("nn.functional")
def adaptive_max_pool1d(
    x: Operand, output_size: IntsLike, return_mask: bool = False, name: str | None = None
) -> Maxima:
    """As `adaptive_max_pool2d`, along the last of three axes."""
    size = Row.pair("output_size", output_size)
    return _lines(_adaptive_maxima(Row().image(x), size, return_mask), name)


@export("nn.functional")
def adaptive_max_pool2d(
    x: Operand, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Maxima:
    """The maxima of the windows that `adaptive_avg_pool2d` averages."""
    return _adaptive_maxima(x, _output_size(x, output_size, "NCHW", 2), return_mask, name)


@export("nn.functional")
def adaptive_max_pool3d(
    x: Operand, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Maxima:
    """As `adaptive_max_pool2d`, for volumes."""
    return _adaptive_maxima(x, _output_size(x, output_size, "NCDHW", 3), return_mask, name)

"""GPU kernels that make one pass over memory, and the calls that they replace.

Each leaves the forms that it does not serve to the plain kernel. It decides by shapes and dtypes
alone, never by layout or address, so that both IRs take the same path.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.kernels import cuda
from minigraph.kernels.math import elementwise, reduction
from minigraph.kernels.nn import convolution, dropout
from minigraph.kernels.nn.windows import from_nchw, to_nchw
from minigraph.kernels.philox import as_words_and_cell, block_count
from minigraph.kernels.precision import compute_dtype, narrow, scalar, widen
from minigraph.tracing import AnyKernel, Array, Backend, Call, Ints, Kernel, Shaped, kernel

_WIDEST_LOAD = 16
_THREADS_THAT_FILL_A_GPU = 2**18
_WARP = 32
_FEWEST_LOADS_PER_LANE = 8

_REPLACEMENTS: dict[AnyKernel, AnyKernel] = {}


def replaced(calls: list[Call]) -> Iterator[Call]:
    """`calls`, with these kernels where they serve, and a maximum's two gradients in one."""
    for_x, for_y = elementwise.maximum_grads
    siblings = {call.args: call for call in calls if call.kernel is for_y}
    merged: set[Call] = set()
    for call in calls:
        if call.kernel not in _REPLACEMENTS or call.results[0].dtype not in dtypes.FLOATS:
            yield call
        elif call.kernel is for_x and (later := siblings.pop(call.args, None)):
            merged.add(later)
            yield call.through(_both_maximum_grads, call.results + later.results)
        elif call not in merged:
            if call.kernel is for_y:
                siblings.pop(call.args, None)
            yield call.through(_REPLACEMENTS[call.kernel], call.results)


def _replaces(plain: AnyKernel) -> Callable[[Callable[..., Array]], None]:
    def register(compute: Callable[..., Array]) -> None:
        _REPLACEMENTS[plain] = Kernel(compute, plain.infer, dtypes=plain.dtypes)

    return register


def _launch(xp: Backend, name: str, threads: int, x: Array, *args: Array | int) -> None:
    """The kernel for the dtype of `x`. Arrays go in C order, and ints as uint64."""

    def passed(arg: Array | int) -> Array | np.generic:
        if isinstance(arg, int):
            return np.uint64(arg)
        return arg if isinstance(arg, np.generic) else xp.asarray(arg, order="C")

    cuda.TUNED.launch(xp, f"{name}_{x.dtype.name}", threads, *map(passed, (x, *args)))


def _loads(x: Shaped, count: int) -> int:
    return int(-(-count * x.dtype.itemsize // _WIDEST_LOAD))


def _like(xp: Backend, x: Shaped) -> Array:
    return xp.empty(x.shape, dtype=x.dtype)


def _have_one_shape(*arrays: Array) -> bool:
    return len({array.shape for array in arrays}) == 1


@_replaces(dropout.dropout)
def _dropout(xp: Backend, x: Array, p: float, upscale: bool, stream: Ints) -> tuple[Array, Array]:
    threshold, scale = dropout.threshold_for(p), dropout.survivor_scale(x, p, upscale)
    out, mask, words = _like(xp, x), xp.empty(x.shape, np.uint8), as_words_and_cell(xp, stream)
    _launch(xp, "dropout", block_count(x.size), x, out, mask, x.size, threshold, scale, *words)
    return out, mask


@_replaces(dropout.dropout_grad)
def _dropout_grad(xp: Backend, out_grad: Array, p: float, upscale: bool, mask: Array) -> Array:
    if not _have_one_shape(out_grad, mask) or mask.dtype != np.uint8:
        return dropout.dropout_grad.compute(xp, out_grad, p, upscale, mask)
    grad, scale = _like(xp, out_grad), dropout.survivor_scale(out_grad, p, upscale)
    _launch(xp, "dropout_grad", _loads(grad, grad.size), out_grad, mask, grad, grad.size, scale)
    return grad


@_replaces(elementwise.maximum)
def _maximum(xp: Backend, x: Array, y: Array) -> Array:
    if not _have_one_shape(x, y):
        return elementwise.maximum.compute(xp, x, y)
    out = _like(xp, x)
    _launch(xp, "maximum", _loads(x, x.size), x, y, out, x.size)
    return out


@_replaces(elementwise.maximum_grads[0])
def _maximum_x_grad(xp: Backend, x: Array, y: Array, out_grad: Array) -> Array:
    if not _have_one_shape(x, y, out_grad):
        return elementwise.maximum_grads[0].compute(xp, x, y, out_grad)
    grad = _like(xp, x)
    _launch(xp, "maximum_grad", _loads(x, x.size), x, y, out_grad, grad, x.size)
    return grad


@_replaces(elementwise.maximum_grads[1])
def _maximum_y_grad(xp: Backend, x: Array, y: Array, out_grad: Array) -> Array:
    return _REPLACEMENTS[elementwise.maximum_grads[0]].compute(xp, y, x, out_grad)


@kernel(lambda x, y, out_grad: (x.type, y.type))
def _both_maximum_grads(xp: Backend, x: Array, y: Array, out_grad: Array) -> tuple[Array, ...]:
    if not _have_one_shape(x, y, out_grad):
        return tuple(plain.compute(xp, x, y, out_grad) for plain in elementwise.maximum_grads)
    grads = _like(xp, x), _like(xp, y)
    _launch(xp, "maximum_grads", _loads(x, x.size), x, y, out_grad, *grads, x.size)
    return grads


def _row_length(x: Shaped, axes: Ints) -> int:
    """How many neighbouring elements make each mean, or 0 if they are not neighbours."""
    chosen = shapes.reduction_axes(axes, x.ndim)
    first = x.ndim - len(chosen)
    return math.prod(x.shape[first:]) if x.size and min(chosen, default=first) == first else 0


@_replaces(reduction.mean)
def _mean(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    if not (length := _row_length(x, axes)):
        return reduction.mean.compute(xp, x, axes, keepdim)
    rows, useful = x.size // length, -(-_loads(x, length) // _FEWEST_LOADS_PER_LANE)
    lanes = min(max(_THREADS_THAT_FILL_A_GPU // rows, _WARP), useful)
    sums = xp.empty((rows, lanes), compute_dtype(x.dtype))
    _launch(xp, "lane_sums", sums.size, x, sums, rows, length, lanes)
    means = narrow(xp.sum(sums, axis=1) / scalar(length, x), x)
    return means.reshape(shapes.reduced(x.shape, axes, keepdim))


@_replaces(reduction.mean_grad)
def _mean_grad(xp: Backend, x: Shaped, out_grad: Array, axes: Ints) -> Array:
    if not (length := _row_length(x, axes)):
        return reduction.mean_grad.compute(xp, x, out_grad, axes)
    shares = narrow(widen(out_grad).reshape(x.size // length) / scalar(length, x), x)
    grad = _like(xp, x)
    _launch(xp, "spread", _loads(x, x.size), shares, grad, x.size, length)
    return grad


@_replaces(convolution.convolve)
def _conv2d(xp: Backend, x: Array, filter: Array, how: convolution.Settings) -> Array:
    if filter.shape[1] != 1 or x.ndim != 4:
        return convolution.convolve.compute(xp, x, filter, how)
    sizes, image = (
        convolution.from_image(x.shape, filter.shape, how),
        to_nchw(xp, x, how.data_format),
    )
    response = xp.empty(sizes.response_shape, image.dtype)
    numbers = [filter.shape[0], filter.shape[0] // how.groups]
    for sweep in sizes.axes:
        numbers += sweep.length, sweep.taps, sweep.stride, sweep.dilation, sweep.before, sweep.stops
    count = response.size
    _launch(xp, "depthwise", count, image, widen(filter), response, count, *map(np.int32, numbers))
    return from_nchw(response, x, how.data_format)

"""Kernels that put elements in another order, or repeat them."""

from minigraph.core import shapes
from minigraph.core.dtypes import INEXACT
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import dense
from minigraph.kernels.inference import like_first
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel


def _infer_transpose(x: Symbol, perm: Ints) -> TensorType:
    if sorted(shapes.normalize_axis(axis, x.ndim) for axis in perm) != list(range(x.ndim)):
        raise ValueError(f"{list(perm)} must name each axis of the shape {list(x.shape)} once")
    return TensorType(x.dtype, tuple(x.shape[axis] for axis in perm))


@kernel(_infer_transpose)
def transpose(xp: Backend, x: Array, perm: Ints) -> Array:
    return x.transpose(perm)


def _expanded(shape: Shape, target: MaybeInts) -> Shape:
    impossible = f"cannot expand {list(shape)} to {list(target)}"
    added = len(target) - len(shape)
    if added < 0:
        raise ValueError(f"{impossible}, which has fewer dimensions")
    if -1 in target[:added] or any(size is not None and size < -1 for size in target):
        raise ValueError(f"{impossible}: a negative size must be -1, which keeps a dimension")
    dims = []
    for dim, size in zip((1,) * added + shape, target, strict=True):
        if size is None:
            dims.append(OPEN if dim == 1 else dim)
        elif size in (-1, dim) or dim in (1, OPEN):
            dims.append(dim if size == -1 else size)
        else:
            raise ValueError(f"{impossible}: only a size of 1 can change")
    return tuple(dims)


@kernel(lambda x, shape: TensorType(x.dtype, _expanded(x.shape, shape)))
def expand(xp: Backend, x: Array, shape: Ints) -> Array:
    return xp.broadcast_to(x, _expanded(x.shape, shape))


@kernel(like_first(INEXACT))
def expand_grad(xp: Backend, x: Shaped, out_grad: Array) -> Array:
    return narrow(unbroadcast(xp, widen(out_grad), x.shape), x)


def _tiling(shape: Shape, times: MaybeInts) -> tuple[Shape, Shape]:
    """The sizes and their repeats, of which the shorter list gains leading ones."""
    if any(count is not None and count < 0 for count in times):
        raise ValueError(f"repeat_times cannot be negative, but is {list(times)}")
    repeats = tuple(OPEN if count is None else count for count in times)
    return (1,) * (len(times) - len(shape)) + shape, (1,) * (len(shape) - len(times)) + repeats


def _tiled(shape: Shape, times: MaybeInts) -> Shape:
    return tuple(map(shapes.size, zip(*_tiling(shape, times), strict=True)))


def _interleaved(outer: Shape, inner: Shape) -> Shape:
    return tuple(size for pair in zip(outer, inner, strict=True) for size in pair)


@kernel(lambda x, times: TensorType(x.dtype, _tiled(x.shape, times)))
def tile(xp: Backend, x: Array, repeat_times: Ints) -> Array:
    sizes, repeats = _tiling(x.shape, repeat_times)
    once = x.reshape(_interleaved((1,) * len(sizes), sizes))
    return xp.broadcast_to(once, _interleaved(repeats, sizes)).reshape(_tiled(sizes, repeats))


@kernel(like_first(INEXACT))
def tile_grad(xp: Backend, x: Shaped, out_grad: Array, repeat_times: Ints) -> Array:
    sizes, repeats = _tiling(x.shape, repeat_times)
    copies = widen(out_grad).reshape(_interleaved(repeats, sizes))
    # One copy after another, as an interpolation that repeats its pixels adds them.
    in_turn = dense(xp, copies.transpose(*range(0, copies.ndim, 2), *range(1, copies.ndim, 2)))
    return narrow(xp.sum(in_turn.reshape(shapes.size(repeats), *sizes), axis=0), x).reshape(x.shape)


def _shuffle(shape: Shape, factor: int, data_format: str) -> tuple[Shape, Shape]:
    """The input's shape with its channels as (channels, factor, factor), and the result's."""
    if data_format not in ("NCHW", "NHWC"):
        raise ValueError(f"data_format must be 'NCHW' or 'NHWC', but is {data_format!r}")
    if len(shape) != 4:
        raise ValueError(f"the input must be 4-D, but its shape is {list(shape)}")
    if factor < 1:
        raise ValueError(f"upscale_factor must be positive, but is {factor}")
    n, c, h, w = (shape[data_format.index(letter)] for letter in "NCHW")
    if c != OPEN and c % factor**2:
        raise ValueError(f"{c} channels are no multiple of the square of upscale_factor {factor}")
    c = OPEN if c == OPEN else c // factor**2
    height, width = shapes.size((h, factor)), shapes.size((w, factor))
    if data_format == "NCHW":
        return (n, c, factor, factor, h, w), (n, c, height, width)
    return (n, h, w, c, factor, factor), (n, height, width, c)


# In either format, this puts one factor behind the rows and the other behind the columns.
_INTERLEAVED = (0, 1, 4, 2, 5, 3)
_APART = tuple(map(_INTERLEAVED.index, range(6)))


@kernel(lambda x, *how: TensorType(x.dtype, _shuffle(x.shape, *how)[1]))
def pixel_shuffle(xp: Backend, x: Array, factor: int, data_format: str) -> Array:
    apart, result = _shuffle(x.shape, factor, data_format)
    return x.reshape(apart).transpose(_INTERLEAVED).reshape(result)


@kernel(like_first())
def pixel_shuffle_grad(
    xp: Backend, x: Shaped, out_grad: Array, factor: int, data_format: str
) -> Array:
    apart, _ = _shuffle(x.shape, factor, data_format)
    interleaved = out_grad.reshape(tuple(apart[axis] for axis in _INTERLEAVED))
    return interleaved.transpose(_APART).reshape(x.shape)

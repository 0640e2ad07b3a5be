"""Moving an image's elements among its channels, or among the frames of a clip."""

import numpy as np

from minigraph.core import shapes
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.nn.channels import around_channels, channel_axis, group_size, require_images
from minigraph.tracing import Array, Backend, Symbol, kernel


def _infer_channel_shuffle(x: Symbol, groups: int, data_format: str, _: bool) -> TensorType:
    require_images(x.shape)
    group_size(around_channels(x.shape, data_format)[1], groups)
    return x.type


@kernel(_infer_channel_shuffle)
def channel_shuffle(xp: Backend, x: Array, groups: int, data_format: str, undo: bool) -> Array:
    before, channels, after = around_channels(x.shape, data_format)
    each = group_size(channels, groups)
    table = (each, groups) if undo else (groups, each)
    return x.reshape(before, *table, after).transpose(0, 2, 1, 3).reshape(x.shape)


def _unshuffle(shape: Shape, factor: int, data_format: str) -> tuple[Shape, Shape]:
    """The input's shape with a factor behind its rows and behind its columns, and the result's."""
    require_images(shape)
    has_channels_first = channel_axis(shape, data_format) == 1
    if factor < 1:
        raise ValueError(f"downscale_factor must be positive, but is {factor}")
    n, c, *sizes = (shape[data_format.index(letter)] for letter in "NCHW")
    if any(size != OPEN and size % factor for size in sizes):
        raise ValueError(f"downscale_factor {factor} must divide the height and width, {sizes}")
    h, w = (OPEN if size == OPEN else size // factor for size in sizes)
    channels = shapes.size((c, factor, factor))
    if has_channels_first:
        return (n, c, h, factor, w, factor), (n, channels, h, w)
    return (n, h, factor, w, factor, c), (n, h, w, channels)


@kernel(lambda x, *how: TensorType(x.dtype, _unshuffle(x.shape, *how)[1]))
def pixel_unshuffle(xp: Backend, x: Array, factor: int, data_format: str) -> Array:
    squares, result = _unshuffle(x.shape, factor, data_format)
    # In either format, this puts both factors behind the channels.
    return x.reshape(squares).transpose(0, 1, 3, 5, 2, 4).reshape(result)


def shifted_channels(channels: int, ratio: float) -> tuple[int, int]:
    """Where those of the frame before end, and those of the frame after. Paddle uses float32."""
    share = np.float32(channels) * np.float32(ratio)
    return int(share), int(2 * share)


def _clips(shape: Shape, frames: int, ratio: float, data_format: str) -> Shape:
    """The shape as clips, frames, and the three sizes around the channels of a frame."""
    require_images(shape)
    if frames < 1:
        raise ValueError(f"seg_num must be positive, but is {frames}")
    if not 0 < ratio < 0.5:
        raise ValueError(f"shift_ratio must lie between 0 and 0.5, but is {ratio}")
    if shape[0] != OPEN and shape[0] % frames:
        raise ValueError(f"a batch of {shape[0]} is no multiple of seg_num {frames}")
    return shape[0] // frames, frames, *around_channels((1, *shape[1:]), data_format)


def _infer_temporal_shift(
    x: Symbol, frames: int, ratio: float, data_format: str, _: bool
) -> TensorType:
    _clips(x.shape, frames, ratio, data_format)
    return x.type


@kernel(_infer_temporal_shift)
def temporal_shift(
    xp: Backend, x: Array, frames: int, ratio: float, data_format: str, backwards: bool
) -> Array:
    """With time running `backwards`, it is its own gradient."""
    clips = x.reshape(_clips(x.shape, frames, ratio, data_format))
    first, second = shifted_channels(clips.shape[3], ratio)
    delayed, advanced = slice(first), slice(first, second)
    if backwards:
        delayed, advanced = advanced, delayed
    result = xp.zeros(clips.shape, x.dtype)
    result[:, 1:, :, delayed] = clips[:, :-1, :, delayed]
    result[:, :-1, :, advanced] = clips[:, 1:, :, advanced]
    result[:, :, :, second:] = clips[:, :, :, second:]
    return result.reshape(x.shape)

"""Where a tensor of any rank has its channels."""

from minigraph.core import shapes
from minigraph.core.types import OPEN, Shape


def channel_axis(shape: Shape, data_format: str) -> int:
    if data_format not in ("NCHW", "NHWC"):
        raise ValueError(f"the data format must be 'NCHW' or 'NHWC', but is {data_format!r}")
    if len(shape) < 2:
        raise ValueError(f"the input needs a batch and channels, but its shape is {list(shape)}")
    return 1 if data_format == "NCHW" else len(shape) - 1


def around_channels(shape: Shape, data_format: str) -> Shape:
    """The shape as three sizes, of which the second counts the channels."""
    axis = channel_axis(shape, data_format)
    return shapes.size(shape[:axis]), shape[axis], shapes.size(shape[axis + 1 :])


def group_size(channels: int, groups: int) -> int:
    if groups < 1:
        raise ValueError(f"groups must be positive, but is {groups}")
    if channels != OPEN and channels % groups:
        raise ValueError(f"{groups} groups do not divide {channels} channel(s)")
    return OPEN if channels == OPEN else channels // groups


def require_images(shape: Shape) -> None:
    if len(shape) != 4:
        raise ValueError(f"the input must be 4-D, but its shape is {list(shape)}")

"""An image's windows as the columns of a matrix."""

from typing import NamedTuple

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.inference import like_first
from minigraph.kernels.nn.windows import Sweep, contacts, require_images, require_sizes, sweeps
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel


class Windows(NamedTuple):
    kernel_sizes: Ints
    strides: Ints
    paddings: Ints
    """Top, left, bottom and right, which is not a convolution's order."""
    dilations: Ints

    def over(self, x: Shape) -> list[Sweep]:
        require_images(x, 2)
        require_sizes("kernel_sizes", self.kernel_sizes, 2)
        if len(self.paddings) != 4:
            raise ValueError(f"paddings must be 4 sizes, but is {list(self.paddings)}")
        by_axis = self.paddings[::2] + self.paddings[1::2]
        axes = sweeps(x[2:], self.kernel_sizes, self.strides, self.dilations, by_axis, "EXPLICIT")
        counted = [axis.counted() for axis in axes]
        if any(axis.stops == 0 for axis in counted):
            raise ValueError(f"no window of {list(self.kernel_sizes)} fits in {list(x)}")
        return counted


def _by_tap(x: Shape, axes: list[Sweep]) -> Shape:
    return *x[:2], *(axis.taps for axis in axes), *(axis.stops for axis in axes)


def _as_columns(by_tap: Shape) -> Shape:
    return by_tap[0], shapes.size(by_tap[1:4]), shapes.size(by_tap[4:])


def _infer(x: Symbol, how: Windows) -> TensorType:
    return TensorType(x.dtype, _as_columns(_by_tap(x.shape, how.over(x.shape))))


@kernel(_infer, dtypes=FLOATS)
def unfold(xp: Backend, x: Array, how: Windows) -> Array:
    axes = how.over(x.shape)
    patches = xp.zeros(_by_tap(x.shape, axes), x.dtype)
    for taps, stops, pixels in contacts(axes):
        patches[..., *taps, *stops] = x[..., *pixels]
    return patches.reshape(_as_columns(patches.shape))


@kernel(like_first(FLOATS))
def unfold_grad(xp: Backend, x: Shaped, out_grad: Array, how: Windows) -> Array:
    axes = how.over(x.shape)
    patches = widen(out_grad).reshape(_by_tap(x.shape, axes))
    image = xp.zeros(x.shape, patches.dtype)
    for taps, stops, pixels in contacts(axes):
        image[..., *pixels] += patches[..., *taps, *stops]
    return narrow(image, x)

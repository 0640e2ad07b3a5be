"""Activations whose slope below 0 is a tensor, and the greatest of several channels."""

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.inference import same_dtype, type_of_first
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.nn.channels import channel_axis, group_size, require_images
from minigraph.kernels.precision import narrow, select, widen
from minigraph.tracing import Array, Backend, Rule, Symbol, kernel


def slopes_shape(x: Shape, alpha: Shape, mode: str, data_format: str) -> Shape:
    """That in which `alpha` broadcasts to `x`. Only its number of elements has to fit."""
    wanted: Shape
    if mode == "all":
        wanted = ()
    elif mode == "channel":
        axis = channel_axis(x, data_format)
        wanted = (x[axis],) + (1,) * (len(x) - 1 - axis)
    elif mode == "element":
        wanted = x[1:]
    else:
        raise ValueError(f"mode must be 'all', 'channel' or 'element', but is {mode!r}")
    if not shapes.compatible((shapes.size(alpha),), (shapes.size(wanted),)):
        raise ValueError(
            f"in the mode {mode!r}, an input of shape {list(x)} needs {shapes.size(wanted)} "
            f"slope(s), but alpha has {shapes.size(alpha)}"
        )
    return wanted


def _infer_prelu(x: Symbol, alpha: Symbol, mode: str, data_format: str) -> TensorType:
    same_dtype((x, alpha), FLOATS)
    slopes_shape(x.shape, alpha.shape, mode, data_format)
    return x.type


@kernel(Rule(_infer_prelu, FLOATS))
def prelu(xp: Backend, x: Array, alpha: Array, mode: str, data_format: str) -> Array:
    wide = widen(x)
    slopes = widen(alpha).reshape(slopes_shape(x.shape, alpha.shape, mode, data_format))
    return narrow(xp.where(wide > 0, wide, wide * slopes), x)


@kernel(lambda x, alpha, *_: (x.type, alpha.type))
def prelu_grad(
    xp: Backend, x: Array, alpha: Array, out_grad: Array, mode: str, data_format: str
) -> tuple[Array, Array]:
    wide, gradient = widen(x), widen(out_grad)
    slopes = widen(alpha).reshape(slopes_shape(x.shape, alpha.shape, mode, data_format))
    is_positive = wide > 0
    slopes_grad = unbroadcast(xp, select(xp, ~is_positive, wide * gradient), slopes.shape)
    x_grad = xp.where(is_positive, gradient, gradient * slopes)
    return narrow(x_grad, x), narrow(slopes_grad, alpha).reshape(alpha.shape)


def _in_groups(shape: Shape, groups: int, axis: int) -> tuple[Shape, int]:
    """The shape with the rivals for each result along an axis of their own, and that axis."""
    require_images(shape)
    if axis not in (1, 3, -1):
        raise ValueError(f"axis must be 1, 3 or -1, but is {axis}")
    if groups < 2:
        raise ValueError(f"groups must be at least 2, but is {groups}")
    axis %= 4
    return (*shape[:axis], group_size(shape[axis], groups), groups, *shape[axis + 1 :]), axis + 1


def _infer_maxout(x: Symbol, groups: int, axis: int) -> TensorType:
    shape, rivals = _in_groups(x.shape, groups, axis)
    return TensorType(x.dtype, shapes.reduced(shape, [rivals], False))


@kernel(_infer_maxout, dtypes=FLOATS)
def maxout(xp: Backend, x: Array, groups: int, axis: int) -> Array:
    shape, rivals = _in_groups(x.shape, groups, axis)
    return narrow(xp.max(widen(x).reshape(shape), rivals), x)


@kernel(type_of_first)
def maxout_grad(xp: Backend, x: Array, out_grad: Array, groups: int, axis: int) -> Array:
    """All of it goes to the first of the greatest."""
    shape, rivals = _in_groups(x.shape, groups, axis)
    winners = xp.argmax(widen(x).reshape(shape), rivals, keepdims=True)
    places = xp.arange(groups).reshape((groups,) + (1,) * (4 - rivals))
    gradient = select(xp, winners == places, xp.expand_dims(widen(out_grad), rivals))
    return narrow(gradient.reshape(x.shape), x)

"""The forms in which the convolution and pooling functions take their arguments."""

from collections.abc import Sequence
from numbers import Integral

from minigraph.core import shapes
from minigraph.core.types import Shape
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.kernels.nn.windows import nchw_shape, require_images
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.views import reshape, squeeze, unsqueeze
from minigraph.ops.math.binary import add
from minigraph.tracing import Ints

Padding = str | int | Sequence[int] | Sequence[Sequence[int]]

_FORMATS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}


def require_format(data_format: str, count: int = 2) -> str:
    """For a function on `count` axes."""
    first, last = _FORMATS[count]
    if data_format not in (first, last):
        raise ValueError(f"data_format must be {first!r} or {last!r}, but is {data_format!r}")
    return data_format


def plane_format(data_format: str) -> str:
    """What an op on two axes calls it."""
    return "NHWC" if data_format.endswith("C") else "NCHW"


def planes_of(x: object, data_format: str, count: int) -> Shape:
    """The shape of a function's input on `count` axes, with its channels first."""
    shape = tuple(require_tensor(x).shape)
    require_images(shape, count)
    return nchw_shape(shape, plane_format(require_format(data_format, count)))


def channels_of(x: Operand, data_format: str) -> int:
    return planes_of(x, data_format, 2)[1]


def as_sizes(name: str, value: object, count: int) -> Ints:
    """A size for each axis, for which one int may stand."""
    each = [value] * count if isinstance(value, Integral) else value
    sizes = kinds.accept(name, kinds.ints, each)
    if len(sizes) != count:
        raise ValueError(f"{name} must be an int or {count} of them, but is {list(sizes)}")
    return sizes


def as_pair(name: str, value: object) -> Ints:
    return as_sizes(name, value, 2)


def as_size(value: object, count: int) -> object:
    """The same for a size that tensors may supply. The op checks it."""
    is_one = (
        shapes.size(value.shape) == 1 if isinstance(value, Operand) else isinstance(value, Integral)
    )
    return [value] * count if is_one else value


def as_padding(padding: object, data_format: str, count: int) -> tuple[Ints, str]:
    """An op's paddings and their algorithm.

    `padding` is "SAME", "VALID", one size, one for each axis, two for each as in (top, bottom,
    left, right), or a pair for each dimension of the input.
    """
    require_format(data_format, count)
    if isinstance(padding, str):
        if padding.upper() not in ("SAME", "VALID"):
            raise ValueError(f"padding must be sizes, 'SAME' or 'VALID', but is {padding!r}")
        return (0,) * count, padding.upper()
    if isinstance(padding, list | tuple) and any(isinstance(p, list | tuple) for p in padding):
        pairs = [as_pair("each pair in padding", pair) for pair in padding]
        first = 1 if data_format.endswith("C") else 2
        if pairs[:first] + pairs[first + count :] != [(0, 0)] * 2 or len(pairs) != count + 2:
            raise ValueError(
                f"padding needs {count + 2} pairs, with zeros for batch and channels, "
                f"but is {padding}"
            )
        return tuple(n for pair in pairs[first : first + count] for n in pair), "EXPLICIT"
    sizes = [padding] * count if isinstance(padding, Integral) else padding
    return kinds.accept("padding", kinds.ints, sizes), "EXPLICIT"


def with_channel_bias(x: Operand, bias: Operand | None, data_format: str) -> Operand:
    if bias is None:
        return x
    expected = (planes_of(x, data_format, x.ndim - 2)[1],)
    if not shapes.compatible(tuple(require_tensor(bias, "bias").shape), expected):
        raise ValueError(f"bias must have the shape {list(expected)}, not {list(bias.shape)}")
    column = [1, -1] + [1] * (x.ndim - 2)
    return add(x, bias if data_format.endswith("C") else reshape(bias, column))


class Row:
    """A function on one axis is that on two, for an image of one row."""

    def __init__(self, data_format: str = "NCL") -> None:
        self._given = require_format(data_format, 1)
        self.data_format = plane_format(data_format)
        self._axis = self.data_format.index("H")

    def image(self, x: Operand) -> Operand:
        require_images(tuple(require_tensor(x).shape), 1)
        return unsqueeze(x, self._axis)

    def line(self, image: Operand, name: str | None = None) -> Operand:
        return squeeze(image, self._axis, name)

    @staticmethod
    def pair(name: str, value: object, height: int = 1) -> Ints:
        return height, *as_sizes(name, value, 1)

    def padding(self, padding: object) -> Padding:
        sizes, algorithm = as_padding(padding, self._given, 1)
        return (0,) * len(sizes) + sizes if algorithm == "EXPLICIT" else algorithm

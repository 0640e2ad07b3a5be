"""The forms in which the convolution and pooling functions take their arguments."""

from collections.abc import Sequence
from numbers import Integral

from minigraph.core import shapes
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.kernels.nn.windows import nchw_shape
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.views import reshape
from minigraph.ops.math.binary import add
from minigraph.tracing import Ints

Padding = str | int | Sequence[int] | Sequence[Sequence[int]]


def require_format(data_format: str) -> str:
    if data_format not in ("NCHW", "NHWC"):
        raise ValueError(f"data_format must be 'NCHW' or 'NHWC', but is {data_format!r}")
    return data_format


def channels_of(x: Operand, data_format: str) -> int:
    return nchw_shape(tuple(x.shape), data_format)[1]


def as_pair(name: str, value: object) -> Ints:
    """A height and a width, for which one int may stand."""
    pair = kinds.accept(name, kinds.ints, [value] * 2 if isinstance(value, Integral) else value)
    if len(pair) != 2:
        raise ValueError(f"{name} must be an int or 2 of them, but is {list(pair)}")
    return pair


def as_size(value: object) -> object:
    """The same for a size that tensors may supply. The op checks it."""
    is_one = (
        shapes.size(value.shape) == 1 if isinstance(value, Operand) else isinstance(value, Integral)
    )
    return [value] * 2 if is_one else value


def as_padding(padding: object, data_format: str) -> tuple[Ints, str]:
    """An op's paddings and their algorithm.

    `padding` is "SAME", "VALID", one size, two, four as (top, bottom, left, right), or a pair
    for each dimension of the input.
    """
    require_format(data_format)
    if isinstance(padding, str):
        if padding.upper() not in ("SAME", "VALID"):
            raise ValueError(f"padding must be sizes, 'SAME' or 'VALID', but is {padding!r}")
        return (0, 0), padding.upper()
    if isinstance(padding, list | tuple) and any(isinstance(p, list | tuple) for p in padding):
        pairs = [as_pair("each pair in padding", pair) for pair in padding]
        first = 1 if data_format == "NHWC" else 2
        if pairs[:first] + pairs[first + 2 :] != [(0, 0)] * 2 or len(pairs) != 4:
            raise ValueError(
                f"padding needs 4 pairs, with zeros for batch and channels, but is {padding}"
            )
        return pairs[first] + pairs[first + 1], "EXPLICIT"
    sizes = [padding] * 2 if isinstance(padding, Integral) else padding
    return kinds.accept("padding", kinds.ints, sizes), "EXPLICIT"


def with_channel_bias(x: Operand, bias: Operand | None, data_format: str) -> Operand:
    if bias is None:
        return x
    expected = (channels_of(x, data_format),)
    if not shapes.compatible(tuple(require_tensor(bias, "bias").shape), expected):
        raise ValueError(f"bias must have the shape {list(expected)}, not {list(bias.shape)}")
    return add(x, bias if data_format == "NHWC" else reshape(bias, [1, -1, 1, 1]))

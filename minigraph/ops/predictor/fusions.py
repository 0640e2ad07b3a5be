"""Pairs of ops that the predictor fuses into one that is wrong. A copy goes between them."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from minigraph.core.dtypes import float32
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Release
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.common.releases import EVER, ClientFault
from minigraph.ops.manipulation.integers import known
from minigraph.ops.predictor.forms import copied, forms_of, may_grow
from minigraph.ops.provenance import arguments_of, data_of, kind_of, maker_of, may_vary

_CONV = "conv2d depthwise_conv2d"
_ANY_CONV = f"{_CONV} conv2d_transpose conv3d"
_MATMUL = "matmul matmul_with_flatten"
_ARITHMETIC = "add subtract multiply divide"
_ACTIVATIONS = (
    "abs clip gelu hardsigmoid hardswish leaky_relu mish relu relu6 sigmoid sqrt swish tanh"
)


class Link(NamedTuple):
    """A value that one op makes and the next reads."""

    value: Operand
    first: Mapping[str, object]
    """The arguments of the op that makes it."""
    second: Mapping[str, object]

    @property
    def other(self) -> Operand:
        """The second op's other operand, if it has two."""
        x, y = (each for each in self.second.values() if isinstance(each, Operand))
        return y if x is self.value else x


class Fusion(NamedTuple):
    first: str
    second: str
    is_wrong: Callable[[Link], object] = lambda link: True
    through: str = ""
    """Ops between the two, which earlier fusions take into the first."""
    since: Release = (0, 0)
    until: Release = EVER


def _is_not_float32(link: Link) -> bool:
    return link.value.dtype is not float32


def _is_a_stored_vector(link: Link) -> bool:
    return link.other.ndim == 1 and link.other.is_stored


def _may_grow(link: Link) -> bool:
    """Whether the sum may be larger than the first op's result."""
    return may_grow(link.value.shape, link.other.shape)


def _is_a_layer_whose_weight_varies(link: Link) -> bool:
    _, weight, *_ = link.first.values()
    assert isinstance(weight, Operand)
    return weight.ndim == 2 and link.other.ndim <= 2 and may_vary(weight)


def _has_a_vector_for_a_factor(link: Link) -> bool:
    x, y, *_ = link.first.values()
    return any(isinstance(factor, Operand) and factor.ndim == 1 for factor in (x, y))


def _has_merged_heads(link: Link) -> bool:
    """Whether it is a transpose, reshaped, as at the end of attention."""
    view = maker_of(link.value)
    if view is None or kind_of(view) != "reshape":
        return False
    return kind_of(maker_of(data_of(view)[0])) == "transpose"


def _has_a_window_in_the_padding(link: Link) -> bool:
    _, weight, *_ = link.first.values()
    assert isinstance(weight, Operand)
    paddings, dilations = known(link.first["paddings"]), known(link.first["dilations"])
    each = len(paddings) // 2
    reaches = [
        (taps - 1) * (gap or 1) for taps, gap in zip(weight.shape[2:], dilations, strict=True)
    ]
    return any((width or 0) > reaches[at // each] for at, width in enumerate(paddings))


def _may_keep_an_axis(link: Link) -> bool:
    """Whether a squeeze may drop other axes than those that it names, counted from the front."""
    x, axes = link.first.values()
    assert isinstance(x, Operand)
    named = known(axes)
    if not named or _is_a_tensor(axes):
        return True
    return any(axis is None or axis < 0 or x.shape[axis] != 1 for axis in named)


def _is_a_tensor(axes: object) -> bool:
    """In PIR even a list of numbers is an operand."""
    return any(kind_of(maker_of(each)) != "full_int_array" for each in operands_in(axes))


def _may_misplace_an_axis(link: Link) -> bool:
    """Whether an unsqueeze has other axes than ones that it counts from the front, in order."""
    given = [*(link.second.get(name) for name in ("AxesTensor", "AxesTensorList"))]
    axes = link.second.get("axis", link.second.get("axes"))
    if any(map(_is_a_tensor, [*given, axes])):
        return True
    named = known(axes)
    return any(a >= b for a, b in pairwise([-1, *named]))


def _is_shared(link: Link) -> bool:
    return link.value.is_shared


def _has_groups(link: Link) -> bool:
    return link.first["groups"] != 1


def _has_a_tensor_for_a_bound(link: Link) -> bool:
    return any(link.second.get(slot) is not None for slot in ("Min", "Max"))


_FAULTS = {
    "Paddle's predictor fuses ops of any dtype into kernels for float32": [
        Fusion(_ANY_CONV, f"add batch_norm_ {_ACTIVATIONS}", _is_not_float32, "add concat"),
        Fusion(_MATMUL, f"add scale transpose reshape {_ACTIVATIONS}", _is_not_float32),
        Fusion("scale transpose reshape squeeze flatten", _MATMUL, _is_not_float32),
        Fusion(_ARITHMETIC, f"scale {_ACTIVATIONS}", _is_not_float32),
        Fusion("softplus", _ACTIVATIONS, _is_not_float32),
        Fusion("batch_norm_", "relu", _is_not_float32),
        Fusion("multiply transpose", "unsqueeze", _is_not_float32, since=(3, 0)),
        Fusion("transpose", "reshape", _is_not_float32, since=(3, 0)),
    ],
    "Paddle's predictor takes any vector that is added to a convolution for a bias": [
        Fusion(_ANY_CONV, "add", _is_a_stored_vector, since=(3, 0)),
    ],
    "Paddle's predictor does not broadcast a result into which it fuses a sum": [
        Fusion(_MATMUL, "add", _may_grow, through="add"),
    ],
    "Paddle's predictor reuses the first run's weight of a product that it fuses with a bias": [
        Fusion(_MATMUL, "add", _is_a_layer_whose_weight_varies, since=(3, 0)),
    ],
    "Paddle's predictor misplaces a sum that it fuses into a product whose axes it rearranges": [
        Fusion(_MATMUL, "add", _has_a_vector_for_a_factor),
        Fusion(_MATMUL, "add", _has_merged_heads, through="transpose reshape"),
    ],
    "Paddle's predictor crashes on fusing a sum into a convolution that reads only padding": [
        Fusion(_CONV, "add", _has_a_window_in_the_padding, "add batch_norm_", since=(3, 0)),
    ],
    "Paddle's predictor deletes a value between two ops that it fuses, although it is needed": [
        Fusion(_MATMUL, "scale", _is_shared, until=(3, 0)),
        Fusion("batch_norm_", _ACTIVATIONS, _is_shared, until=(3, 0)),
    ],
    "Paddle's predictor forgets the tensors that bound a clip which it fuses into the op before": [
        Fusion(
            f"{_ANY_CONV} {_MATMUL} {_ARITHMETIC}", "clip", _has_a_tensor_for_a_bound, until=(3, 0)
        ),
    ],
    "Paddle's predictor forgets a view that it fuses with the transpose of a vector": [
        Fusion("transpose", "reshape unsqueeze", lambda link: link.value.ndim < 2),
    ],
    "Paddle's predictor ignores the groups of a transposed convolution that it fuses with a norm": [
        Fusion("conv2d_transpose", "batch_norm_", _has_groups, through="add"),
    ],
    "Paddle's predictor drops just the axes named by a squeeze that it fuses with a transpose": [
        Fusion("squeeze", "transpose", _may_keep_an_axis, until=(3, 0)),
    ],
    "Paddle's predictor gives a squeeze that it fuses with a transpose the wrong type": [
        Fusion("squeeze", "transpose", since=(3, 0)),
    ],
    "Paddle's predictor misreads the axes of an unsqueeze that it fuses with the op before": [
        Fusion("multiply transpose", "unsqueeze", _may_misplace_an_axis),
    ],
    "Paddle's predictor fails on fusing mish into the convolutions before a concat": [
        Fusion("concat", "mish", since=(3, 0)),
    ],
    "Paddle's predictor crashes on fusing leaky_relu into the op before": [
        Fusion(
            f"{_ANY_CONV} {_MATMUL} {_ARITHMETIC} softplus",
            "leaky_relu",
            through="batch_norm_ concat",
            since=(3, 3),
        ),
    ],
}


@cache
def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _origins(fusion: Fusion, value: Operand, depth: int = 4) -> list[Mapping[str, object]]:
    """The arguments of each first op that leads to `value`. No fusion is longer than `depth`."""
    if (op := maker_of(value)) is None:
        return []
    if (kind := kind_of(op)) in _kinds(fusion.first):
        return [arguments_of(op)]
    if depth and (kind == "combine" or kind in _kinds(fusion.through)):
        return [found for x in data_of(op) for found in _origins(fusion, x, depth - 1)]
    return []


def _separated(fusion: Fusion, second: Definition, build: Build, op: OpView) -> object:
    args, copies = vars(op), {}
    for name, value in args.items():
        for first in _origins(fusion, value) if isinstance(value, Operand) else ():
            if fusion.is_wrong(Link(value, first, args)):
                copies[name] = copied(build, value)
                break
    return build(second, **args | copies) if copies else None


for _what, _fusions in _FAULTS.items():
    for _fusion in _fusions:
        for _second in forms_of(_fusion.second):
            _rule = partial(_separated, _fusion, _second)
            _second.written_as(ClientFault(_what), _fusion.since, _fusion.until)(_rule)

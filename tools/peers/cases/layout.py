"""Ops that change only a shape, or report it."""

from collections.abc import Iterator

from tools.peers.case import Case, both_ways, counting, forward, tensor

CALLS: dict[str, tuple[str, tuple[int, ...]]] = {
    "unsqueeze int": ("paddle.unsqueeze(x, 1)", (3, 4)),
    "unsqueeze negative": ("paddle.unsqueeze(x, -1)", (3, 4)),
    "unsqueeze in turn": ("paddle.unsqueeze(x, [2, 0])", (3, 4)),
    "unsqueeze repeated": ("paddle.unsqueeze(x, [1, 1])", (3, 4)),
    "unsqueeze negatives": ("paddle.unsqueeze(x, (-1, -3))", (3, 4)),
    "unsqueeze no axes": ("paddle.unsqueeze(x, [])", (3, 4)),
    "unsqueeze 0-D": ("paddle.unsqueeze(x, 0)", ()),
    "unsqueeze zero-size": ("paddle.unsqueeze(x, 1)", (0, 2)),
    "squeeze all": ("paddle.squeeze(x)", (1, 3, 1)),
    "squeeze one axis": ("paddle.squeeze(x, -1)", (1, 3, 1)),
    "squeeze a longer axis": ("paddle.squeeze(x, [0, 1])", (1, 3, 1)),
    "squeeze repeated": ("paddle.squeeze(x, [0, 0])", (1, 1, 3)),
    "squeeze to 0-D": ("paddle.squeeze(x)", (1, 1)),
    "squeeze 0-D": ("paddle.squeeze(x, 0)", ()),
    "squeeze zero-size": ("paddle.squeeze(x)", (1, 0)),
    "reshape": ("paddle.reshape(x, [3, 2])", (2, 3)),
    "reshape infers": ("paddle.reshape(x, [-1, 2])", (2, 3)),
    "reshape copies": ("paddle.reshape(x, [0, -1])", (2, 3, 2)),
    "reshape to 0-D": ("paddle.reshape(x, [])", (1,)),
    "reshape 0-D": ("paddle.reshape(x, [-1])", ()),
    "reshape zero-size": ("paddle.reshape(x, [3, 0])", (0, 3)),
    "reshape zero-size infers": ("paddle.reshape(x, [0, -1])", (0, 2, 3)),
    "reshape by shape": ("paddle.reshape(x, paddle.shape(x))", (2, 3)),
    "flatten all": ("paddle.flatten(x)", (2, 3, 2)),
    "flatten some": ("paddle.flatten(x, 1, -2)", (2, 3, 2, 2)),
    "flatten 0-D": ("paddle.flatten(x)", ()),
    "flatten zero-size": ("paddle.flatten(x, 1)", (2, 0, 3)),
    "stack": ("paddle.stack([x, 2 * x], -1)", (2, 3)),
    "stack 0-D": ("paddle.stack([x, 2 * x])", ()),
    "layout methods": ("x.unsqueeze(0).squeeze(0).reshape([3, 2]).flatten()", (2, 3)),
}


def cases() -> Iterator[Case]:
    for name, (call, shape) in CALLS.items():
        yield from both_ways(name, call, x=counting(shape))
    x, one, two = counting((3, 4)), tensor([2], "int32"), tensor([2, 0], "int32")
    yield from both_ways("unsqueeze tensor", "paddle.unsqueeze(x, a)", x=x, a=two)
    yield from both_ways("unsqueeze list with a tensor", "paddle.unsqueeze(x, [a, 0])", x=x, a=one)
    yield from both_ways("reshape tensor", "paddle.reshape(x, a)", x=x, a=tensor([6, 2], "int32"))
    yield from both_ways("reshape list with a tensor", "paddle.reshape(x, [a, -1])", x=x, a=one)
    yield from both_ways("squeeze tensor", "paddle.squeeze(x, a)", x=x[..., None], a=one)
    for label, shape in (("matrix", (2, 3)), ("0-D", ()), ("zero-size", (0, 3))):
        yield forward(f"shape {label}", "paddle.shape(x)", x=counting(shape))

"""Branches, loops and tensor arrays."""

from tools.conversions.drafts import FLOATS, Draft, Tensor
from tools.conversions.steps import math, nn

_ZERO = "paddle.full([1], 0, 'int64')"


def _same_conv(d: Draft) -> str:
    x = d.tensor(FLOATS, [4])
    return f"F.conv2d({x}, {d.data(x.dtype, [x.fixed(1), x.fixed(1), 1, 1])})"


def _resize(d: Draft) -> str:
    x = d.tensor(FLOATS, [4])
    return f"F.interpolate({x}, scale_factor=2)[:, :, 1::2, ::2]"


def _body(d: Draft, x: Tensor, operand: str) -> str:
    """An expression with the type of `x`."""
    if x.rank == 4 and d.chance():
        operand = d.applied(d.one(_same_conv, _same_conv, _resize), x, operand)
    for _ in range(d.one(1, 2)):
        step = d.one(nn.activation, nn.activation, nn.softmax, math.with_number, math.clip)
        operand = d.applied(step, x, operand)
    return operand


def _count(d: Draft, x: Tensor, least: int) -> str:
    if x.rank and d.chance(0.3):
        return f"paddle.shape({x})[0].astype('int64')"
    return d.data("int64", [1], low=least, high=4).name if d.chance(0.7) else f"{_ZERO} + 2"


def _branch(d: Draft, x: Tensor, operand: str) -> str:
    condition = f"paddle.mean({operand}) > 0.1" if d.chance() else d.data("bool", d.one([], [1]))
    otherwise = _body(d, x, operand) if d.chance(0.8) else operand
    return f"cond({condition}, lambda: {_body(d, x, operand)}, lambda: {otherwise})"


def branch(d: Draft) -> str:
    x = d.tensor(FLOATS)
    return _branch(d, x, x.name)


def loop(d: Draft) -> str:
    x = d.tensor(FLOATS)
    body = _branch(d, x, "y") if d.chance(0.2) else _body(d, x, "y")
    step = d.one("i + 1", "paddle.increment(i)")
    functions = f"lambda i, y: i < {_count(d, x, 0)}, lambda i, y: [{step}, {body}]"
    return f"while_loop({functions}, [{_ZERO}, {x}])" + d.one("", "[1]")


def _read(d: Draft, x: Tensor, array: str) -> str:
    how = f"{d.between(0, max(x.rank - 1, 0))}, {d.chance()}"
    return d.one(
        f"arrays.array_read({array}, {_ZERO})",
        f"array_to_tensor({array}, {how})" + d.one("", "[0]"),
    )


def appending_loop(d: Draft) -> str:
    x = d.tensor(FLOATS, range(1, 5))
    body = f"[i + 1, arrays.array_write({_body(d, x, x.name)}, i, a)]"
    functions = f"lambda i, a: i < {_count(d, x, 1)}, lambda i, a: {body}"
    return _read(d, x, f"while_loop({functions}, [{_ZERO}, arrays.create_array({x.dtype!r})])[1]")


def array(d: Draft) -> str:
    x = d.tensor(FLOATS, range(1, 5))
    written = f"arrays.array_write({x} * 2, {_ZERO} + 1, arrays.array_write({x}, {_ZERO}))"
    if d.chance(0.2):
        return f"({_ZERO} + arrays.array_length({written}))"
    return _read(d, x, written)

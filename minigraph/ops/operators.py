"""Python's operators on the values of both IRs, and the methods that are no op's own."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.core.errors import lacking
from minigraph.ir.common.methods import add_method
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.transaction import api
from minigraph.ir.exports import export
from minigraph.ops.arguments import TensorLike
from minigraph.ops.creation.assign import assign
from minigraph.ops.manipulation import subscript
from minigraph.ops.manipulation.set_value import assign_item
from minigraph.ops.math import binary, bitwise, pointwise
from minigraph.ops.math.cast import cast
from minigraph.ops.math.matmul import matmul
from minigraph.ops.math.power import power
from minigraph.ops.math.promotion import is_number, with_number
from minigraph.ops.math.scale import scale

Binary = Callable[[Any, Any], Operand]


def _as_scale(general: Binary, terms: Callable[[float], tuple[float, float]]) -> Binary:
    """With a real number, Paddle writes + - * as one `scale`; `terms` gives its two numbers."""

    def operator(x: Operand, other: TensorLike) -> Operand:
        # A scale skips a bias of 0, which would get the sign of a zero result wrong.
        if not is_number(other) or isinstance(other, complex | np.complexfloating) or other == 0:
            return general(x, other)
        x, number = with_number(x, other)
        return scale(x, *terms(number.real))

    operator.__name__ = general.__name__
    return api(operator)


def _reflected(function: Binary) -> Binary:
    def operator(x: Operand, other: TensorLike) -> Operand:
        return function(other, x)

    operator.__name__ = function.__name__
    return operator


def _deferring(function: Binary) -> Binary:
    """Leaves other types to Python, so that `x == None` is False and `x + "a"` a TypeError."""

    def operator(x: Operand, other: TensorLike) -> Operand:
        is_ours = is_number(other) or isinstance(other, Operand | np.ndarray)
        return function(x, other) if is_ours else NotImplemented

    return operator


@export(method=True)
def item(x: Operand) -> Operand:
    """There is no number to return before a run, so as in Paddle this checks `x` and returns it."""
    if x.ndim > 1:
        raise TypeError(f"x must be 0-D or 1-D, but is {x.type}")
    return x


def _numpy(x: Operand) -> None:
    message = "there is no eager mode; fetch this tensor with Executor.run to get its value"
    raise lacking("eager mode", TypeError(message))


def _place(x: Operand) -> None:
    warnings.warn("a tensor has no place before its program runs, so this is None", stacklevel=2)


def _negative(x: Operand) -> Operand:
    return scale(x, -1)


def _inverted(x: Operand) -> Operand:
    return bitwise.bitwise_not(x)


def _rank(x: Operand) -> int:
    return x.ndim


_OPERATORS: dict[str, Binary] = {
    "add": _as_scale(binary.add, lambda number: (1, number)),
    "radd": _as_scale(_reflected(binary.add), lambda number: (1, number)),
    "sub": _as_scale(binary.subtract, lambda number: (1, -number)),
    "rsub": _as_scale(_reflected(binary.subtract), lambda number: (-1, number)),
    "mul": _as_scale(binary.multiply, lambda number: (number, 0)),
    "rmul": _as_scale(_reflected(binary.multiply), lambda number: (number, 0)),
    "eq": binary.equal,
    "ne": binary.not_equal,
    "lt": binary.less_than,
    "le": binary.less_equal,
    "gt": binary.greater_than,
    "ge": binary.greater_equal,
}
_PLAIN: dict[str, Binary] = {
    "truediv": binary.divide,  # never a scale: x * (1 / c) is not x / c
    "floordiv": binary.floor_divide,
    "mod": binary.remainder,
    "pow": power,
    "matmul": matmul,
    "and": bitwise.bitwise_and,
    "or": bitwise.bitwise_or,
    "xor": bitwise.bitwise_xor,
}
for _name, _function in _PLAIN.items():
    _OPERATORS |= {_name: _function, f"r{_name}": _reflected(_function)}

_METHODS: dict[str, object] = {
    **{f"__{name}__": _deferring(function) for name, function in _OPERATORS.items()},
    "__neg__": _negative,
    "__abs__": pointwise.abs,
    "__invert__": _inverted,
    "__getitem__": subscript.getitem,
    "__setitem__": assign_item,
    "__iter__": subscript.iterate,
    "__contains__": subscript.contains,
    "numpy": _numpy,
    "place": property(_place),
    "astype": cast,
    "clone": assign,
    "dim": _rank,
    "ndimension": _rank,
}
for _name, _method in _METHODS.items():
    add_method(_name, _method)

"""Python's operators, and the math methods, on the values of both IRs."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.core.dtypes import bool_
from minigraph.core.errors import lacking
from minigraph.ir.common.operand import Operand
from minigraph.ops.creation.assign import assign, detach
from minigraph.ops.manipulation import subscript, views
from minigraph.ops.manipulation.concat import concat, split
from minigraph.ops.manipulation.expand import expand
from minigraph.ops.manipulation.gather import gather
from minigraph.ops.manipulation.set_value import assign_item
from minigraph.ops.manipulation.slice import slice
from minigraph.ops.manipulation.strided_slice import strided_slice
from minigraph.ops.manipulation.transpose import transpose
from minigraph.ops.math import binary, logic, pointwise, reduce
from minigraph.ops.math.cast import cast
from minigraph.ops.math.clip import clip
from minigraph.ops.math.matmul import matmul
from minigraph.ops.math.power import pow, power
from minigraph.ops.math.promotion import is_number, with_number
from minigraph.ops.math.scale import scale
from minigraph.ops.nn import activation
from minigraph.ops.nn.softmax import softmax
from minigraph.ops.toolkit import api

Binary = Callable[[Any, Any], Any]


def _as_scale(general: Binary, terms: Callable[[Any], tuple[Any, Any]]) -> Binary:
    """With a real number, Paddle writes + - * as one `scale`; `terms` gives its two numbers."""

    def operator(x: Operand, other: object) -> Any:
        # A scale skips a bias of 0, which would get the sign of a zero result wrong.
        if not is_number(other) or isinstance(other, complex | np.complexfloating) or other == 0:
            return general(x, other)
        x, number = with_number(x, other)
        return scale(x, *terms(number))

    operator.__name__ = general.__name__
    return api(operator)


def _reflected(function: Binary) -> Binary:
    def operator(x: Operand, other: object) -> Any:
        return function(other, x)

    operator.__name__ = function.__name__
    return operator


def _deferring(function: Binary) -> Binary:
    """Leaves other types to Python, so that `x == None` is False and `x + "a"` a TypeError."""

    def operator(x: Operand, other: object) -> Any:
        is_ours = is_number(other) or isinstance(other, Operand | np.ndarray)
        return function(x, other) if is_ours else NotImplemented

    return operator


def _on_bools(function: Callable[..., Any]) -> Callable[..., Any]:
    """In Paddle `&`, `|` and `~` are bitwise, which only for bools is the same as logical."""

    def operator(*operands: Any) -> Any:
        if not all(isinstance(v, Operand) and v.dtype is bool_ for v in operands):
            error = TypeError("&, | and ~ take only bool tensors; there are no bitwise ops")
            raise lacking("bitwise ops", error)
        return function(*operands)

    operator.__name__ = function.__name__
    return api(operator)


@api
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
    "and": _on_bools(logic.logical_and),
    "or": _on_bools(logic.logical_or),
}
_PLAIN: dict[str, Binary] = {
    "truediv": binary.divide,  # never a scale: x * (1 / c) is not x / c
    "floordiv": binary.floor_divide,
    "mod": binary.remainder,
    "pow": power,
    "matmul": matmul,
}
for _name, _function in _PLAIN.items():
    _OPERATORS |= {_name: _function, f"r{_name}": _reflected(_function)}

_FUNCTIONS: list[Callable[..., Any]] = [
    *(binary.add, binary.subtract, binary.multiply, binary.divide, binary.floor_divide),
    *(binary.remainder, binary.maximum, binary.minimum, binary.equal, binary.not_equal),
    *(binary.less_than, binary.less_equal, binary.greater_than, binary.greater_equal),
    *(views.reshape, views.squeeze, views.unsqueeze, views.flatten, reduce.mean, reduce.sum),
    *(pointwise.abs, pointwise.exp, pointwise.sqrt, activation.sigmoid, activation.tanh),
    *(logic.logical_and, logic.logical_or, logic.logical_xor, logic.logical_not, clip, softmax),
    *(reduce.max, reduce.argmax, reduce.all, reduce.any),
    *(pow, matmul, scale, cast, detach, item),
    *(concat, split, expand, gather, slice, strided_slice, transpose),
]

_METHODS: dict[str, object] = {
    **{function.__name__: function for function in _FUNCTIONS},
    **{f"__{name}__": _deferring(function) for name, function in _OPERATORS.items()},
    "__neg__": lambda x: scale(x, -1),
    "__abs__": pointwise.abs,
    "__invert__": _on_bools(logic.logical_not),
    "__getitem__": subscript.getitem,
    "__setitem__": assign_item,
    "__iter__": subscript.iterate,
    "__contains__": subscript.contains,
    "numpy": _numpy,
    "place": property(_place),
    "astype": cast,
    "clone": assign,
    "mod": binary.remainder,
    "floor_mod": binary.remainder,
    "dim": lambda x: x.ndim,
    "ndimension": lambda x: x.ndim,
}


def install() -> None:
    for name, method in _METHODS.items():
        setattr(Operand, name, method)

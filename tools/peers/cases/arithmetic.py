"""Elementwise ops, activations and Python's operators."""

from collections.abc import Iterator

import numpy as np
from numpy import inf, nan

from tools.peers.case import Case, backward, both_ways, counting, forward, sample, tensor

DIFFERENTIABLE = ("add", "subtract", "multiply", "divide", "maximum", "minimum")
COMPARISONS = {
    "equal": "==",
    "not_equal": "!=",
    "less_than": "<",
    "less_equal": "<=",
    "greater_than": ">",
    "greater_equal": ">=",
}
OPERATORS = {
    "plus": "+",
    "minus": "-",
    "times": "*",
    "over": "/",
    "floored by": "//",
    "modulo": "%",
    "to the": "**",
}
SHAPES: dict[str, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "alike": ((2, 3), (2, 3)),
    "broadcast": ((2, 1, 3), (4, 1)),
    "0-D": ((), ()),
    "0-D and matrix": ((), (2, 3)),
    "zero-size": ((0, 3), (3,)),
}


def cases() -> Iterator[Case]:
    yield from _binary()
    yield from _operators()
    yield from _special_values()
    yield from _unary()


def _binary() -> Iterator[Case]:
    for label, (x_shape, y_shape) in SHAPES.items():
        # Powers of two divide exactly, and no odd eighth below ties with one.
        x, y = sample(x_shape, "float64"), tensor(2.0 ** (counting(y_shape) % 3 - 1), "float64")
        for op in (*DIFFERENTIABLE, "remainder"):
            yield from both_ways(f"{op} {label}", f"paddle.{op}(x, y)", x=x, y=y)
        yield from both_ways(f"pow {label}", "paddle.pow(x, y)", x=np.asarray(abs(x) + 1), y=y)
        for op in ("floor_divide", "less_than"):
            yield forward(f"{op} {label}", f"paddle.{op}(x, y)", x=x, y=y)
    x, y = tensor([1, 2, 3, nan, inf]), tensor([2, 2, 2, nan, inf])
    for op, symbol in COMPARISONS.items():
        yield forward(op, f"paddle.{op}(x, y), x {symbol} y, x.{op}(y), x {symbol} 2", x=x, y=y)
    x, y = sample((3,), "complex128"), sample((3,), "complex128", seed=1)
    for op in ("add", "subtract", "multiply", "divide"):
        yield backward(f"{op} complex", f"paddle.{op}(x, y)", x=x, y=y)


def _operators() -> Iterator[Case]:
    x, y = tensor([1.5, 2.25, 7]), tensor([0.5, 2, 4])
    wide = tensor([168], "float64")
    for word, symbol in OPERATORS.items():
        for way in (forward,) if symbol == "//" else (forward, backward):
            yield way(f"tensor {word} tensor", f"x {symbol} y", x=x, y=y)
            yield way(f"tensor {word} number", f"x {symbol} 2", x=x)
            yield way(f"number {word} tensor", f"2 {symbol} x", x=x)
        for name, expression in (
            (f"float64 {word} 0.1", f"x {symbol} 0.1"),
            (f"0.1 {word} float64", f"0.1 {symbol} x"),
        ):
            yield forward(name, expression, x=wide).gives(eval(expression, {"x": wide}))
    yield forward("float64 over 7", "x / 7", x=wide)
    yield forward("pow of float64 by 0.1", "paddle.pow(x, 0.1)", x=wide).gives(wide**0.1)
    yield backward("float64 times 0.1", "x * 0.1", x=wide).gives([0.1])
    yield backward("float64 to the 0.1", "x ** 0.1", x=wide).gives(0.1 * wide**-0.9)
    yield from both_ways("negation", "-x", x=x)
    yield from both_ways("fan-out", "x * x + x / y - x", x=x, y=y)
    for method in (*DIFFERENTIABLE, "remainder", "mod", "floor_mod", "floor_divide", "pow"):
        yield forward(f"method {method}", f"x.{method}(y)", x=x, y=y)
    for dtype in ("float32", "int32"):
        case = forward(f"{dtype} plus ndarray", f"x + np.{dtype}([1, 2])", x=tensor([1, 2], dtype))
        yield case.gives(tensor([2, 4], dtype))
    yield forward("tensor times NumPy scalar", "x * np.float32(0.5)", x=x)


def _special_values() -> Iterator[Case]:
    for op in ("maximum", "minimum"):
        call = f"paddle.{op}(x, y)"
        yield backward(f"{op} at a tie", call, x=tensor([1]), y=tensor([1]))
        yield from both_ways(f"{op} of nan", call, x=tensor([nan, 1]), y=tensor([1, nan]))
        yield from both_ways(f"{op} of inf", call, x=tensor([inf, -inf]), y=tensor([1, 1]))
    for dtype in ("int32", "float32"):
        x, y = tensor([7, -7, 7, -7], dtype), tensor([2, 2, -2, -2], dtype)
        for op in ("floor_divide", "remainder"):
            yield forward(f"{op} signs {dtype}", f"paddle.{op}(x, y)", x=x, y=y)
    for op in ("divide", "floor_divide", "remainder"):
        call = f"paddle.{op}(x, y)"
        yield forward(f"{op} float by zero", call, x=tensor([1, -1, 0]), y=tensor([0, 0, 0]))
        case = forward(f"{op} integer by zero", call, x=tensor([1], "i4"), y=tensor([0], "i4"))
        yield case if op == "divide" else case.raises(ValueError)
    yield forward("divide 7 by 2", "paddle.divide(x, y)", x=tensor([7], "i4"), y=tensor([2], "i4"))
    yield forward("1 floored by 0.1", "x // y", x=tensor([1], "f8"), y=tensor([0.1], "f8"))
    yield from both_ways("pow of zero", "paddle.pow(x, y)", x=tensor([0, 0]), y=tensor([0, 2]))
    yield from both_ways("pow with exponent 0", "paddle.pow(x, 0)", x=tensor([0, 2]))
    yield from both_ways("pow of a negative", "paddle.pow(x, 3)", x=tensor([-2, 0.5]))
    yield forward("root of a negative", "paddle.pow(x, 0.5)", x=tensor([-4, 4]))
    yield forward("root of an integer", "paddle.pow(x, 0.5)", x=tensor([4, 9], "int32"))
    yield forward("integer to a negative power", "paddle.pow(x, -1)", x=tensor([1, -1, 2], "i4"))
    big = tensor([2**53 + 1], "int64")
    yield forward("large int64 plus 2", "x + 2", x=big)
    yield forward("int64 plus a large number", "x + 16777217", x=big * 0).gives([16777217])
    yield forward("large int64 power", "x ** y", x=tensor([3], "i8"), y=tensor([39], "i8"))
    yield forward("int32 overflow", "x + x", x=tensor([2**30], "int32"))


def _unary() -> Iterator[Case]:
    calls = {
        "relu": "F.relu(x)",
        "leaky_relu": "F.leaky_relu(x, 0.25)",
        "scale": "paddle.scale(x, 2.5, 0.5)",
        "pow by a number": "paddle.pow(x, 2)",
        "assign": "paddle.assign(x)",
        "cast": "paddle.cast(x, 'float64')",
        "add_n": "paddle.add_n([x, x * x, x])",
    }
    for op, call in calls.items():
        for label, shape in (("matrix", (2, 3)), ("0-D", ()), ("zero-size", (0, 3))):
            yield from both_ways(f"{op} {label}", call, x=sample(shape))
    for op in ("relu", "leaky_relu"):
        yield from both_ways(f"{op} at 0", f"F.{op}(x)", x=tensor([-1, 0, 1]))
        yield from both_ways(f"{op} of nan", f"F.{op}(x)", x=tensor([nan]))
        yield from both_ways(f"{op} of inf", f"F.{op}(x)", x=tensor([-inf, inf]))
    x, wide = sample((4,)), tensor([-1], "float64")
    yield from both_ways("leaky_relu steep", "F.leaky_relu(x, 3.0)", x=x)
    yield from both_ways("leaky_relu negative slope", "F.leaky_relu(x, -0.5)", x=x)
    yield from both_ways("leaky_relu float64 slope", "F.leaky_relu(x, 0.1)", x=wide)
    yield from both_ways("scale bias first", "paddle.scale(x, 2.5, 0.5, False)", x=x)
    yield from both_ways("scale then relu", "paddle.scale(x, 2.0, act='relu')", x=x)
    yield from both_ways("scale by a tensor", "paddle.scale(x, y)", x=tensor([1, 2]), y=tensor([3]))
    yield forward("scale float64", "paddle.scale(x, 0.1, 0.3)", x=wide).gives(wide * 0.1 + 0.3)
    yield forward("scale integers by 2.5", "paddle.scale(x, 2.5, 0.5)", x=tensor([1, 2], "int32"))
    yield from both_ways("method scale", "x.scale(2.0, 1.0)", x=x)
    yield from both_ways("method clone", "x.clone()", x=x)
    yield from both_ways("method astype", "x.astype('float64')", x=x)
    yield from both_ways("method detach", "x.detach() * x", x=x)

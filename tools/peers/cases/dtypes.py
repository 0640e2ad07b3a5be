"""Which dtypes each op takes, and which results when two meet."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from tools.peers.case import Case, backward, declare, forward, fresh_programs, tensor

SMALL_INTEGERS = ("uint8", "int8", "int16")
HALVES = ("float16", "bfloat16")
DTYPES = (
    *("bool", *SMALL_INTEGERS, "int32", "int64"),
    *(*HALVES, "float32", "float64", "complex64", "complex128"),
)
REFUSED = {"mean": ("bool", *SMALL_INTEGERS, "int32", "int64"), "matmul": ("bool", *SMALL_INTEGERS)}
# With these operands every result is exact in every dtype.
X, Y = np.array([6, 2]), np.array([2, 1])
CALLS: dict[str, tuple[str, Any]] = {
    "add": ("paddle.add(x, y)", X + Y),
    "subtract": ("paddle.subtract(x, y)", X - Y),
    "multiply": ("paddle.multiply(x, y)", X * Y),
    "divide": ("paddle.divide(x, y)", X / Y),
    "floor_divide": ("paddle.floor_divide(x, y)", X // Y),
    "remainder": ("paddle.remainder(x, y)", X % Y),
    "maximum": ("paddle.maximum(x, y)", X),
    "minimum": ("paddle.minimum(x, y)", Y),
    "pow": ("paddle.pow(x, y)", X**Y),
    "square": ("paddle.pow(x, 2)", X**2),
    "equal": ("paddle.equal(x, y)", X == Y),
    "less_than": ("paddle.less_than(y, x)", Y < X),
    "scale": ("paddle.scale(x, 2.0)", 2 * X),
    "add_n": ("paddle.add_n([x, y])", X + Y),
    "sum": ("paddle.sum(x)", X.sum()),
    "mean": ("paddle.mean(x)", X.mean()),
    "matmul": ("paddle.matmul(x, y)", X @ Y),
    "relu": ("F.relu(x)", X),
    "leaky_relu": ("F.leaky_relu(x)", X),
    "dropout": ("F.dropout(x, 1.0)", 0 * X),
    "unsqueeze": ("paddle.unsqueeze(x, 0)", X[None]),
    "reshape": ("paddle.reshape(x, [1, 2])", X[None]),
    "full_like": ("paddle.full_like(x, 1)", X**0),
    "cast": ("x.astype('float64').astype(x.dtype)", X),
}


def cases() -> Iterator[Case]:
    for op, (call, result) in CALLS.items():
        for dtype in DTYPES:
            case = forward(f"{op} on {dtype}", call, x=tensor(X, dtype), y=tensor(Y, dtype))
            if dtype in HALVES or (op in ("subtract", "multiply") and dtype in SMALL_INTEGERS):
                case = case.gives(result if result.dtype == bool else tensor(result, dtype))
            elif (op, dtype) == ("square", "bool"):
                case = case.gives([1, 1])
            elif dtype in REFUSED.get(op, ()):
                case = case.raises(TypeError)
            yield case
    yield from _promotion()
    yield forward("cast truncates", "x.astype('int32')", x=tensor([-1.75, 0.5, 2.5]))
    yield forward("cast to bool", "x.astype('bool')", x=tensor([0, 0.5, np.nan]))
    yield forward("cast wraps", "x.astype('uint8')", x=tensor([-1, 300], "int32"))
    yield forward("cast drops imaginary", "x.astype('float32')", x=tensor([1 + 2j], "complex64"))
    yield forward("cast rounds float16", "x.astype('float16')", x=tensor([0.1, 0.3, 70000]))
    yield forward("cast rounds bfloat16", "x.astype('bfloat16')", x=tensor([0.1, 0.3]))
    yield Case("fetched bfloat16", _fetches_uint16, "whether a fetched bfloat16 array is uint16")


def _promotion() -> Iterator[Case]:
    mixed = ("bool", "int32", "int64", "float16", "float32", "float64", "complex64")
    for a, b in combinations(mixed, 2):
        x, y = tensor([3], a), tensor([2], b)
        yield forward(f"promote {a} with {b}", "x + y", x=x, y=y)
        for name, left, right in (
            (f"{a} with 0-D {b}", x, y.reshape(())),
            (f"{b} with 0-D {a}", y, x.reshape(())),
            (f"0-D {a} with 0-D {b}", x.reshape(()), y.reshape(())),
        ):
            case = forward(f"promote {name}", "x + y", x=left, y=right)
            is_half = b == "float16" or name.startswith("float16 with 0-D float")
            yield case.gives(tensor(left + right, "float16")) if is_half else case
    for a, b in (("float32", "complex128"), ("complex64", "complex128")):
        yield forward(f"promote {a} with 0-D {b}", "x + y", x=tensor([3], a), y=tensor(2, b))
    x, y = tensor([3]), tensor([2], "float64")
    for op in ("maximum", "minimum", "add", "subtract", "multiply", "divide", "pow", "remainder"):
        yield forward(f"{op} of float32 and float64", f"paddle.{op}(x, y)", x=x, y=y)
    for op in ("floor_divide", "less_than", "equal", "matmul"):
        yield forward(f"{op} of float32 and float64", f"paddle.{op}(x, y)", x=x, y=y)
    for op in ("maximum", "multiply"):
        yield backward(f"{op} of float32 and float64", f"paddle.{op}(x, y)", x=x, y=y)
    for dtype in ("bool", "int32", "int64", "float32", "complex64"):
        for kind, number in (("bool", True), ("int", 2), ("float", 2.5), ("complex", 2j)):
            yield forward(f"{dtype} times Python {kind}", f"x * {number}", x=tensor([3], dtype))
    yield forward("bool plus True", "x + True", x=tensor([True], "bool"))
    x = tensor([3], "int32")
    for name, expression in {
        "int32 over int": "x / 2",
        "int over int32": "6 / x",
        "int32 over int32": "x / x",
        "int32 floored by float": "x // 1.5",
        "int32 modulo float": "x % 2.5",
        "int32 to the float": "x ** 2.0",
        "int32 below float": "x < 3.5",
        "int32 equal to float": "x == 3.5",
        "float minus int32": "0.5 - x",
    }.items():
        yield forward(name, expression, x=x)
    yield forward("uint8 plus 300", "x + 300", x=tensor([1], "uint8"))
    yield forward("int32 plus 2**40", "x + 2**40", x=x).raises(ValueError)


def _fetches_uint16(paddle: Any) -> list[object]:
    bits = tensor([1.5], "bfloat16")
    with fresh_programs(paddle) as run:
        [fetched] = run([paddle.assign(declare(paddle, "x", bits))], x=bits)
    return [fetched.dtype == np.uint16]

"""mean, sum and matmul."""

from collections.abc import Iterator

import numpy as np

from tools.peers.case import Case, backward, both_ways, counting, forward, sample, tensor

AXES = {
    "all": "",
    "one axis": ", 1",
    "negative axis": ", -1",
    "two axes": ", [2, 0]",
    "tuple": ", (0, 1)",
    "no axes": ", []",
    "keepdim": ", [0, 2], keepdim=True",
    "all with keepdim": ", keepdim=True",
}
PRODUCTS: dict[str, tuple[tuple[int, ...], tuple[int, ...], str]] = {
    "matrices": ((2, 3), (3, 4), ""),
    "vectors": ((3,), (3,), ""),
    "vector by batch": ((3,), (2, 3, 4), ""),
    "batch by vector": ((2, 4, 3), (3,), ""),
    "batch by matrix": ((2, 4, 3), (3, 2), ""),
    "broadcast batches": ((2, 1, 4, 3), (1, 3, 3, 2), ""),
    "x transposed": ((3, 2), (3, 4), ", True"),
    "y transposed": ((2, 3), (4, 3), ", False, True"),
    "both transposed": ((2, 3, 2), (2, 4, 3), ", True, True"),
    "zero-size rows": ((0, 3), (3, 2), ""),
    "zero-size inner": ((2, 0), (0, 3), ""),
}


def cases() -> Iterator[Case]:
    x = sample((2, 3, 4), "float64")
    for op in ("mean", "sum"):
        for label, arguments in AXES.items():
            yield from both_ways(f"{op} {label}", f"paddle.{op}(x{arguments})", x=x)
        yield from both_ways(f"method {op}", f"x.{op}(1)", x=x)
        yield from both_ways(f"{op} tensor axis", f"paddle.{op}(x, a)", x=x, a=tensor([1], "i8"))
        yield from both_ways(
            f"{op} list with a tensor", f"paddle.{op}(x, [0, a])", x=x, a=tensor([2], "int64")
        )
        yield from both_ways(f"{op} 0-D", f"paddle.{op}(x)", x=tensor(3))
        yield from both_ways(f"{op} 0-D axis 0", f"paddle.{op}(x, 0)", x=tensor(3))
        yield from both_ways(f"{op} zero-size", f"paddle.{op}(x)", x=tensor([]))
        for axis in (0, 1):
            call = f"paddle.{op}(x, {axis})"
            yield from both_ways(f"{op} zero-size axis {axis}", call, x=sample((0, 2)))
        yield backward(f"{op} complex", f"paddle.{op}(x)", x=tensor([1 + 2j, 3j], "complex64"))
    yield from both_ways("sum as float64", "paddle.sum(x, 0, 'float64')", x=sample((2, 3)))
    yield forward("sum as int32", "paddle.sum(x, dtype='int32')", x=tensor([1.75, 1.75]))
    yield forward("sum past int32", "paddle.sum(x)", x=tensor([2**30] * 4, "int32"))
    yield forward("mean of integers", "paddle.mean(x)", x=tensor([1, 2], "int32"))
    for dtype in ("float16", "bfloat16"):
        ones = tensor(np.ones(4096), dtype)
        yield forward(f"long sum {dtype}", "paddle.sum(x)", x=ones).gives(tensor(4096, dtype))
    yield from _products()


def _products() -> Iterator[Case]:
    for label, (x_shape, y_shape, flags) in PRODUCTS.items():
        x, y = sample(x_shape), sample(y_shape, seed=1)
        yield from both_ways(f"matmul {label}", f"paddle.matmul(x, y{flags})", x=x, y=y)
    x, y = sample((2, 3)), sample((3, 2), seed=1)
    yield from both_ways("matmul operator", "x @ y", x=x, y=y)
    yield forward("method matmul", "x.matmul(y)", x=x, y=y)
    x, y = sample((2, 3), "complex64"), sample((3, 2), "complex64", seed=1)
    yield from both_ways("matmul complex", "paddle.matmul(x, y)", x=x, y=y)

    yield from _products_without_gradients_in_paddle()


def _products_without_gradients_in_paddle() -> Iterator[Case]:
    x, y = tensor([1, 2]), counting((2, 2))
    name, call = "matmul vector transposed", "paddle.matmul(x, y, True)"
    yield forward(name, call, x=x, y=y)
    yield backward(name, call, x=x, y=y).gives(y @ counting((2,)), np.outer(x, counting((2,))))

    x, y = counting((2, 1, 1, 1)), counting((3, 1, 1))
    name, weights = "matmul batches of two ranks", counting((2, 3, 1, 1))
    yield forward(name, "x @ y", x=x, y=y)
    yield backward(name, "x @ y", x=x, y=y).gives(
        (weights * y).sum(1, keepdims=True), (weights * x).sum(0)
    )

    x, y, weights = sample((2, 1, 4, 3)), sample((3, 2, 4), seed=1), counting((2, 3, 3, 2))
    name, call = "matmul broadcast and transposed", "paddle.matmul(x, y, True, True)"
    yield forward(name, call, x=x, y=y)
    yield backward(name, call, x=x, y=y).gives(
        np.einsum("abij,bjk->aki", weights, y)[:, None],
        np.einsum("abij,aki->bjk", weights, x[:, 0]),
    )

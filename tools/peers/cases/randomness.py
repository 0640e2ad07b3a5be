"""Random ops. Each framework draws its own numbers, so a case reports what all must share."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tools.peers.case import (
    Array,
    Case,
    both_ways,
    counting,
    declare,
    forward,
    fresh_programs,
    last_result,
    tensor,
)

# Statistics are rounded to tenths, and with this many draws 0.05 is over ten standard errors.
MANY = [500, 500]


def cases() -> Iterator[Case]:
    draws: dict[str, Callable[[Any], Any]] = {
        "uniform": lambda paddle: paddle.uniform(MANY, "float64", -2.0, 5.0),
        "uniform by default": lambda paddle: paddle.uniform(MANY),
        "rand": lambda paddle: paddle.rand(MANY),
    }
    for name, draw in draws.items():
        yield _statistics(name, draw, "least, mean, greatest", np.min, np.mean, np.max)
    draws = {
        "gaussian": lambda paddle: paddle.tensor.random.gaussian(MANY, 3.0, 0.5, dtype="float64"),
        "normal": lambda paddle: paddle.normal(-1.0, 2.0, MANY),
        "randn": lambda paddle: paddle.randn(MANY),
    }
    for name, draw in draws.items():
        yield _statistics(name, draw, "mean, deviation", np.mean, np.std)
    for op in ("uniform", "randn"):
        yield forward(f"{op} 0-D", f"0 * paddle.{op}([])")
        yield forward(f"{op} zero-size", f"paddle.{op}([0, 2])")
        yield forward(f"{op} tensor shape", f"0 * paddle.{op}(a)", a=tensor([2, 3], "int32"))
    yield forward("seeded numbers", "paddle.uniform([2], min=0.0, seed=1)")
    yield Case("repeatable draws", _repeats)
    yield from _dropout()


def _statistics(
    name: str, draw: Callable[[Any], Any], what: str, *measures: Callable[[Array], Any]
) -> Case:
    def script(paddle: Any) -> list[object]:
        with fresh_programs(paddle) as run:
            [drawn] = run([draw(paddle)])
        return [tensor([round(float(f(drawn)), 1) + 0.0 for f in measures], drawn.dtype)]

    return Case(name, script, f"{what} of many draws of {name}")


def _repeats(paddle: Any) -> list[object]:
    def two_runs(seed: int) -> list[list[Array]]:
        paddle.seed(seed)
        with fresh_programs(paddle) as run:
            fetches = [paddle.rand([8]), paddle.uniform([8], seed=3)]
            return [run(fetches), run(fetches)]

    (first, second), (again, _), (other, _) = two_runs(1), two_runs(1), two_runs(2)
    pairs = zip(first * 3, second + again + other, strict=True)
    return [[np.array_equal(a, b) for a, b in pairs]]


def _dropout() -> Iterator[Case]:
    x, wide = counting((2, 3)), tensor([[1]], "float64")
    for label, mode in (("upscale", "upscale_in_train"), ("downscale", "downscale_in_infer")):
        yield _survivors(f"dropout {label}", p=0.2, mode=mode)
        yield _survivors(f"dropout {label} along an axis", p=0.2, mode=mode, axis=[0, 2])
        for p in (0.0, 1.0):
            call = f"F.dropout(x, {p}, mode='{mode}')"
            yield from both_ways(f"dropout {label} p={p:g}", call, x=x)
        inference = f"F.dropout(x, 0.25, training=False, mode='{mode}')"
        yield from both_ways(f"inference {label}", inference, x=x)
        for rank, value in enumerate((tensor(4), tensor([4]))):
            right = value * np.float32(0.75 if label == "downscale" else 1)
            yield forward(f"inference {label} rank {rank}", inference, x=value).gives(right)
    call = "F.dropout(x, 0.1, training=False, mode='downscale_in_infer')"
    yield forward("inference float64", call, x=wide).gives(wide * (1 - 0.1))
    call = "F.dropout(x, 0.25, 0, False, mode='downscale_in_infer')"
    yield from both_ways("inference along an axis", call, x=x)
    yield forward("dropout p=1 of inf and nan", "F.dropout(x, 1.0)", x=tensor([np.inf, np.nan]))
    yield forward("dropout p=1 along an axis", "F.dropout(x, 1.0, 0)", x=tensor([1, 2]))
    yield forward("dropout inf along an axis", "F.dropout(x, 0.999999, 0)", x=tensor([np.inf]))
    yield forward("dropout tensor p", "F.dropout(x, paddle.full([1], 1.0))", x=x)
    yield from both_ways("dropout 0-D", "F.dropout(x, 1.0)", x=tensor(2))
    yield from both_ways("dropout zero-size", "F.dropout(x)", x=counting((0, 2)))
    yield Case("dropout float64 survivors", _float64_survivor).gives(1 / (1 - 0.1))
    yield _switched_off("clone for test of dropout", axis=None)
    yield _switched_off("clone for test of dropout along an axis", axis=0)


def _survivors(name: str, **options: Any) -> Case:
    def script(paddle: Any) -> list[object]:
        ones = np.ones((200, 2, 200), np.float32)
        with fresh_programs(paddle) as run:
            x = declare(paddle, "x", ones)
            y = paddle.nn.functional.dropout(x, **options)
            out, grad = run([y, *paddle.static.gradients([y], [x])], x=ones)
        is_shared = np.array_equal(out[:, 0], out[:, 1])
        return [np.unique(out), np.mean(out == 0).round(1), np.array_equal(out, grad), is_shared]

    return Case(name, script)


def _float64_survivor(paddle: Any) -> list[object]:
    with fresh_programs(paddle) as run:
        [out] = run([paddle.nn.functional.dropout(paddle.ones([100], "float64"), 0.1)])
    return [out.max()]


def _switched_off(name: str, axis: int | None) -> Case:
    def script(paddle: Any) -> list[object]:
        ones = np.ones((64, 2), np.float32)
        with fresh_programs(paddle) as run:
            paddle.nn.functional.dropout(declare(paddle, "x", ones), axis=axis)
            clone = paddle.static.default_main_program().clone(for_test=True)
            [out] = run([last_result(paddle, clone)], clone, x=ones)
        return [np.unique(out)]

    return Case(
        name, script, f"the values in `dropout(ones, axis={axis})` after `clone(for_test=True)`"
    )

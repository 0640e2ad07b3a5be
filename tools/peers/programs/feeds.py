"""What the executor is fed, and what it fetches."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

from tools.peers.programs.program import Array, Paddle, Program, Results, Run, declare, float32

X = float32([1, 2])


def programs() -> Iterator[Program]:
    for given, feed, differs in (
        ("nothing", {}, ""),
        ("float64 [1, 2]", {"x": X.astype("float64")}, ""),
        ("float32 [1, 2, 3]", {"x": float32([1, 2, 3])}, ""),
        ("float32 [[1, 2]]", {"x": X[None]}, "feed of the wrong rank"),
    ):
        what = f"`2 * x`, where x is declared as two float32s and fed {given}"
        yield Program(what, partial(doubled, feed), ValueError, differs)
    yield Program("a feed that no tensor is named for", unknown_feed)
    yield Program("a fetch that names no tensor", unknown_fetch, ValueError, "Any other mistake")
    yield Program("a tensor before and after `assign` writes to it", overwritten)
    yield Program("whether a fetched bfloat16 array is uint16", fetches_uint16)


def doubled(feed: dict[str, Array], paddle: Paddle, run: Run) -> Results:
    return run([paddle.static.data("x", [2], "float32") * 2], **feed)


def unknown_feed(paddle: Paddle, run: Run) -> Results:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        [out] = doubled({"x": X, "stray": X}, paddle, run)
    return [out, any("stray" in str(warning.message) for warning in caught)]


def unknown_fetch(paddle: Paddle, run: Run) -> Results:
    paddle.ones([1])
    return run(["nothing"])


def overwritten(paddle: Paddle, run: Run) -> Results:
    x = paddle.static.data("x", [2])
    target = x * 2
    before = target + 1
    paddle.assign(x * 10, target)
    return run([before, target + 1], x=X)


def fetches_uint16(paddle: Paddle, run: Run) -> Results:
    bits = np.array([0x3FC0], np.uint16)  # 1.5
    [fetched] = run([paddle.assign(declare(paddle, "x", bits))], x=bits)
    return [fetched.dtype == np.uint16]

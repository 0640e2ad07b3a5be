"""The work of each row, for any framework with Paddle's API. Each function returns what to time."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tools.bench.inference import Work, framework, warm

if TYPE_CHECKING:  # a peer has no minigraph
    from minigraph.core.places import Place

Floats = NDArray[np.floating]
Feed = dict[str, Floats]
Build = Callable[[ModuleType, Any, Any], list[Any]]
"""From a framework and its tensors x and y, the tensors to fetch."""

P = 0.3
"""Of dropout."""


def normal_feed(shape: list[int], dtype: str = "float32") -> Feed:
    return dict(
        zip("xy", np.random.default_rng(0).normal(size=[2, *shape]).astype(dtype), strict=True)
    )


def _built(
    paddle: ModuleType, build: Build, feed: Feed, place: "Place | None" = None
) -> partial[list[Floats]]:
    main = paddle.static.Program()
    with paddle.static.program_guard(main, paddle.static.Program()):
        inputs = [paddle.static.data(name, x.shape, x.dtype.name) for name, x in feed.items()]
        for tensor in inputs:
            tensor.stop_gradient = False
        fetches = build(paddle, *inputs)
    return partial(paddle.static.Executor(place or paddle.CPUPlace()).run, main, feed, fetches)


def _small_case(paddle: ModuleType, x: Any, y: Any) -> list[Any]:
    loss = paddle.mean(paddle.unsqueeze(paddle.maximum(paddle.nn.functional.dropout(x, P), y), 0))
    return [loss, *paddle.static.gradients(loss, [x, y])]


def build_small_case(
    paddle: ModuleType, feed: Feed, place: "Place | None" = None
) -> partial[list[Floats]]:
    return _built(paddle, _small_case, feed, place)


def importing(name: str) -> Work:
    module = name.partition(":")[0]
    return warm(partial(subprocess.run, [sys.executable, "-c", f"import {module}"], check=True))


def first_run(name: str) -> Work:
    paddle, feed = framework(name), normal_feed([32, 64])
    return warm(lambda: build_small_case(paddle, feed)())


def in_a_new_process(checkout: str, name: str) -> Work:
    """Which also loads what the first run needs, and an import leaves out."""
    case = f"build_small_case(framework({name!r}), normal_feed([32, 64]))()"
    command = [sys.executable, "-c", f"from tools.bench.cases import *; {case}"]
    return warm(partial(subprocess.run, command, cwd=checkout, check=True))

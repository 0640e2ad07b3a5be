"""The work of each row, for any framework with Paddle's API. Each function returns what to time."""

import importlib
import os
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

CHAIN = 1000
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


def _chain(length: int, paddle: ModuleType, x: Any, y: Any) -> list[Any]:
    for number in range(length):
        x = (paddle.add, paddle.subtract, paddle.maximum, paddle.multiply)[number % 4](x, y)
    return [x]


def importing(name: str) -> Work:
    importlib.import_module(module := name.partition(":")[0])  # here too, for its memory
    return warm(partial(subprocess.run, [sys.executable, "-c", f"import {module}"], check=True))


def first_run(name: str) -> Work:
    paddle, feed = framework(name), normal_feed([32, 64])
    return warm(lambda: build_small_case(paddle, feed)())


def small_case(name: str, shape: list[int]) -> Work:
    feed = normal_feed(shape)
    if name != "numpy":
        return warm(build_small_case(framework(name), feed))
    rng, x, y = np.random.default_rng(0), feed["x"], feed["y"]

    def straight() -> tuple[np.floating, Floats, Floats]:
        scale = (rng.random(shape, np.float32) >= P) * np.float32(1 / (1 - P))
        kept = x * scale
        share = (kept > y) * np.float32(1 / x.size)
        return np.maximum(kept, y).mean(), share * scale, np.float32(1 / x.size) - share

    return warm(straight)


def chain(name: str) -> Work:
    feed = normal_feed([4]) | {"y": np.full(4, 0.5, "float32")}
    if name != "numpy":
        return warm(_built(framework(name), partial(_chain, CHAIN), feed))
    return warm(partial(_chain, CHAIN, np, *feed.values()))


def gradient_check(name: str, exhaustive: bool) -> Work:
    """Of maximum's first input. Paddle's harness runs the op twice for each element."""
    paddle, feed = framework(name), normal_feed([32, 64], "float64")
    if name == "paddle":
        return partial(_element_by_element, paddle, feed)
    case = importlib.import_module("minigraph.testing").OpTest()
    case.op_type, case.python_api = "elementwise_max", paddle.maximum
    case.inputs, case.outputs = (
        {"X": feed["x"], "Y": feed["y"]},
        {"Out": np.maximum(*feed.values())},
    )
    return warm(partial(case.check_grad, ["X"], "Out", exhaustive=exhaustive))


def _element_by_element(paddle: ModuleType, feed: Feed) -> None:
    def slope(paddle: ModuleType, x: Any, y: Any) -> list[Any]:
        return list(paddle.static.gradients(paddle.mean(paddle.maximum(x, y)), x))

    [claimed], x = _built(paddle, slope, feed)(), feed["x"].reshape(-1)
    run = _built(paddle, lambda paddle, x, y: [paddle.maximum(x, y)], feed)
    for index, middle in enumerate(x.copy()):
        means = []
        for x[index] in (middle + 1e-6, middle - 1e-6):
            means.append(run()[0].mean())
        x[index] = middle
        assert np.isclose((means[0] - means[1]) / 2e-6, claimed.flat[index], atol=1e-8)


def long_program(name: str, length: int) -> Work:
    paddle = framework(name)
    # Paddle 2.6 translates only inputs that have a `data` op, which this makes it add.
    os.environ["FLAGS_enable_pir_in_executor"] = "1"  # noqa: SIM112
    translate = getattr(paddle.pir, "translate", lambda old: paddle.pir.translate_to_pir(old.desc))

    def build(paddle: ModuleType, x: Any, y: Any) -> list[Any]:
        return list(paddle.static.gradients(_chain(length, paddle, x, y), [x, y]))

    return lambda: translate(_built(paddle, build, normal_feed([4])).args[0])


_IN_PADDLE = """
import sys, paddle
paddle.enable_static()
executor = paddle.static.Executor(paddle.CPUPlace())
with paddle.pir_utils.OldIrGuard():
    old, *_ = paddle.static.load_inference_model(sys.argv[1], executor)
program = paddle.pir.translate_to_pir(old.desc)
paddle.base.core.serialize_pir_program(program, sys.argv[2] + ".json")
ops = program.global_block().ops
names = sorted(op.attrs()["parameter_name"] for op in ops if op.name() == "builtin.parameter")
tensors = [paddle.static.global_scope().find_var(name).get_tensor() for name in names]
paddle.base.core.save_combine_func(tensors, names, sys.argv[2] + ".pdiparams", True, False, False)
"""


def converting(name: str, source: str, target: str) -> Work:
    words = ["-m", "minigraph", "convert", source, "--place=cpu", "--force", "-o", f"{target}.json"]
    command = [sys.executable, *(["-c", _IN_PADDLE, source, target] if name == "paddle" else words)]
    return partial(subprocess.run, command, check=True, capture_output=True)

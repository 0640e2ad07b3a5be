"""What runs in a peer's own interpreter: saving and running models."""

import importlib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tools.models import small_flow

Feed = dict[str, NDArray[np.generic]]
Outputs = list[NDArray[np.generic]]


def import_library(name: str) -> None:
    importlib.import_module(name)


def in_executor(graph: Path, feed: Feed) -> Outputs:
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    # Paddle 3 reads a .pdmodel only under this guard, which Paddle 2 lacks.
    in_legacy = getattr(paddle.pir_utils, "OldIrGuard", nullcontext)
    guard = in_legacy if graph.suffix == ".pdmodel" else nullcontext
    with guard(), paddle.static.scope_guard(paddle.static.Scope()):
        executor = paddle.static.Executor(paddle.CPUPlace())
        program, names, fetches = paddle.static.load_inference_model(
            str(graph.with_suffix("")), executor
        )
        if names != list(feed):
            raise ValueError(f"its inputs are {names}, not {list(feed)}")
        return [np.array(y) for y in executor.run(program, feed, fetches, return_numpy=False)]


def in_jit(graph: Path, feed: Feed) -> Outputs:
    paddle = importlib.import_module("paddle")
    layer = paddle.jit.load(str(graph.with_suffix("")))
    layer.eval()
    results = layer(*map(paddle.to_tensor, feed.values()))
    return [y.numpy() for y in (results if isinstance(results, list | tuple) else [results])]


def in_openvino(graph: Path, feed: Feed) -> Outputs:
    core = importlib.import_module("openvino").Core()
    # It would compute in bfloat16 on a CPU that has that.
    compiled = core.compile_model(str(graph), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return list(compiled(feed).values())


def save_flow(name: str, prefix: Path) -> Outputs:
    """Saves one of `small_flow.MODELS`, and returns its outputs."""
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    return small_flow.save(paddle, name, str(prefix))

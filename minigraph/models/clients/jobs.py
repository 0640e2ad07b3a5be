"""Running a saved model in each client, as its users do.

These are a `Peer`'s jobs, so they import only the standard library and NumPy, and keep to Python
3.9. A feed lists the inputs in the model's order, and the outputs come back in that order too.
"""

from __future__ import annotations

import importlib
import importlib.metadata
import importlib.util
import os
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Feed = dict[str, NDArray[np.generic]]
Outputs = list[NDArray[np.generic]]


def import_library(name: str) -> None:
    importlib.import_module(name)


def version_of(library: str) -> str | None:
    """None if it is not installed."""
    if importlib.util.find_spec(library) is None:
        return None
    # Paddle has many distributions, one for each device. Paddle-Lite has no __version__.
    version = getattr(importlib.import_module(library), "__version__", None)
    return (version or importlib.metadata.version(library)).partition("-")[0]


def in_executor(graph: Path, feed: Feed) -> Outputs:
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    # Paddle 3 reads a .pdmodel only under this guard, which Paddle 2 lacks.
    in_legacy = getattr(paddle.pir_utils, "OldIrGuard", nullcontext)
    guard = in_legacy if graph.suffix == ".pdmodel" else nullcontext
    with guard(), paddle.static.scope_guard(paddle.static.Scope()):
        executor = paddle.static.Executor(paddle.CPUPlace())
        program, names, fetches = paddle.static.load_inference_model(_prefix(graph), executor)
        if names != list(feed):
            raise ValueError(f"its inputs are {names}, not {list(feed)}")
        return [np.array(y) for y in executor.run(program, feed, fetches, return_numpy=False)]


def in_predictor(graph: Path, feed: Feed, onednn: bool = True) -> Outputs:
    """With the release's defaults, unless `onednn` is False."""
    predictor = _predictor(graph, graph.stat().st_mtime_ns, graph.read_bytes(), onednn)
    for name, array in feed.items():
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    return [predictor.get_output_handle(y).copy_to_cpu() for y in predictor.get_output_names()]


@lru_cache(maxsize=1)
def _predictor(graph: Path, written: int, content: bytes, onednn: bool) -> Any:
    """One for all of a file's feeds, as in a server. Some faults show only from the second run."""
    inference = importlib.import_module("paddle.inference")
    config = inference.Config(str(graph), _weights(graph))
    if not onednn:
        config.disable_mkldnn()
    return inference.create_predictor(config)


def in_jit(graph: Path, feed: Feed) -> Outputs:
    paddle = importlib.import_module("paddle")
    paddle.disable_static(paddle.CPUPlace())
    layer = paddle.jit.load(_prefix(graph))
    layer.eval()
    results = layer(*map(paddle.to_tensor, feed.values()))
    return [y.numpy() for y in (results if isinstance(results, (list, tuple)) else [results])]


def in_openvino(graph: Path, feed: Feed) -> Outputs:
    core = importlib.import_module("openvino").Core()
    # It would compute in bfloat16 on a CPU that has that.
    compiled = core.compile_model(str(graph), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return list(compiled(feed).values())


def in_lite(graph: Path, feed: Feed) -> Outputs:
    lite = importlib.import_module("paddlelite.lite")
    config = lite.CxxConfig()
    config.set_model_file(str(graph))
    config.set_param_file(_weights(graph) or os.devnull)
    x86, host, precision = lite.TargetType.X86, lite.TargetType.Host, lite.PrecisionType
    config.set_valid_places(
        [
            lite.Place(x86, precision.FP32),
            lite.Place(x86, precision.INT64),
            lite.Place(host, precision.FP32),
        ]
    )
    predictor = lite.create_paddle_predictor(config)
    for name, array in feed.items():
        predictor.get_input_by_name(name).from_numpy(array)
    predictor.run()
    count = len(predictor.get_output_names())
    return [predictor.get_output(index).numpy().copy() for index in range(count)]


def through_paddle2onnx(graph: Path, feed: Feed) -> Outputs | None:
    """ONNX Runtime's outputs for what it exports, or None if that is not installed."""
    # Given a file to write, it would also optimise the result, and install packages to do so.
    exported = importlib.import_module("paddle2onnx").export(str(graph), _weights(graph))
    if not exported:
        raise ValueError("it exported nothing")
    if importlib.util.find_spec("onnxruntime") is None:
        return None
    runtime = importlib.import_module("onnxruntime")
    session = runtime.InferenceSession(exported, providers=["CPUExecutionProvider"])
    return list(session.run(None, feed))


def _prefix(graph: Path) -> str:
    return str(graph.with_suffix(""))


def _weights(graph: Path) -> str:
    """Empty for a model that has none."""
    weights = graph.with_suffix(".pdiparams")
    return str(weights) if weights.exists() else ""

"""One inference of a saved model, warmed up."""

import importlib
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np

Work = Callable[[], object]


_for_good = ExitStack()


def framework(name: str) -> ModuleType:
    """One of "paddle", "minigraph" and "minigraph:legacy"."""
    module, _, ir = name.partition(":")
    paddle = importlib.import_module(module)
    paddle.enable_static()
    if ir:
        _for_good.enter_context(paddle.pir_utils.OldIrGuard())
    return paddle


def in_executor(name: str, prefix: Path, feed: Path, engine: str | None = None) -> Work:
    paddle = framework(name)
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, _, fetches = paddle.static.load_inference_model(str(prefix), executor)
    if engine:
        program, fetches, *_ = paddle.offload.apply(program, fetches, engine)
    return warm(partial(executor.run, program, dict(np.load(feed)), fetches))


def in_onnx_runtime(path: Path, feed: Path) -> Work:
    session = importlib.import_module("onnxruntime").InferenceSession(path)
    return warm(partial(session.run, None, dict(np.load(feed))))


def warm(work: Work) -> Work:
    for _ in range(3):
        work()
    return work

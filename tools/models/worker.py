"""Runs saved models in a peer's own interpreter, in forks, since a peer may crash.

Usage: python -m tools.models.worker executor|jit|openvino SECONDS_EACH (GRAPH FEED.npz OUT.npz)...
"""

import gc
import importlib
import os
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

MODELS_IN_A_FORK = 64


def executor(paddle: Any, graph: Path, feed: dict[str, Any]) -> Any:
    # Paddle 3 reads a .pdmodel only under this guard, which Paddle 2 lacks.
    in_legacy = getattr(paddle.pir_utils, "OldIrGuard", nullcontext)
    guard = in_legacy if graph.suffix == ".pdmodel" else nullcontext
    with guard(), paddle.static.scope_guard(paddle.static.Scope()):
        runner = paddle.static.Executor(paddle.CPUPlace())
        program, names, fetches = paddle.static.load_inference_model(
            str(graph.with_suffix("")), runner
        )
        if names != list(feed):
            raise ValueError(f"its inputs are {names}, not {list(feed)}")
        return list(map(np.array, runner.run(program, feed, fetches, return_numpy=False)))


def jit(paddle: Any, graph: Path, feed: dict[str, Any]) -> Any:
    layer = paddle.jit.load(str(graph.with_suffix("")))
    layer.eval()
    results = layer(*map(paddle.to_tensor, feed.values()))
    return [y.numpy() for y in (results if isinstance(results, list | tuple) else [results])]


def openvino(ov: Any, graph: Path, feed: dict[str, Any]) -> Any:
    # It would compute in bfloat16 on a CPU that has that.
    compiled = ov.Core().compile_model(str(graph), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return compiled(feed).values()


def main(how: str, seconds: str, *paths: str) -> None:
    library = importlib.import_module("openvino" if how == "openvino" else "paddle")
    run = {"executor": executor, "jit": jit, "openvino": openvino}[how]
    if how == "executor":
        library.enable_static()
    gc.freeze()  # or a collection in a fork copies every page
    pending = list(zip(*[map(Path, paths)] * 3, strict=True))
    while pending:
        if child := os.fork():
            os.waitpid(child, 0)
            left = [
                job
                for job in pending
                if not (job[2].exists() or job[2].with_suffix(".error").exists())
            ]
            # An earlier model may have done the damage, so only a fork's first takes the blame.
            pending = left[1:] if len(left) == len(pending) else left
            continue
        for graph, feed, out in pending[:MODELS_IN_A_FORK]:
            signal.alarm(int(seconds))
            try:
                np.savez(out, *run(library, graph, dict(np.load(feed))))
            except Exception as error:
                out.with_suffix(".error").write_text(f"{type(error).__name__}: {error}")
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])

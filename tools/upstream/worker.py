"""Runs one of Paddle's tests in real Paddle, with its own harness. It imports nothing of ours.

Usage: python worker.py FILE CLASS METHOD OUT, with the checkout's folders on PYTHONPATH.
"""

import importlib
import json
import sys
import unittest
from pathlib import Path
from typing import Any


def main(file: str, cls: str, method: str, out: str) -> None:
    del sys.path[0]  # or this folder's modules could hide the checkout's
    paddle = importlib.import_module("paddle")
    _restore_removed_names(paddle)
    paddle.enable_static()
    case = getattr(importlib.import_module(Path(file).stem), cls)(method)
    paddle.enable_static()
    Path(out).write_text(json.dumps({"outcome": "failed", "message": "Paddle crashed"}))
    misfed = _watch_feeds(paddle)
    type(case).setUpClass()
    case.run(result := unittest.TestResult())
    problems = [trace for _, trace in result.errors + result.failures]
    outcome = "failed" if problems else "skipped" if result.skipped else "passed"
    answer = {"outcome": outcome, "message": _last_error(problems[0]) if problems else ""}
    Path(out).write_text(json.dumps(answer))
    if outcome == "passed" and (message := "; ".join(misfed) or _dtypes_by_route(paddle, case)):
        Path(out).write_text(json.dumps({"outcome": "overlooked", "message": message}))


def _restore_removed_names(paddle: Any) -> None:
    """So that an older test imports in a newer Paddle, where it runs under PIR."""
    utils = importlib.import_module("paddle.pir_utils")
    vars(utils).setdefault("test_with_pir_api", lambda test: test)
    vars(paddle.base.core).setdefault("LoDTensor", getattr(paddle.base.core, "DenseTensor", None))


def _watch_feeds(paddle: Any) -> list[str]:
    """Paddle's executor takes a feed of another rank or dtype than the test declared."""
    misfed: list[str] = []
    declared = {}
    declare, run = paddle.static.data, paddle.static.Executor.run

    def data(name: str, shape: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
        value = declare(name, shape, dtype, *args, **kwargs)
        declared[name] = f"{len(shape)}-D {paddle.base.data_feeder.convert_dtype(value.dtype)}"
        return value

    def checked_run(self: Any, program: Any = None, feed: Any = None, *a: Any, **k: Any) -> Any:
        for name in declared.keys() & (feed or {}).keys():
            fed = hasattr(feed[name], "ndim") and f"{feed[name].ndim}-D {feed[name].dtype}"
            if fed and fed != declared[name]:
                misfed.append(f"{name} is declared {declared[name]}, and fed {fed}")
        return run(self, program, feed, *a, **k)

    paddle.static.data, paddle.static.Executor.run = data, checked_run
    return misfed


def _last_error(trace: str) -> str:
    lines = trace.rpartition("Traceback (most recent call last):")[2].splitlines()
    return " ".join(next(lines[n:] for n, line in enumerate(lines) if line[:1].strip()))[:300]


def _dtypes_by_route(paddle: Any, case: Any) -> str:
    """Paddle's harness compares values alone, so it passes a python_api of another dtype."""
    if not hasattr(case, "_calc_pir_output") or not hasattr(case, "python_api"):
        return ""
    numpy, place = importlib.import_module("numpy"), paddle.CPUPlace()
    paddle.enable_static()
    results, names = case._calc_output(place)
    of_op = dict(zip(names, map(numpy.array, results), strict=True))
    with paddle.pir_utils.IrGuard():
        of_api = {name: numpy.array(r[0]) for name, r in case._calc_pir_output(place).items()}
    return "; ".join(
        f"python_api gives {result.dtype} for {name}, and the op {of_op[name].dtype}"
        for name, result in of_api.items()
        if name in of_op and result.dtype != of_op[name].dtype
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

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
    overlooked = "; ".join(misfed) if outcome == "passed" else ""
    if hasattr(case, "python_api"):
        paddle.enable_static()
        overlooked = _dtypes_by_route(paddle, case)
    if overlooked:
        Path(out).write_text(json.dumps({"outcome": "overlooked", "message": overlooked}))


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
    """Paddle's harness compares values alone, so it passes a python_api of another dtype.

    This does without that harness, which runs only in its own release, and without attributes.
    """
    dtypes = []
    for guard in (paddle.pir_utils.OldIrGuard, paddle.pir_utils.IrGuard):
        # Paddle's CPU has few kernels for float16.
        feed = {
            s: x.astype("float32") if x.dtype == "float16" else x for s, x in case.inputs.items()
        }
        with guard(), paddle.static.program_guard(program := paddle.static.Program()):
            inputs = {slot: paddle.static.data(slot, x.shape, x.dtype) for slot, x in feed.items()}
            if guard is paddle.pir_utils.IrGuard:
                out = case.python_api(*inputs.values())
            else:
                out = program.global_block().create_var()
                program.global_block().append_op(
                    type=case.op_type, inputs=inputs, outputs={"Out": out}
                )
            dtypes.append(paddle.static.Executor().run(program, feed, [out])[0].dtype)
    of_op, of_api = dtypes
    return "" if of_op == of_api else f"python_api gives {of_api} for Out, and the op {of_op}"


if __name__ == "__main__":
    main(*sys.argv[1:])

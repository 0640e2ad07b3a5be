"""What runs in real Paddle's interpreter: one of Paddle's tests, with its own harness."""

import importlib
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

_case: Any
"""The loaded test, which may be one of Paddle's `OpTest`s."""


def load_test(file: str, cls: str, method: str) -> None:
    global _case
    paddle = importlib.import_module("paddle")
    _restore_removed_names(paddle)
    paddle.enable_static()
    _case = getattr(importlib.import_module(Path(file).stem), cls)(method)
    paddle.enable_static()


def run_test() -> tuple[str, str, list[str]]:
    """Its outcome, its error's message, and the feeds that were not as it declared them."""
    misfed = _watch_feeds(importlib.import_module("paddle"))
    type(_case).setUpClass()
    _case.run(result := unittest.TestResult())
    if problems := result.errors + result.failures:
        return "failed", _last_error(problems[0][1]), misfed
    return "skipped" if result.skipped else "passed", "", misfed


def _restore_removed_names(paddle: ModuleType) -> None:
    """So that an older test imports in a newer Paddle, where it runs under PIR."""
    utils = importlib.import_module("paddle.pir_utils")
    vars(utils).setdefault("test_with_pir_api", lambda test: test)
    vars(paddle.base.core).setdefault("LoDTensor", getattr(paddle.base.core, "DenseTensor", None))


def _watch_feeds(paddle: ModuleType) -> list[str]:
    """Paddle's executor takes a feed of another rank or dtype than the test declared."""
    misfed: list[str] = []
    declared = {}
    declare, run = paddle.static.data, paddle.static.Executor.run

    def data(name: str, shape: Sequence[int], *args: object, **kwargs: object) -> Any:
        value = declare(name, shape, *args, **kwargs)
        declared[name] = f"{len(shape)}-D {paddle.base.data_feeder.convert_dtype(value.dtype)}"
        return value

    def checked_run(
        self: object,
        program: object = None,
        feed: Mapping[str, Any] | None = None,
        *args: object,
        **kwargs: object,
    ) -> object:
        for name, x in (feed or {}).items():
            fed = name in declared and hasattr(x, "ndim") and f"{x.ndim}-D {x.dtype}"
            if fed and fed != declared[name]:
                misfed.append(f"{name} is declared {declared[name]}, and fed {fed}")
        return run(self, program, feed, *args, **kwargs)

    paddle.static.data, paddle.static.Executor.run = data, checked_run
    return misfed


def _last_error(trace: str) -> str:
    lines = trace.rpartition("Traceback (most recent call last):")[2].splitlines()
    return " ".join(next(lines[n:] for n, line in enumerate(lines) if line[:1].strip()))[:300]


def dtype_mismatch() -> str | None:
    """Paddle's harness compares values alone, so it passes a python_api of another dtype.

    This does without that harness, which runs only in its own release, and without attributes.
    The result is empty if the dtypes agree, and None for a test that has no python_api.
    """
    if not hasattr(_case, "python_api"):
        return None
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    dtypes = []
    for guard in (paddle.pir_utils.OldIrGuard, paddle.pir_utils.IrGuard):
        # Paddle's CPU has few kernels for float16.
        feed = {
            s: x.astype("float32") if x.dtype == "float16" else x for s, x in _case.inputs.items()
        }
        with guard(), paddle.static.program_guard(program := paddle.static.Program()):
            inputs = {slot: paddle.static.data(slot, x.shape, x.dtype) for slot, x in feed.items()}
            if guard is paddle.pir_utils.IrGuard:
                out = _case.python_api(*inputs.values())
            else:
                out = program.global_block().create_var()
                program.global_block().append_op(
                    type=_case.op_type, inputs=inputs, outputs={"Out": out}
                )
            dtypes.append(paddle.static.Executor().run(program, feed, [out])[0].dtype)
    of_op, of_api = dtypes
    return "" if of_op == of_api else f"python_api gives {of_api} for Out, and the op {of_op}"

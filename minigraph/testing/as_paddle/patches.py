"""What is wrapped during a run, so that nothing which a test reaches or compares goes unseen."""

import os
import subprocess
import sys
import unittest
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import wraps
from unittest import mock

import numpy as np

from minigraph import static
from minigraph.ir import legacy, pir
from minigraph.ir.common.methods import METHODS, Methods
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.common.transaction import is_api
from minigraph.optimizer import Optimizer
from minigraph.runtime.scope import Scope, ScopeEntry
from minigraph.testing.as_paddle import flags
from minigraph.testing.as_paddle.layer_helper import LayerHelper
from minigraph.testing.as_paddle.missing import feature_named
from minigraph.testing.as_paddle.modules import static_only
from minigraph.testing.as_paddle.operator import Operator
from minigraph.testing.as_paddle.visit import current_visit, reach, reach_in_a_test

_OUR_OBJECTS = {
    Operand: "Tensor",
    BaseProgram: "Program",
    legacy.Block: "Block",
    pir.Block: "pir.Block",
    legacy.Operator: "Operator",
    pir.Operation: "pir.Operation",
    Scope: "Scope",
    ScopeEntry: "Scope.var()",
    static.Executor: "Executor",
    Optimizer: "Optimizer",
    LayerHelper: "LayerHelper",
    Operator: "op.Operator",
}
_LIBRARIES = {"minigraph", "numpy", "ml_dtypes", "cupy", "_pytest", *sys.stdlib_module_names}
_LIBRARIES.remove("unittest")  # whose assertRaises makes a test's calls for it


def patches() -> Iterator[AbstractContextManager[object]]:
    for cls, label in _OUR_OBJECTS.items():
        yield mock.patch.object(cls, "__getattr__", _missing_member(label), create=True)
    for name, method in METHODS.items():
        if callable(method) and is_api(method) and not name.startswith("_"):
            yield mock.patch.object(Methods, name, static_only(method, f"Tensor.{name}"))
    yield mock.patch.object(Operand, "_use_gpudnn", lambda x, use_gpudnn=True: x, create=True)
    for owner in (unittest.TestCase, np.testing):
        for name in (name for name in dir(owner) if name.startswith("assert")):
            yield mock.patch.object(owner, name, _announced(getattr(owner, name), _count))
    yield mock.patch.object(os, "putenv", _announced(os.putenv, _set_flag))
    yield mock.patch.object(subprocess.Popen, "__init__", _announced(_POPEN, _start_process))


_POPEN = subprocess.Popen.__init__


def _missing_member(label: str) -> Callable[[object, str], object]:
    """Only a test's own code is told that Paddle's object has more members than ours."""

    def member(instance: object, name: str) -> object:
        caller = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0]
        if name.startswith("__") or caller in _LIBRARIES:
            raise AttributeError(f"{type(instance).__name__!r} object has no attribute {name!r}")
        reach(feature_named(f"{label}.{name}"))

    return member


def _announced(
    function: Callable[..., object], listener: Callable[..., None]
) -> Callable[..., object]:
    @wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        __tracebackhide__ = True
        listener(*args)
        return function(*args, **kwargs)

    return call


def _count(*args: object) -> None:
    if visit := current_visit.get(None):
        visit.assertions += 1


def _set_flag(name: bytes, value: bytes) -> None:
    if (flag := os.fsdecode(name)) in flags.OFF and value.lower() not in (b"", b"0", b"false"):
        reach_in_a_test(flag)


def _start_process(process: object, command: object = "", *rest: object) -> None:
    """There `paddle` would mean Paddle, or nothing."""
    if sys.executable in str(command) and current_visit.get(None) is not None:
        reach_in_a_test("a test in another process")

"""What runs in Paddle's own interpreter."""

import importlib
from collections.abc import Callable, Sequence

import numpy as np


def import_paddle() -> None:
    importlib.import_module("paddle").enable_static()


def version() -> str:
    return str(importlib.import_module("paddle").__version__)


def ask(script: Callable[[object], Sequence[object]]) -> list[object]:
    results = script(importlib.import_module("paddle"))
    return [None if result is None else np.asarray(result) for result in results]

"""What runs in a subject's own interpreter, which has Paddle and may lack minigraph."""

from __future__ import annotations

import importlib
from collections.abc import Mapping

from numpy import generic
from numpy.typing import NDArray


def start(device: str) -> None:
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    paddle.set_device(device)


def identify() -> tuple[str, str, bool]:
    """Its version, its commit, and whether it builds PIR."""
    paddle = importlib.import_module("paddle")
    is_pir = hasattr(paddle, "pir") and isinstance(paddle.static.Program(), paddle.pir.Program)
    return paddle.__version__, paddle.version.commit, is_pir


def run(body: str, feed: Mapping[str, NDArray[generic]]) -> list[NDArray[generic]]:
    """The `results` of a script's body, which starts from empty programs as the script would."""
    paddle = importlib.import_module("paddle")
    static, names = paddle.static, {"paddle": paddle, "feed": feed}
    with static.scope_guard(static.Scope()):
        exec("import numpy as np\n" + body, names)
    return list(names["results"])

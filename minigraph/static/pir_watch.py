"""Seeing whether a test builds any PIR op, in whichever program and thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from minigraph.ir import pir

P = ParamSpec("P")
R = TypeVar("R")

_watches: list[threading.Event] = []
_lock = threading.Lock()
_append = pir.Block.append


@contextmanager
def watching_pir() -> Iterator[threading.Event]:
    """The event is set by the first new op. `Block.append` is wrapped while any watch is open."""
    with _lock:
        _watches.append(built := threading.Event())
        setattr(pir.Block, "append", _reported(_append))  # noqa: B010
    try:
        yield built
    finally:
        with _lock:
            _watches.remove(built)
            if not _watches:
                setattr(pir.Block, "append", _append)  # noqa: B010


def _reported(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        result = function(*args, **kwargs)
        for built in tuple(_watches):
            if not built.is_set():
                built.set()
        return result

    return call

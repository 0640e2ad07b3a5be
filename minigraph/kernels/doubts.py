"""Checks of data on a device, such as of indices, that need not make the host wait.

While they are put off, a failed one only leaves a flag, and the run goes on with harmless nonsense.
The flags are read when the host has to wait anyway. Whoever put them off then runs again without
doing so, to get the error.
"""

import operator
from contextvars import ContextVar
from functools import reduce

import numpy as np

from minigraph.tracing import Array, Backend

pending: ContextVar[list[Array] | None] = ContextVar("pending_doubts", default=None)


class DeferredCheckFailed(Exception):
    """A check that was put off has failed."""


def are_put_off() -> bool:
    return pending.get() is not None


def any_found(xp: Backend, faults: Array) -> bool:
    """Whether any of `faults` holds, as far as is known now."""
    if xp is np or not are_put_off():
        return bool(xp.any(faults).item())
    put_off([xp.any(faults)])
    return False


def put_off(flags: list[Array]) -> None:
    waiting = pending.get()
    assert waiting is not None
    waiting += flags


def settle() -> None:
    if flags := pending.get():
        if reduce(operator.or_, flags).item():
            raise DeferredCheckFailed
        flags.clear()

"""Checks of data on a GPU, such as of indices, that need not make the host wait.

A deferred check only leaves a flag on the device, and the run goes on, with meaningless values if
it failed. The flags are read when the host has to wait anyway. If one is set, the plan runs again
without deferring, to raise the check's own error.
"""

import operator
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce

from minigraph.kernels.capture import Guarded
from minigraph.tracing import Array, Backend


class DeferredCheckFailed(Exception):
    pass


class DeferredChecks(threading.local):
    """The calling thread's unread flags, or None while checks are made at once."""

    flags: list[Array] | None = None

    @contextmanager
    def deferring(self) -> Iterator[list[Array]]:
        """Collects the flags of the checks within the block."""
        outer, self.flags = self.flags, []
        try:
            yield self.flags
        finally:
            self.flags = outer

    def add(self, flags: list[Array]) -> None:
        assert self.flags is not None
        self.flags += flags

    def resolve(self) -> None:
        """Wait for the flags so far, and raise if any is set."""
        if flags := self.flags:
            if reduce(operator.or_, flags).item():
                raise DeferredCheckFailed
            flags.clear()


class TunedBackend(Guarded):
    """The `xp` of the tuned GPU path, on which a plan can defer its kernels' checks."""

    def __init__(self, xp: Backend) -> None:
        super().__init__(xp)
        self.checks = DeferredChecks()


def is_deferring(xp: Backend) -> bool:
    return type(xp) is TunedBackend and xp.checks.flags is not None


def any_fault(xp: Backend, faults: Array) -> bool:
    """Whether any of `faults` holds. A deferred check answers False for now."""
    if not is_deferring(xp):
        return bool(xp.any(faults).item())
    xp.checks.add([xp.any(faults)])
    return False

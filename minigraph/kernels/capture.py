"""Capturing a CUDA graph, and CuPy as kernels see it meanwhile."""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from minigraph.core.scoping import bound
from minigraph.tracing import Array, Backend

_is_capturing = ContextVar("is_capturing", default=False)

# Besides the ufuncs. CuPy does not let cuBLAS be captured, `argsort` waits, and `concatenate` may
# upload a table of pointers, from a buffer that would be gone when the graph is launched.
_CAPTURABLE = {
    "RawModule", "ndarray", "lib", "arange", "empty", "full", "zeros", "broadcast_to",
    "moveaxis", "all", "any", "argmax", "max", "min", "sum", "clip", "where", "take",
    "searchsorted",
}  # fmt: skip


def refuse_in_capture(what: str) -> None:
    if _is_capturing.get():
        raise RuntimeError(f"a graph cannot hold {what}")


class Guarded:
    """CuPy, which under capture refuses all that is not known to be safe in a graph."""

    def __init__(self, xp: Backend) -> None:
        self._xp = xp

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._xp, name)
        if name in _CAPTURABLE or hasattr(member, "nin"):
            setattr(self, name, member)
        else:
            refuse_in_capture(name)
        return member

    def asarray(self, a: Array, *args: object, **kwargs: object) -> Array:
        if not isinstance(a, self._xp.ndarray):
            refuse_in_capture("an upload")
        return self._xp.asarray(a, *args, **kwargs)


class Graph:
    """Captures the device work that `work` queues. It runs at each `launch`, and not now."""

    def __init__(self, xp: Backend, work: Callable[[], None]) -> None:
        # A pool of its own, since a launch writes to every address that was freed meanwhile.
        self._pool, stream = xp.cuda.MemoryPool(), xp.cuda.Stream(non_blocking=True)
        with stream, xp.cuda.using_allocator(self._pool.malloc), bound(_is_capturing, True):
            stream.begin_capture()
            try:
                work()
            except BaseException:
                with suppress(RuntimeError):  # CUDA may have given the capture up already
                    stream.end_capture()
                raise
            self.launch: Callable[[], None] = stream.end_capture().launch

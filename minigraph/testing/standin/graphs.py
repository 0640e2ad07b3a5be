"""The stand-ins for CUDA graphs, and for the streams, pools and events around them.

As on a GPU, work that is captured does not happen then, and a launch repeats it on the same memory
with the same numbers.
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minigraph.core.scoping import bound
from minigraph.testing.standin import traffic

Memory = NDArray[np.generic]
"""The host array that stands for device memory."""

# Fills new memory, so that an element which no kernel wrote cannot pass for a zero.
_UNWRITTEN = 0xA5

_stream: ContextVar["Stream | None"] = ContextVar("stream", default=None)
_allocator: ContextVar[object] = ContextVar("allocator", default=None)


class Corrupted(BaseException):
    """CuPy might have raised nothing here, so no code may rely on catching this."""


class Graph:
    def __init__(self) -> None:
        self._nodes: list[Callable[[], object]] = []

    def launch(self) -> None:
        refuse_in_capture("launching a graph")
        traffic.current().graphs += 1
        with np.errstate(all="ignore"):
            for node in self._nodes:
                node()


class Stream:
    def __init__(self, *, non_blocking: bool = False) -> None:
        self._non_blocking = non_blocking
        self._graph: Graph | None = None

    def __enter__(self) -> Self:
        self._token = _stream.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _stream.reset(self._token)

    def begin_capture(self) -> None:
        if self._graph or not self._non_blocking:
            raise RuntimeError("a capture needs a non-blocking stream that is not in one")
        self._graph = Graph()

    def end_capture(self) -> Graph:
        graph, self._graph = self._graph, None
        if graph is None:
            raise RuntimeError("the stream is not being captured")
        return graph


class MemoryPool:
    def malloc(self, size: int) -> None:
        raise NotImplementedError("the stand-in's memory is NumPy's")


def using_allocator(allocator: object) -> AbstractContextManager[None]:
    return bound(_allocator, allocator)


class Event:
    done = True  # work happens as it is asked for

    def record(self) -> None:
        self._time = time.perf_counter()

    def synchronize(self) -> None:
        wait()


def get_elapsed_time(start_event: Event, end_event: Event) -> float:
    return (end_event._time - start_event._time) * 1000


def _captured() -> Graph | None:
    stream = _stream.get()
    return stream._graph if stream else None


def is_capturing() -> bool:
    return _captured() is not None


def refuse_in_capture(what: str) -> None:
    if is_capturing():
        raise RuntimeError(f"{what} is not permitted while a stream is captured")


def wait() -> None:
    refuse_in_capture("waiting")
    traffic.current().syncs += 1


def perform(work: Callable[[], object]) -> None:
    if graph := _captured():
        graph._nodes.append(work)
    else:
        with np.errstate(all="ignore"):  # a device raises no floating-point flags
            work()


def unwritten(memory: Memory) -> Memory:
    if is_capturing() and _allocator.get() is None:
        raise Corrupted("a graph's memory must not come from the pool that everyone shares")
    memory[...] = np.full(memory.itemsize, _UNWRITTEN, np.uint8).view(memory.dtype)[0]
    return memory


def produced(compute: Callable[[], ArrayLike]) -> Memory:
    """New memory for what `compute` gives, which under capture gets there at each launch."""
    with np.errstate(all="ignore"):
        memory = np.asarray(compute())
    if is_capturing():
        perform(lambda: np.copyto(memory, compute()))
        unwritten(memory)
    return memory

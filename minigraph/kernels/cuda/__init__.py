"""Compiling and launching the CUDA sources in this folder."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from minigraph.tracing import Array, Backend

SOURCES = Path(__file__).parent

# A fused multiply-add rounds once where NumPy rounds twice. CuPy appends -ftz=true, which no
# option here can undo: on a GPU, as in CuPy's own kernels, a subnormal float32 counts as zero.
OPTIONS = ("--std=c++17", "--fmad=false")

_THREADS_PER_BLOCK = 256


class Module(NamedTuple):
    """The sources of one folder, compiled together when one of its kernels is first launched."""

    folder: Path

    def source(self) -> str:
        """One translation unit, which is also CuPy's key for its cache."""
        own = [path for pattern in ("*.cuh", "*.cu") for path in sorted(self.folder.glob(pattern))]
        paths = dict.fromkeys([SOURCES / "common.cuh", *own])
        return "\n".join(path.read_text("utf-8") for path in paths)

    def launch(self, xp: Backend, name: str, threads: int, *args: Array | np.generic) -> None:
        """Run kernel `name` on at least `threads` threads. Numbers must be NumPy scalars."""
        if threads:  # CUDA refuses an empty grid
            blocks = -(-threads // _THREADS_PER_BLOCK)
            _compiled(xp, self).get_function(name)((blocks,), (_THREADS_PER_BLOCK,), args)


class _RawModule(Protocol):
    def get_function(self, name: str) -> Callable[..., None]: ...


@cache
def _compiled(xp: Backend, module: Module) -> _RawModule:
    compiled: _RawModule = xp.RawModule(code=module.source(), options=OPTIONS)
    return compiled


PLAIN, TUNED = Module(SOURCES), Module(SOURCES / "tuned")

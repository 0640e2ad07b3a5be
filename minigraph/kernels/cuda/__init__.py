"""Compiling and launching the CUDA sources in this folder."""

from functools import cache
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).parent

# A fused multiply-add rounds once where NumPy rounds twice. CuPy appends -ftz=true, which no
# option here can undo: on a GPU, as in CuPy's own kernels, a subnormal float32 counts as zero.
OPTIONS = ("--std=c++17", "--fmad=false")

_THREADS_PER_BLOCK = 256


def source() -> str:
    """All kernels as one translation unit, which is also CuPy's key for its cache."""
    return "\n".join(path.read_text("utf-8") for path in sorted(SOURCES.glob("*.cu")))


@cache
def _module(xp: Any) -> Any:
    return xp.RawModule(code=source(), options=OPTIONS)


def launch(xp: Any, name: str, threads: int, *args: Any) -> None:
    """Run kernel `name` on at least `threads` threads. Numbers must be NumPy scalars."""
    if threads:  # CUDA refuses an empty grid
        blocks = -(-threads // _THREADS_PER_BLOCK)
        _module(xp).get_function(name)((blocks,), (_THREADS_PER_BLOCK,), args)

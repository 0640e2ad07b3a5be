"""Compiling and launching the CUDA sources in this folder."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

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

    def launch(self, xp: Any, name: str, threads: int, *args: Any) -> None:
        """Run kernel `name` on at least `threads` threads. Numbers must be NumPy scalars."""
        if threads:  # CUDA refuses an empty grid
            blocks = -(-threads // _THREADS_PER_BLOCK)
            _compiled(xp, self).get_function(name)((blocks,), (_THREADS_PER_BLOCK,), args)


@cache
def _compiled(xp: Any, module: Module) -> Any:
    return xp.RawModule(code=module.source(), options=OPTIONS)


PLAIN, TUNED = Module(SOURCES), Module(SOURCES / "tuned")

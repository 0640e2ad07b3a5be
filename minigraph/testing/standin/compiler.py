"""Building CUDA source for the host, with g++ and the headers in include/."""

import ctypes
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

_INCLUDE = Path(__file__).parent / "include"
_GXX_OPTIONS = {"--std=c++17": "-std=c++17", "--fmad=false": "-ffp-contract=off"}
# x86 would forgive a vector load that a GPU does not.
_TRAP_MISALIGNED = ("-fsanitize=alignment", "-fsanitize-undefined-trap-on-error")
_KERNEL = re.compile(r'extern\s+"C"\s+__global__\s+void\s+(\w+)')


def _gxx(source: str, *options: str) -> str:
    command = ["g++", f"-I{_INCLUDE}", *options, "-x", "c++", "-"]
    try:
        done = subprocess.run(command, input=source, capture_output=True, encoding="utf-8")
    except FileNotFoundError:
        raise RuntimeError("the stand-in builds CUDA kernels with g++; install it") from None
    if done.returncode:
        raise RuntimeError(f"g++ cannot build this CUDA source:\n{done.stderr}")
    return done.stdout


@cache
def build(code: str, options: tuple[str, ...]) -> ctypes.CDLL:
    """A library with `signature_of_K` and `launch_K` for each kernel K of `code`."""
    if unknown := [option for option in options if option not in _GXX_OPTIONS]:
        raise ValueError(f"the stand-in knows no g++ equivalent of {unknown}")
    flags = [_GXX_OPTIONS[option] for option in options]
    # Macros may make kernels, so their names are only there after preprocessing.
    exports = [f"EXPORT_KERNEL({name})" for name in _KERNEL.findall(_gxx(code, *flags, "-E"))]
    unit = "\n".join(['#include "cuda_builtins.h"', '#include "launcher.h"', code, *exports])
    # A folder for each build, so that test processes share nothing.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = str(Path(folder, "kernels.so"))
        _gxx(unit, *flags, *_TRAP_MISALIGNED, "-O1", "-shared", "-fPIC", "-o", library)
        return ctypes.CDLL(library)

"""A drawn number may be a size, as in `linspace`, and ask for all the memory that there is."""

import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_ALLOWANCE = 2**29
_USAGE = Path("/proc/self/statm")


@contextmanager
def little_memory() -> Iterator[None]:
    """Within it, on Linux, a large allocation is a MemoryError."""
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if _USAGE.exists() and soft == resource.RLIM_INFINITY:
        used = int(_USAGE.read_text("ascii").split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + _ALLOWANCE, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))

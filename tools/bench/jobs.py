"""What runs in a contestant's own interpreter."""

import gc
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from tools.bench.inference import Work

_work: Work


def prepare(make_work: Callable[[], Work]) -> None:
    global _work
    _work = make_work()


def lap(seconds: float) -> tuple[float, float]:
    """Repeats the work for that long. Returns its median time, and the process's peak megabytes."""
    gc.collect()  # so that no round pays for the one before
    times, end = list[float](), time.perf_counter() + seconds
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        _work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), _peak_megabytes()


def _peak_megabytes() -> float:
    """Not `ru_maxrss`, which starts at the parent's."""
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024

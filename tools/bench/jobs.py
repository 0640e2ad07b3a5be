"""What runs in a contestant's own interpreter."""

import gc
import statistics
import time
from collections.abc import Callable

from tools.bench.inference import Work

_work: Work


def prepare(make_work: Callable[[], Work]) -> None:
    global _work
    _work = make_work()


def lap(seconds: float) -> float:
    """Repeats the work for that long, and returns its median time."""
    gc.collect()  # so that no round pays for the one before
    times, end = list[float](), time.perf_counter() + seconds
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        _work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)

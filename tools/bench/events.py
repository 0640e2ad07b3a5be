"""Timing work on a GPU with CUDA events. CuPy and PyTorch share the default stream."""

import statistics
from collections.abc import Callable, Mapping, Sequence

from minigraph.tracing import Backend
from tools.bench.inference import Work

Seconds = Mapping[str, float | None]

_ROUNDS = 11
_CALLS = 10
# The host would wait too if CUDA's queue filled up.
_FILLERS = (32, 128, 512)


def _lap(xp: Backend, work: Work) -> tuple[float, bool]:
    """Seconds for a call, and whether all were queued before the device reached the first."""
    start, end = xp.cuda.Event(), xp.cuda.Event()
    start.record()
    for _ in range(_CALLS):
        work()
    end.record()
    was_queued = not start.done
    end.synchronize()
    return xp.cuda.get_elapsed_time(start, end) / 1000 / _CALLS, was_queued


def seconds_with_the_host(xp: Backend, work: Work) -> float:
    """What a caller waits for one call among many: the host's time or the device's, if longer."""
    return _lap(xp, work)[0]


def device_seconds(xp: Backend, work: Work, filler: Work) -> float | None:
    """The device's time alone: `filler` keeps it busy until the host has queued every call.

    None if the host never gets that far ahead, as when `work` waits for the device.
    """
    for count in _FILLERS:
        for _ in range(count):
            filler()
        seconds, was_queued = _lap(xp, work)
        if was_queued:
            return seconds
    return None


def medians(works: Mapping[str, Work], time: Callable[[Work], float | None]) -> Seconds:
    """In turns, after one call of each that compiles and allocates."""
    for work in works.values():
        work()
    rounds = [[time(work) for work in works.values()] for _ in range(_ROUNDS)]
    return {
        name: _median(laps) for name, laps in zip(works, zip(*rounds, strict=True), strict=True)
    }


def _median(laps: Sequence[float | None]) -> float | None:
    timed = [lap for lap in laps if lap is not None]
    return statistics.median(timed) if len(timed) == len(laps) else None

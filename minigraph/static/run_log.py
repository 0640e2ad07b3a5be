"""Holding what a test fetches under PIR to the bits that it fetches under the legacy IR."""

from typing import Any, NamedTuple

import numpy as np

from minigraph.kernels.devices import as_host_array
from minigraph.static.executor import Run
from minigraph.verify.compare import bit_difference
from minigraph.verify.failure import failure


class RunLog(list[Run]):
    def record(self, run: Run) -> None:
        """Copies the arrays, which the test is free to change afterwards."""
        feed = {name: _snapshot(value) for name, value in run.feed.items()}
        self.append(run._replace(feed=feed, fetched=list(map(_snapshot, run.fetched))))


def _snapshot(value: Any) -> Any:
    return np.array(as_host_array(value))


class Compared(NamedTuple):
    arrays: int
    is_whole: bool


def compare_runs(baseline: RunLog, runs: RunLog, rerun_command: str | None) -> Compared:
    """Pairs the runs that fetch something, until the two IRs are asked different questions."""
    olds, news = ([run for run in log if run.fetched] for log in (baseline, runs))
    arrays = 0
    for number, (old, new) in enumerate(zip(olds, news, strict=False), start=1):
        if not _ask_the_same(old, new):
            return Compared(arrays, False)
        for position, (expected, actual) in enumerate(zip(old.fetched, new.fetched, strict=True)):
            if difference := bit_difference(actual, expected):
                headline = (
                    f"route pir, place {new.place.label}: fetch_list[{position}] of run {number} "
                    f"is not identical to the legacy route's: {difference}\n"
                    'If the test means that, say why: @test_with_pir_api(differs="...")'
                )
                raise failure(headline, [old.program, new.program], rerun_command)
            arrays += 1
    return Compared(arrays, len(olds) == len(news))


def _ask_the_same(old: Run, new: Run) -> bool:
    return (
        old.place == new.place
        and len(old.fetched) == len(new.fetched)
        and old.feed.keys() == new.feed.keys()
        and not any(bit_difference(np.array(new.feed[n]), np.array(old.feed[n])) for n in old.feed)
    )

"""Holding what a test fetches under PIR to the bits that it fetches under the legacy IR."""

from collections.abc import Mapping
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from minigraph.kernels.devices import as_host_array
from minigraph.kernels.tracing import Array
from minigraph.runtime.scope import Scope
from minigraph.static.executor import Run
from minigraph.verify.compare import bit_difference
from minigraph.verify.failure import failure

NOT_COMPARED = "not compared: "
"""How the reason for a skip begins, if a test passed in each IR, and that is all that is known."""


class RunLog(list[Run]):
    def record(self, run: Run) -> None:
        """Copies the arrays, which the test is free to change afterwards."""
        feed = {name: _snapshot(value) for name, value in run.feed.items()}
        self.append(run._replace(feed=feed, fetched=list(map(_snapshot, run.fetched))))


def _snapshot(value: object) -> Array:
    """Python's numbers stay so, since they take the dtype of the input that they are fed to."""
    return np.array(as_host_array(value)) if hasattr(value, "dtype") else deepcopy(value)


class Compared(NamedTuple):
    arrays: int
    obstacle: str | None = None
    """Why the rest could not be compared."""


def compare_runs(baseline: RunLog, runs: RunLog, rerun_command: str | None) -> Compared:
    """Pairs the runs that feed or fetch. The legacy program gets PIR's feed, if that differs."""
    news = [run for run in runs if run.feed or run.fetched]
    replay, arrays, number = _Replay(), 0, 0
    for old in baseline:
        if not (old.feed or old.fetched):
            replay.fetched(old, {})
            continue
        if (number := number + 1) > len(news):
            continue
        if mismatch := _mismatch(old, new := news[number - 1]):
            return Compared(arrays, f"run {number} {mismatch}")
        try:
            references = replay.fetched(old, new.feed)
        except ValueError as error:
            return Compared(arrays, f"legacy run {number} refuses PIR's feed: {error}")
        for position, (expected, actual) in enumerate(zip(references, new.fetched, strict=True)):
            if difference := bit_difference(actual, expected):
                headline = (
                    f"route pir, place {new.place.label}: fetch_list[{position}] of run {number} "
                    f"is not identical to the legacy route's: {difference}\n"
                    "If the test draws its weights or constants, seed that. If it means the IRs to "
                    'differ, say why: @test_with_pir_api(differs="...")'
                )
                raise failure(headline, [old.program, new.program], rerun_command)
            arrays += 1
    if any(arrays < sum(len(run.fetched) for run in log) for log in (baseline, runs)):
        return Compared(arrays, f"it makes {number} legacy run(s), and {len(news)} under PIR")
    return Compared(arrays)


def _mismatch(old: Run, new: Run) -> str | None:
    for verb, in_legacy, in_pir in (
        ("is on the", old.place.label, new.place.label),
        ("feeds", sorted(old.feed), sorted(new.feed)),
        ("fetches", f"{len(old.fetched)} value(s)", f"{len(new.fetched)} value(s)"),
    ):
        if in_legacy != in_pir:
            return f"{verb} {in_legacy} under the legacy IR, and {in_pir} under PIR"
    return None


class _Replay:
    """What a series of runs would have fetched, with other feeds."""

    def __init__(self) -> None:
        self._instead: dict[int, Array] = {}
        """For each array that a run left in its scope, by identity, the one that it would have."""

    def fetched(self, run: Run, feed: Mapping[str, object]) -> list[Array]:
        has_other_state = any(id(array) in self._instead for array in run.before.values())
        pairs = ((np.asarray(feed[name]), np.asarray(run.feed[name])) for name in feed)
        if not has_other_state and not any(bit_difference(*pair) for pair in pairs):
            return run.fetched
        state = {name: self._instead.get(id(array), array) for name, array in run.before.items()}
        fetched = run.again(feed, scope := Scope.holding(state, run.run_count))
        self._instead |= {id(array): scope.arrays[name] for name, array in run.after.items()}
        return list(map(_snapshot, fetched))

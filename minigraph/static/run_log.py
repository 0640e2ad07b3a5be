"""Comparing what a test fetches under PIR with what it fetches under the legacy IR, by bits."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from minigraph.kernels.devices import as_host_array, to_host
from minigraph.runtime.scope import Scope
from minigraph.static.executor import Run, observers
from minigraph.tracing import Array
from minigraph.verify.compare import bit_difference
from minigraph.verify.failure import failure

NOT_COMPARED = "not compared: "
"""The prefix of the reason for skipping a test that passed in each IR, but was not compared."""


class RunLog(list[Run]):
    def __init__(self) -> None:
        self.threads: set[threading.Thread] = set()

    @contextmanager
    def recording(self) -> Iterator[None]:
        observers.append(record := self._record)
        try:
            yield
        finally:
            observers[:] = [observer for observer in observers if observer is not record]

    def _record(self, run: Run) -> None:
        """Copies the arrays, which the test is free to change afterwards."""
        feed = {name: _snapshot(value) for name, value in run.feed.items()}
        self.append(run._replace(feed=feed, fetched=list(map(_snapshot, run.fetched))))
        self.threads.add(threading.current_thread())


def _snapshot(value: object) -> Array:
    """Python numbers stay as they are, since they take the dtype of the input."""
    return np.array(as_host_array(value)) if hasattr(value, "dtype") else deepcopy(value)


class Compared(NamedTuple):
    arrays: int
    obstacle: str | None = None
    """Why the rest could not be compared."""


def compare_runs(baseline: RunLog, runs: RunLog, rerun_command: str | None) -> Compared:
    """Pairs the runs that feed or fetch. The legacy program gets PIR's feed, if that differs."""

    def require_identical(what: str, old: Run, new: Run, expected: Array, actual: Array) -> None:
        if difference := bit_difference(to_host(actual), to_host(expected)):
            headline = (
                f"route pir, place {new.place.label}: {what} is not identical to the legacy "
                f"route's: {difference}\nIf the test draws its weights or constants, seed that. "
                'If it means the IRs to differ, say why: @test_with_pir_api(differs="...")'
            )
            raise failure(headline, [old.program, new.program], rerun_command)

    if any(len(log.threads - {threading.current_thread()}) > 1 for log in (baseline, runs)):
        return Compared(0, "it runs programs in several threads, whose order varies")
    news = [run for run in runs if run.feed or run.fetched]
    replay, arrays, number = _Replay(), 0, 0
    for old in baseline:
        if not (old.feed or old.fetched):
            replay.fetched(old, {})
        elif (number := number + 1) <= len(news):
            if mismatch := _mismatch(old, new := news[number - 1]):
                return Compared(arrays, f"run {number} {mismatch}")
            try:
                references = replay.fetched(old, new.feed)
            except ValueError as error:
                return Compared(arrays, f"legacy run {number} refuses PIR's feed: {error}")
            for position, pair in enumerate(zip(references, new.fetched, strict=True)):
                require_identical(f"fetch_list[{position}] of run {number}", old, new, *pair)
            arrays += len(references)
    if number != len(news):
        return Compared(arrays, f"it makes {number} legacy run(s), and {len(news)} under PIR")

    ours, theirs = ({name: run for run in log for name in run.after} for log in (baseline, runs))
    for name in sorted(ours.keys() & theirs.keys()):
        old, new = ours[name], theirs[name]
        left = replay.in_place_of(old.after[name])
        require_identical(f"the scope's {name!r}", old, new, left, new.after[name])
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
        """From the id of each array that a run stored, to what its replay stored."""

    def in_place_of(self, array: Array) -> Array:
        return self._instead.get(id(array), array)

    def fetched(self, run: Run, feed: Mapping[str, object]) -> list[Array]:
        has_other_state = any(id(array) in self._instead for array in run.before.values())
        pairs = ((np.asarray(feed[name]), np.asarray(run.feed[name])) for name in feed)
        if not has_other_state and not any(bit_difference(*pair) for pair in pairs):
            return run.fetched
        state = {name: self.in_place_of(array) for name, array in run.before.items()}
        fetched = run.again(feed, scope := Scope.holding(state, run.run_count))
        self._instead |= {id(array): scope.arrays[name] for name, array in run.after.items()}
        return list(map(_snapshot, fetched))

"""Timing contestants in turn, so that noise meets them alike."""

import statistics
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from minigraph.peers import Peer
from tools.bench import jobs
from tools.bench.inference import Work
from tools.interpreters import peer_in

_FOR_THREADS_TO_SLEEP = 0.1
_TIMEOUT = 1800


class Entry(NamedTuple):
    make_work: Callable[[], Work]
    """A job that returns what to time."""
    release: str | None = None
    """Of the Paddle whose interpreter runs it, if not ours."""


def race(entries: Mapping[str, Entry], rounds: int = 7, seconds: float = 0.1) -> dict[str, float]:
    """The median over the rounds, in each of which a contestant repeats its work for `seconds`."""
    laps: dict[str, list[float]] = {name: [] for name in entries}
    with ExitStack() as stack:
        peers = {name: stack.enter_context(_contestant(entry)) for name, entry in entries.items()}
        for _ in range(rounds):
            for name, peer in peers.items():
                time.sleep(_FOR_THREADS_TO_SLEEP)
                laps[name].append(peer.call(jobs.lap, seconds))
    return {name: statistics.median(each) for name, each in laps.items()}


def _contestant(entry: Entry) -> Peer:
    env = {"OPENBLAS_NUM_THREADS": "1"}  # as Paddle's Executor has
    return peer_in(entry.release, partial(jobs.prepare, entry.make_work), _TIMEOUT, env=env)

"""Timing contestants in turn, so that noise meets them alike."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[2]
_FOR_THREADS_TO_SLEEP = 0.1


class Entry(NamedTuple):
    work: str
    """"module:function", which is given `arguments` and returns what to time."""
    arguments: list[Any]
    peer: str | None = None
    """The release of Paddle whose interpreter runs it, if not ours."""


class Lap(NamedTuple):
    seconds: float
    megabytes: float
    """The most that its process has held."""


def race(entries: Mapping[str, Entry], rounds: int = 7, seconds: float = 0.1) -> dict[str, Lap]:
    """The median over the rounds, in each of which a contestant repeats its work for `seconds`."""
    with ExitStack() as stack:
        workers = {name: stack.enter_context(_start(entry)) for name, entry in entries.items()}
        for name, worker in workers.items():
            _answer(name, worker)
        laps: dict[str, list[Lap]] = {name: [] for name in entries}
        for _ in range(rounds):
            for name, worker in workers.items():
                time.sleep(_FOR_THREADS_TO_SLEEP)
                print(seconds, file=worker.stdin, flush=True)
                laps[name].append(Lap(*_answer(name, worker)))
    return {
        name: Lap(statistics.median(lap.seconds for lap in each), each[-1].megabytes)
        for name, each in laps.items()
    }


def python_of(peer: str | None) -> str:
    return str(ROOT / ".peers" / peer / "bin/python") if peer else sys.executable


def _start(entry: Entry) -> "subprocess.Popen[str]":
    command = [python_of(entry.peer), "-m", "tools.bench.worker", entry.work]
    return subprocess.Popen(
        [*command, json.dumps(entry.arguments, default=str)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL if entry.peer else None,
        text=True,
        cwd=ROOT,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # as Paddle's Executor has
    )


def _answer(name: str, worker: "subprocess.Popen[str]") -> Any:
    assert worker.stdout
    if not (line := worker.stdout.readline()):
        raise RuntimeError(f"{name} has stopped; run it alone to see why: {worker.args!r}")
    return json.loads(line)

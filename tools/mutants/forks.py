"""Each job in a process of its own, so that one that hangs or crashes costs only its verdict."""

import gc
import multiprocessing
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

from minigraph.core import progress
from tools.mutants.verdict import Verdict

_FORK = multiprocessing.get_context("fork")  # a child inherits the tests and the survey


class Job(NamedTuple):
    run: Callable[[], Verdict]
    time_limit: float


class _Child:
    def __init__(self, job: Job) -> None:
        self.time_limit = job.time_limit
        self.deadline = time.monotonic() + job.time_limit
        self.reader, writer = _FORK.Pipe(duplex=False)
        self.process = _FORK.Process(target=_answer, args=(job, writer), daemon=True)
        self.process.start()
        writer.close()

    def verdict(self) -> Verdict:
        try:
            if not self.reader.poll():
                return Verdict(fault=f"its tests hung for {self.time_limit:.0f} s")
            verdict: Verdict = self.reader.recv()
            return verdict
        except EOFError:
            return Verdict(fault="its process crashed")
        finally:
            self.process.kill()
            self.process.join()
            self.reader.close()


def run_all(jobs: Sequence[Job], workers: int) -> list[Verdict]:
    with progress.shown() as step:
        return _run_all(jobs, workers, step)


def _run_all(jobs: Sequence[Job], workers: int, step: Callable[[str], None]) -> list[Verdict]:
    verdicts: dict[int, Verdict] = {}
    running: dict[int, _Child] = {}
    gc.freeze()  # or each child's collector would copy the whole heap
    try:
        while len(verdicts) < len(jobs):
            while len(running) < workers and (number := len(verdicts) + len(running)) < len(jobs):
                running[number] = _Child(jobs[number])
            step(f"mutant {len(verdicts) + 1:,} of {len(jobs):,}")
            patience = min(child.deadline for child in running.values()) - time.monotonic()
            ready = wait([child.reader for child in running.values()], max(patience, 0))
            for number, child in list(running.items()):
                if child.reader in ready or child.deadline <= time.monotonic():
                    verdicts[number] = running.pop(number).verdict()
    finally:
        gc.unfreeze()
    return [verdicts[number] for number in range(len(jobs))]


def _answer(job: Job, writer: "Connection[Any, Any]") -> None:
    writer.send(job.run())

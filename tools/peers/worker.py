"""Runs cases on one framework, in that framework's own interpreter.

Usage: python -m tools.peers.worker MODULE RESULTS_FILE PATTERN
"""

import gc
import importlib
import os
import pickle
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tools.peers.case import Case
from tools.peers.cases import select
from tools.peers.outcome import CRASH, TIMEOUT, Outcome

SECONDS_FOR_A_CASE = 10
# A fork costs more than a case does, but memory that a case damages should not outlive it by long.
CASES_IN_A_FORK = 32


def run_apart(
    cases: Sequence[Case], paddle: Any, seconds: float = SECONDS_FOR_A_CASE
) -> list[Outcome]:
    """In forks, so that a segfault or a hang costs no other case."""
    outcomes: list[Outcome] = []
    while batch := cases[len(outcomes) :][:CASES_IN_A_FORK]:
        finished, status = _fork(batch, paddle, seconds)
        # An earlier case may have done the damage, so only the first of a fork takes the blame.
        outcomes += finished or [Outcome(failure=TIMEOUT if status == -signal.SIGALRM else CRASH)]
    return outcomes


def _fork(cases: Sequence[Case], paddle: Any, seconds: float) -> tuple[list[Outcome], int]:
    """The outcomes that a child reported before it ended, and its exit code."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            with open(writer, "wb") as pipe:
                for case in cases:
                    signal.setitimer(signal.ITIMER_REAL, seconds)
                    pickle.dump(case.run(paddle), pipe)
                    pipe.flush()
        finally:
            os._exit(0)
    os.close(writer)
    finished = []
    with open(reader, "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            finished.append(pickle.load(pipe))
    return finished, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def main(module: str, results_file: str, pattern: str) -> None:
    paddle = importlib.import_module(module)
    paddle.enable_static()
    if module == "minigraph":
        importlib.import_module("ml_dtypes")  # slow, and each fork would do it anew
    gc.freeze()  # or a collection in a fork copies every page
    cases = select(pattern)
    outcomes = dict(zip((case.name for case in cases), run_apart(cases, paddle), strict=True))
    is_pir = isinstance(paddle.static.Program(), paddle.pir.Program)
    Path(results_file).write_bytes(pickle.dumps((paddle.__version__, is_pir, outcomes)))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What a whole process costs."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# A process's peak starts at its parent's, so a small one stands between.
_MEASURING = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[2:]).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss, file=open(sys.argv[1], "w"))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def cost(*command: str | Path, status: int = 0, cwd: Path | None = None) -> Cost:
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # idle threads spin, which counts as CPU time
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        measuring = [sys.executable, "-c", _MEASURING, report.name, *map(str, command)]
        done = subprocess.run(measuring, cwd=cwd, env=env, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        ended, cpu_seconds, kilobytes = map(float, report.read().split())
    if ended != status:
        raise RuntimeError(f"{command} ended with {ended:g}:\n{done.stdout}{done.stderr}")
    return Cost(seconds, cpu_seconds, kilobytes * 1024 / 1e6, done.stdout + done.stderr)


def minigraph(*words: str | Path, python: Path | None = None, status: int = 0) -> Cost:
    script = Path(python or sys.executable).with_name("minigraph")
    return cost(script, *words, status=status)

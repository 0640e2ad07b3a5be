"""Asking a peer for the outputs of saved models."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minigraph.verify import compare

ROOT = Path(__file__).parents[2]
TARGETS = {"3.0": "3.0.0", "3.1": "3.1.1", "3.2": "3.2.2", "3.3": "3.3.1"}
"""The release that stands for each --target."""
LEGACY_PEER = "2.6.2"
LIMIT = 1e-4

Outputs = list[NDArray[Any]]


class Job(NamedTuple):
    graph: Path
    feed: Path


def run_in(
    peer: str, how: str, jobs: Sequence[Job], seconds_each: int = 120
) -> list[Outputs | str]:
    """For each job its outputs, or what went wrong."""
    with tempfile.TemporaryDirectory() as scratch:
        outs = [Path(scratch, f"{number}.npz") for number in range(len(jobs))]
        paths = [path for job, out in zip(jobs, outs, strict=True) for path in (*job, out)]
        command = [
            ROOT / ".peers" / peer / "bin/python",
            "-m",
            "tools.models.worker",
            how,
            seconds_each,
            *paths,
        ]
        subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, check=True)
        return list(map(_outcome, outs))


def _outcome(out: Path) -> Outputs | str:
    if out.exists():
        with np.load(out) as arrays:
            return list(arrays.values())
    error = out.with_suffix(".error")
    return " ".join(error.read_text().split())[-400:] if error.exists() else "it crashed or hung"


def relative_error(actual: Outputs, expected: Outputs) -> float:
    """The largest over the outputs, each relative to its own largest value."""
    if len(actual) != len(expected):
        return float("inf")
    return max(map(compare.relative_error, actual, expected))

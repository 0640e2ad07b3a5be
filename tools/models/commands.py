"""Running the `minigraph` command, and the parts of its JSON reports that the checks read."""

import subprocess
import sys
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

T = TypeVar("T")


class Failed(Exception):
    pass


class Input(Struct):
    name: str


class InspectReport(Struct):
    path: str
    format: str
    inputs: list[Input]
    ops: dict[str, int]


class ConvertReport(Struct):
    warnings: list[str]


class ComparedOp(Struct):
    phase: str


class ComparedOutput(Struct):
    name: str | None
    weakness: str | None


class Difference(Struct):
    other_location: str


class DiffReport(Struct):
    ops: list[ComparedOp]
    outputs: list[ComparedOutput]
    first_difference: Difference | None


class BeforeAndAfter(Struct, Generic[T]):
    before: T
    after: T


class OptimizeReport(Struct):
    written: list[str]
    ops: BeforeAndAfter[dict[str, int]]
    seconds: BeforeAndAfter[float]


class Partition(Struct):
    left_behind: list[dict[str, object]]


class OffloadReport(Struct):
    engine: Partition


def minigraph(*arguments: str | Path, status: int = 0) -> str:
    """Its report. Any other exit status raises `Failed`."""
    command = [sys.executable, "-m", "minigraph", *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != status:
        raise Failed(
            f"{arguments[0]} exited with {done.returncode}: {done.stderr or done.stdout[:600]}"
        )
    return done.stdout


def report(form: type[T], *arguments: str | Path, status: int = 0) -> T:
    return msgspec.json.decode(minigraph(*arguments, status=status), type=form)

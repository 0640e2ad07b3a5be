"""What the scans of passes and of engines share."""

import enum
import unittest
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray
from minigraph.migration.records import Scan
from minigraph.testing.idle_attributes import IdleAttributeWarning, idle_attributes
from minigraph.testing.program_config import OpConfig, ProgramConfig
from minigraph.testing.rigour import unexplained_tolerances
from minigraph.testing.trial import Trial, current_trial
from minigraph.verify.compare import largest_error, largest_size, tolerance_difference
from minigraph.verify.tolerances import EXACT, SCAN_RTOL, Tolerance, rewrite_limit

NUMPY_SEED = 1024
_MOST_VARIED = 200

_REPRODUCER = """The smallest program that fails, as a test:

from math import inf, nan

import numpy as np

from minigraph.testing import *


class TestSmallest({base}):
    def test(self):
{program}
        self.check_program(program, {arguments})
"""

Limits = float | tuple[float, float]
"""(atol, rtol), or atol alone."""


class IgnoreReasons(enum.Enum):
    TRT_NOT_IMPLEMENTED = enum.auto()
    TRT_NOT_SUPPORT = enum.auto()
    PASS_ACCURACY_ERROR = enum.auto()


class _Ignored(NamedTuple):
    teller: Callable[[ProgramConfig, Any], bool]
    note: str


class AutoScanTest(unittest.TestCase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._ignored: list[_Ignored] = []

    def is_program_valid(self, program_config: ProgramConfig) -> bool:
        return True

    def add_ignore_check_case(
        self, teller: Callable[[ProgramConfig, Any], bool], reason: IgnoreReasons, note: str
    ) -> None:
        """A program for which `teller` is true proves nothing, and may fail."""
        if not isinstance(reason, IgnoreReasons) or not note.strip():
            raise ValueError("an ignored case needs one of IgnoreReasons, and a note that says why")
        self._ignored.append(_Ignored(teller, f"{reason.name}: {note}"))

    def sample_program_config(self, draw: Any) -> ProgramConfig:
        raise NotImplementedError("draw a ProgramConfig here, with Hypothesis's strategies")

    @staticmethod
    def generate_op_config(ops_config: Sequence[Mapping[str, Any]]) -> list[OpConfig]:
        keys = ("op_type", "op_inputs", "op_outputs", "op_attrs")
        return [OpConfig(*(op[key] for key in keys)) for op in ops_config]

    @property
    def _trial(self) -> Trial:
        return current_trial.get() or Trial()

    def _why_ignored(self, program_config: ProgramConfig, config: object) -> str | None:
        return next(
            (each.note for each in self._ignored if each.teller(program_config, config)), None
        )

    def _compare(
        self,
        actual: Mapping[str, HostArray],
        expected: Mapping[str, HostArray],
        limits: Limits,
        reason: str,
        precision: dtypes.DType | None = None,
    ) -> float | None:
        """The largest error, or None if zeros would have passed too. Raises beyond the limits."""
        atol, rtol = limits if isinstance(limits, tuple | list) else (limits, SCAN_RTOL)
        self._trial.scan_checks += 1
        is_telling = False
        for name, wanted in expected.items():
            got, dtype = actual[name], dtypes.as_dtype(wanted.dtype)
            usual = max(rewrite_limit(dtype), rewrite_limit(precision or dtype))
            if dtype.is_inexact and not max(atol, rtol) <= usual:
                loosened = [f"the tolerance {limits} is looser than {usual:g}"]
                self._trial.broken_rules += unexplained_tolerances(loosened, reason)
            assert got.dtype == wanted.dtype, f"{name} is {got.dtype}, but was {wanted.dtype}"
            tolerance = Tolerance(rtol, atol) if dtype.is_inexact else EXACT
            difference = tolerance_difference(got, wanted, tolerance, equal_nan=True)
            assert not difference, f"{name} has changed: {difference}"
            is_telling |= largest_size(wanted) > tolerance.atol
        errors = (largest_error(actual[name], wanted) for name, wanted in expected.items())
        return max(errors) if is_telling else None

    def _draw(self, count: int, check: Callable[[ProgramConfig], None], reproduce: Any) -> None:
        from hypothesis import HealthCheck, Phase, given, settings, strategies  # slow to import

        @strategies.composite
        def programs(draw: Any) -> ProgramConfig:
            np.random.seed(NUMPY_SEED)
            return self.sample_program_config(draw)

        @settings(
            max_examples=count * self._trial.scan_scale,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(strategies.data())
        def scan(data: Any) -> None:
            check(data.draw(programs().map(_Quiet)).config)

        (reproduce(scan) if reproduce else scan)()

    def _report_idle(
        self, scans: Iterable[Scan], drawn: Sequence[ProgramConfig], taken: Sequence[ProgramConfig]
    ) -> None:
        idle = idle_attributes(drawn[:_MOST_VARIED], taken[:_MOST_VARIED])
        for scan in scans:
            scan.idle_attributes = idle
        if idle:
            warnings.warn(
                f"no value of {', '.join(idle)} changed any result: stop varying it, or draw data "
                "for which it matters",
                IdleAttributeWarning,
                stacklevel=4,
            )


@dataclass(repr=False)
class _Quiet:
    """Keeps Hypothesis from printing the program a second time."""

    config: ProgramConfig

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("the program above")


@contextmanager
def reproducing(base: str, program: ProgramConfig, *arguments: object) -> Iterator[None]:
    """Adds to a failure the source of a test that calls `check_program` with these."""
    try:
        yield
    except Exception as failure:
        source = indent(f"program = {program!r}", " " * 8)
        listed = ", ".join(map(repr, arguments))
        failure.add_note(_REPRODUCER.format(base=base, program=source, arguments=listed))
        raise

"""What the scans of passes and of engines share."""

import enum
import unittest
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.core.places import Place
from minigraph.evidence.records import Scan
from minigraph.testing.idle_attributes import IdleAttributeWarning, idle_attributes
from minigraph.testing.program_config import OpConfig, ProgramConfig
from minigraph.testing.rigour import unexplained_tolerances
from minigraph.testing.trial import Trial, current_trial
from minigraph.verify.compare import HostArray, largest_error, tolerance_difference
from minigraph.verify.tolerances import Tolerance, rewrite_limit

NUMPY_SEED = 1024

Limits = float | tuple[float, float]
"""(atol, rtol), or atol alone."""


class IgnoreReasons(enum.Enum):
    TRT_NOT_IMPLEMENTED = enum.auto()
    TRT_NOT_SUPPORT = enum.auto()
    PASS_ACCURACY_ERROR = enum.auto()


@dataclass
class InferenceConfig:
    """A scan runs on the place of its test item. One that is `use_gpu` leaves out the CPU's."""

    use_gpu: bool = False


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

    def create_inference_config(
        self, passes: None = None, use_gpu: bool = False, use_mkldnn: bool = False
    ) -> InferenceConfig:
        require_default("passes", passes, None)
        require_default("use_mkldnn", use_mkldnn, False)
        return InferenceConfig(use_gpu)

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

    def _errors(
        self,
        actual: Mapping[str, HostArray],
        expected: Mapping[str, HostArray],
        limits: Limits,
        reason: str,
        precision: dtypes.DType | None = None,
    ) -> Iterator[float]:
        """The largest of each output. Raises if one is beyond the limits."""
        atol, rtol = limits if isinstance(limits, tuple | list) else (limits, 1e-8)
        self._trial.scan_checks += 1
        for name, wanted in expected.items():
            got, dtype = actual[name], dtypes.as_dtype(wanted.dtype)
            usual = rewrite_limit(precision or dtype)
            if dtype.is_inexact and not max(atol, rtol) <= usual:
                loosened = [f"the tolerance {limits} is looser than {usual:g}"]
                self._trial.broken_rules += unexplained_tolerances(loosened, reason)
            assert got.dtype == wanted.dtype, f"{name} is {got.dtype}, but was {wanted.dtype}"
            tolerance = Tolerance(rtol, atol) if dtype.is_inexact else Tolerance(0, 0)
            difference = tolerance_difference(got, wanted, tolerance, equal_nan=True)
            assert not difference, f"{name} has changed: {difference}"
            yield largest_error(got, wanted)

    def _report_idle(self, scans: Sequence[Scan], configs: Sequence[ProgramConfig]) -> None:
        idle = idle_attributes(configs)
        for scan in scans:
            scan.idle_attributes = idle
        if idle:
            warnings.warn(
                f"no value of {', '.join(idle)} changed any result: stop varying it, or draw data "
                "for which it matters",
                IdleAttributeWarning,
                stacklevel=4,
            )


def runs_on(place: Place, config: InferenceConfig) -> bool:
    return place.label != "cpu" or not config.use_gpu

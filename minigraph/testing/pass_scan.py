"""`PassAutoScanTest`, in the form that Paddle's tests have."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any

import numpy as np

from minigraph.core.errors import require_default
from minigraph.core.places import Place
from minigraph.evidence.records import Scan
from minigraph.kernels.devices import device_for
from minigraph.models import running
from minigraph.models.optimization import Optimization
from minigraph.passes import PassVersionChecker, registry
from minigraph.testing.auto_scan import NUMPY_SEED, AutoScanTest, InferenceConfig, Limits, runs_on
from minigraph.testing.program_config import ProgramConfig
from minigraph.testing.trial import NOT_APPLICABLE

_REPRODUCER = """The smallest program that fails, as a test:

from math import inf, nan

import numpy as np

from minigraph.testing import OpConfig, PassAutoScanTest, ProgramConfig, TensorConfig


class TestSmallest(PassAutoScanTest):
    def test(self):
{program}
        self.check_program(program, {passes!r}, {op_list!r}, {limits!r})
"""


@dataclass
class _Tally:
    scans: list[Scan]
    checked: list[ProgramConfig] = field(default_factory=list)
    fused: int = 0
    for_other_places: int = 0


class PassAutoScanTest(AutoScanTest):
    """Define `sample_program_config` and `sample_predictor_configs`, and call `run_and_statis`."""

    def sample_program_config(self, draw: Any) -> ProgramConfig:
        raise NotImplementedError("draw a ProgramConfig here, with Hypothesis's strategies")

    def sample_predictor_configs(
        self, program_config: ProgramConfig
    ) -> Iterable[tuple[InferenceConfig, list[str], Limits]]:
        raise NotImplementedError("yield a config, the op types after the passes, and (atol, rtol)")

    def add_ignore_pass_case(self) -> None:
        """The place to call `add_ignore_check_case`."""

    def run_and_statis(
        self,
        quant: bool = False,
        max_examples: int = 100,
        reproduce: Any = None,
        min_success_num: int = 25,
        max_duration: float | None = None,
        passes: Sequence[str] = (),
        *,
        reason: str = "",
    ) -> None:
        """`max_duration` is accepted and does nothing: the budget is a count of programs."""
        require_default("quant", quant, False)
        _require_compatible(passes)
        self.add_ignore_pass_case()
        trial = self._trial
        for place in trial.places:
            tally = _Tally(
                [Scan("pass", registry.named(name).name, place.label) for name in passes]
            )
            trial.scans += tally.scans
            self._draw(max_examples * trial.scan_scale, reproduce, place, tally, reason)
            if tally.for_other_places and not tally.checked:
                self.skipTest(f"{NOT_APPLICABLE}every config is for the GPU")
            _require_enough(tally, min_success_num)
            self._report_idle(tally.scans, tally.checked[:max_examples])

    def check_program(
        self,
        program_config: ProgramConfig,
        passes: Sequence[str],
        op_list: list[str],
        limits: Limits,
        *,
        reason: str = "",
    ) -> None:
        """One program, as a scan checks each."""
        _require_compatible(passes)
        for place in self._trial.places:
            self._check(program_config, passes, op_list, limits, place, reason)

    def _draw(self, count: int, reproduce: Any, place: Place, tally: _Tally, reason: str) -> None:
        from hypothesis import HealthCheck, Phase, given, settings, strategies  # slow to import

        @strategies.composite
        def programs(draw: Any) -> ProgramConfig:
            np.random.seed(NUMPY_SEED)
            return self.sample_program_config(draw)

        @settings(
            max_examples=count,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(strategies.data())
        def scan(data: Any) -> None:
            self._try(data.draw(programs().map(_Quiet)).config, place, tally, reason)

        (reproduce(scan) if reproduce else scan)()

    def _try(self, program: ProgramConfig, place: Place, tally: _Tally, reason: str) -> None:
        passes = [scan.subject for scan in tally.scans]
        if not self.is_program_valid(program):
            for scan in tally.scans:
                scan.invalid += 1
            return
        for config, op_list, limits in self.sample_predictor_configs(program):
            if not runs_on(place, config):
                tally.for_other_places += 1
            elif why := self._why_ignored(program, config):
                with suppress(AssertionError, TypeError, ValueError, NotImplementedError):
                    self._check(program, passes, op_list, limits, place, reason)
                for scan in tally.scans:
                    scan.ignored[why] = scan.ignored.get(why, 0) + 1
            else:
                try:
                    matched, error = self._check(program, passes, op_list, limits, place, reason)
                except Exception as failure:
                    source = indent(f"program = {program!r}", " " * 8)
                    failure.add_note(
                        _REPRODUCER.format(
                            program=source, passes=passes, op_list=op_list, limits=limits
                        )
                    )
                    raise
                tally.checked.append(program)
                tally.fused += any(matched)
                for scan, has_matched in zip(tally.scans, matched, strict=True):
                    scan.count(has_matched, error)

    def _check(
        self,
        program: ProgramConfig,
        passes: Sequence[str],
        op_list: list[str],
        limits: Limits,
        place: Place,
        reason: str,
    ) -> tuple[list[bool], float]:
        """Which passes matched, and the largest error."""
        source, device = program.as_model(), device_for(place)
        done = Optimization(source, list(map(registry.named, passes)))
        types = [op.type for op in done.model.program.global_block().ops]
        misses = [miss.reason for report in done.reports for miss in report.near_misses]
        assert types == list(op_list), f"the ops are {types}, not {op_list}; near misses: {misses}"
        before, after = (running.run(model, program.feed, device) for model in (source, done.model))
        error = max(self._errors(after, before, limits, reason))
        return [bool(report.matches) for report in done.reports], error


@dataclass(repr=False)
class _Quiet:
    """Keeps Hypothesis from printing the program a second time."""

    config: ProgramConfig

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("the program above")


def _require_compatible(passes: Sequence[str]) -> None:
    assert passes and not isinstance(passes, str), "name the passes to scan: passes=[...]"
    for name in passes:
        why = registry.named(name).objection or "it declares no capability"
        assert PassVersionChecker.IsCompatible(name), f"{name} is not compatible: {why}"


def _require_enough(tally: _Tally, least: int) -> None:
    count, scan = len(tally.checked), tally.scans[0]
    assert count >= least, (
        f"only {count} program(s) were checked, and min_success_num is {least}; "
        f"{scan.invalid} were invalid and {sum(scan.ignored.values())} ignored"
    )
    assert tally.fused, "no program was fused, so the scan shows nothing; draw some that match"
    assert tally.fused < count, "no program was refused; draw some that the pass must leave alone"

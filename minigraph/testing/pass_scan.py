"""`PassAutoScanTest`, in the form that Paddle's tests have."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from minigraph.core.errors import require_default
from minigraph.core.places import Place
from minigraph.kernels.devices import device_for
from minigraph.migration.records import Scan
from minigraph.models import running
from minigraph.models.optimization import Optimization
from minigraph.passes import PassVersionChecker, registry
from minigraph.testing.auto_scan import AutoScanTest, Limits, reproducing
from minigraph.testing.program_config import ProgramConfig
from minigraph.testing.trial import NOT_APPLICABLE


@dataclass
class InferenceConfig:
    """A scan runs on the place of its test item. One for the GPU leaves out the CPU's."""

    is_for_gpu: bool = False

    def use_gpu(self) -> bool:
        return self.is_for_gpu

    def mkldnn_enabled(self) -> bool:
        return False


@dataclass
class _Tally:
    scans: list[Scan]
    checked: list[ProgramConfig] = field(default_factory=list)
    fused: list[ProgramConfig] = field(default_factory=list)
    all_zeros: int = 0
    has_refused: bool = False
    is_for_other_places: bool = False


class PassAutoScanTest(AutoScanTest):
    """Define `sample_program_config` and `sample_predictor_configs`, and call `run_and_statis`."""

    def sample_predictor_configs(
        self, program_config: ProgramConfig
    ) -> Iterable[tuple[InferenceConfig, list[str], Limits]]:
        raise NotImplementedError("yield a config, the op types after the passes, and (atol, rtol)")

    def add_ignore_pass_case(self) -> None:
        """The place to call `add_ignore_check_case`."""

    def create_inference_config(
        self, passes: None = None, use_gpu: bool = False, use_mkldnn: bool = False
    ) -> InferenceConfig:
        require_default("passes", passes, None)
        require_default("use_mkldnn", use_mkldnn, False)
        return InferenceConfig(use_gpu)

    def create_trt_inference_config(self) -> InferenceConfig:
        raise NotImplementedError("no pass needs TensorRT here; use create_inference_config()")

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
        for place in self._trial.places:
            tally = _Tally([Scan("pass", registry.named(n).name, place.label) for n in passes])
            self._trial.scans += tally.scans
            self._draw(max_examples, partial(self._try, place, tally, reason), reproduce)
            if tally.is_for_other_places and not tally.checked:
                self.skipTest(f"{NOT_APPLICABLE}every config is for the GPU")
            _require_enough(tally, min_success_num)
            self._report_idle(tally.scans, tally.checked, tally.fused)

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

    def _try(self, place: Place, tally: _Tally, reason: str, program: ProgramConfig) -> None:
        passes, outcome = [scan.subject for scan in tally.scans], None
        if not self.is_program_valid(program):
            for scan in tally.scans:
                scan.invalid += 1
            return
        for config, op_list, limits in self.sample_predictor_configs(program):
            if config.use_gpu() and place.label == "cpu":
                tally.is_for_other_places = True
            elif why := self._why_ignored(program, config):
                with suppress(AssertionError, TypeError, ValueError, NotImplementedError):
                    self._check(program, passes, op_list, limits, place, reason)
                for scan in tally.scans:
                    scan.ignored[why] = scan.ignored.get(why, 0) + 1
            else:
                with reproducing("PassAutoScanTest", program, passes, op_list, limits):
                    outcome = self._check(program, passes, op_list, limits, place, reason)
        if outcome:
            _count(tally, program, *outcome)

    def _check(
        self,
        program: ProgramConfig,
        passes: Sequence[str],
        op_list: list[str],
        limits: Limits,
        place: Place,
        reason: str,
    ) -> tuple[Optimization, float | None]:
        source, device = program.as_model(), device_for(place)
        done = Optimization(source, list(map(registry.named, passes)))
        types = done.model.op_names
        misses = [miss.reason for report in done.reports for miss in report.near_misses]
        assert types == list(op_list), f"the ops are {types}, not {op_list}; near misses: {misses}"
        before, after = (running.run(model, program.feed, device) for model in (source, done.model))
        return done, self._compare(after, before, limits, reason)


def _count(tally: _Tally, program: ProgramConfig, done: Optimization, error: float | None) -> None:
    if error is None:
        tally.all_zeros += 1
        return
    tally.checked.append(program)
    for scan, report in zip(tally.scans, done.reports, strict=True):
        scan.count(bool(report.matches), error)
    if any(report.matches for report in done.reports):
        tally.fused.append(program)
    elif not tally.has_refused:  # a program without the pass's root was never in question
        names = set(done.source.in_ir("PIR").op_names)
        roots = (registry.named(scan.subject).roots for scan in tally.scans)
        tally.has_refused = any(not each or names.intersection(each) for each in roots)


def _require_compatible(passes: Sequence[str]) -> None:
    assert passes and not isinstance(passes, str), "name the passes to scan: passes=[...]"
    for name in passes:
        why = registry.named(name).objection or "it declares no capability"
        assert PassVersionChecker.IsCompatible(name), f"{name} is not compatible: {why}"


def _require_enough(tally: _Tally, least: int) -> None:
    count, first = len(tally.checked), tally.scans[0]
    assert count >= least, (
        f"only {count} program(s) were checked, and min_success_num is {least}; "
        f"{first.invalid} were invalid, {sum(first.ignored.values())} ignored, and "
        f"{tally.all_zeros} gave only outputs that are empty or within atol of zero"
    )
    for scan in tally.scans:
        assert scan.taken, f"no program was fused by {scan.subject}; draw some that match"
    assert tally.has_refused, "no program was refused; draw some that the pass must leave alone"

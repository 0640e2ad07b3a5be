"""One check of one case: the legacy op must be right, and each PIR route identical to it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import pytest

from minigraph.core import dtypes, shapes
from minigraph.core.errors import lacks_reached
from minigraph.core.places import Place
from minigraph.core.scoping import bound
from minigraph.core.types import HostArray
from minigraph.migration.records import Kind, Result, Route
from minigraph.testing import routes
from minigraph.testing.judges import Judge
from minigraph.testing.op_case import OpCase
from minigraph.testing.python_api import ApiCall, NotApplicable, api_calls, inexpressible
from minigraph.testing.routes import Built, GradientRequest, Variations
from minigraph.testing.trial import Trial
from minigraph.testing.weakness import LOOSE, weakness
from minigraph.verify.compare import bit_difference, largest_error
from minigraph.verify.failure import failure


def new_evidence(trial: Trial, case: OpCase, route: Route, place: Place, kind: Kind) -> Result:
    evidence = Result(case.definition.name, route, place.label, case.dtype.name, kind)
    trial.results.append(evidence)
    return evidence


def _note_error(evidence: Result, error: float) -> None:
    largest = max(float(evidence.largest_error or 0.0), error)
    evidence.largest_error = largest if math.isfinite(largest) else "inf"


@dataclass
class ParityCheck:
    trial: Trial
    case: OpCase
    place: Place
    judge: Judge
    request: GradientRequest | None
    check_pir: bool
    excuse: Callable[[OpCase, ApiCall], str | None] = inexpressible
    """Why a `python_api` that fails or differs says nothing about the op, if that is so."""
    variations: Variations | None = None

    def run(self) -> None:
        legacy, results, evidence = self._baseline()
        for route in self.trial.routes:
            if route != "legacy":
                self._check_route(route, legacy, results, evidence)
        for route in list(self.trial.ahead):
            self._check_ahead(route, legacy, results, evidence)

    def _baseline(self) -> tuple[Built, dict[str, HostArray], Result]:
        with self._recording("legacy") as evidence:
            evidence.is_baseline = "legacy" not in self.trial.routes
            legacy = routes.build_legacy(self.case, self.request)
            self.trial.example = (legacy.program, None)
            baseline = self._results("legacy", legacy, legacy)
            verdicts = []
            for verdict in self.judge(baseline):
                _note_error(evidence, verdict.error)
                if verdict.difference:
                    problem = (
                        f"{verdict.result} differs from {verdict.against}: {verdict.difference}"
                    )
                    raise self._failure("legacy", problem, legacy)
                evidence.tolerance = "test" if evidence.tolerance == "test" else verdict.tolerance
                verdicts.append(verdict)
            weak = weakness(self.case, legacy, baseline, self.request is not None)
            is_loose = bool(verdicts) and all(verdict.lets_zeros_pass for verdict in verdicts)
            evidence.weakness = weak or (LOOSE if is_loose else None)
            evidence.gradient_of = self._slots_covered(legacy, baseline)
            if not evidence.is_baseline:
                self._check_variations("legacy", legacy, baseline, evidence)
        return legacy, baseline, evidence

    def _check_route(
        self, route: Route, legacy: Built, baseline: dict[str, HostArray], judged: Result
    ) -> None:
        with self._recording(route) as evidence:
            evidence.weakness, evidence.gradient_of = judged.weakness, judged.gradient_of
            if not self.check_pir:
                raise NotApplicable("the test passes check_pir=False")
            check = self._check_native if route == "pir" else self._check_translated
            check(legacy, baseline, evidence)
            self._check_variations(route, legacy, baseline, evidence)

    def _check_ahead(
        self, route: Route, legacy: Built, baseline: dict[str, HostArray], judged: Result
    ) -> None:
        """Unless it passes, the route's own item will run it, and say why not."""
        later, lacks = self.trial.ahead.pop(route), list[str]()
        later.results.append(replace(judged, is_baseline=True))
        later.example = legacy.program, None
        with bound(lacks_reached, lacks), suppress(pytest.skip.Exception):
            try:
                replace(self, trial=later)._check_route(route, legacy, baseline, judged)
            except (Exception, pytest.fail.Exception) as error:
                self.trial.failures_ahead[route] = error
            else:
                self.trial.ahead |= {} if lacks else {route: later}

    def _check_variations(
        self, route: Route, legacy: Built, baseline: dict[str, HostArray], evidence: Result
    ) -> None:
        for how, built in (
            self.variations(self.case, self.request, route) if self.variations else ()
        ):
            self._require_identical(f"{route} {how}", built, legacy, baseline, evidence)

    def _slots_covered(self, legacy: Built, results: dict[str, HostArray]) -> list[str]:
        """The inputs whose gradients have been checked on data that shows something."""

        def is_covered(name: str) -> bool:
            own = {key: array for key, array in results.items() if key == f"{name}@GRAD"}
            return bool(own) and not weakness(self.case, legacy, own, True)

        slots = self.case.inputs if self.request else ()
        return [slot for slot in slots if any(map(is_covered, self.case.input_names(slot)))]

    def _check_native(
        self, legacy: Built, baseline: dict[str, HostArray], evidence: Result
    ) -> None:
        failures, calls = [], list(api_calls(self.case))
        for call in calls:
            evidence.largest_error = None
            try:
                built = routes.build_pir(self.case, call, self.request)
                return self._require_identical("pir", built, legacy, baseline, evidence)
            except (AssertionError, TypeError, ValueError) as error:
                failures.append(error)
        calls = [c if self._matters(c, baseline) else c._replace(left_over={}) for c in calls]
        for reason in filter(None, (self.excuse(self.case, call) for call in calls)):
            evidence.largest_error = None
            raise NotApplicable(reason)
        raise failures[0]

    def _matters(self, call: ApiCall, baseline: dict[str, HostArray]) -> bool:
        """Whether the op gives anything else without the attributes that the call leaves over."""
        kept = {
            name: value for name, value in self.case.attrs.items() if name not in call.left_over
        }
        inputs = {slot: fed for slot, fed in self.case.inputs.items() if slot not in call.left_over}
        try:
            less = replace(self.case, attrs=kept, inputs=inputs)
            results = routes.build_legacy(less, self.request).run(self.place)
        except (AssertionError, TypeError, ValueError):
            return True
        return any(bit_difference(results[name], baseline[name]) for name in baseline)

    def _check_translated(
        self, legacy: Built, baseline: dict[str, HostArray], evidence: Result
    ) -> None:
        if not routes.claims_a_port(self.case):
            raise NotApplicable(f"{self.case.definition.name} has no rule to PIR")
        in_pir = routes.translated(legacy)
        self.trial.example = (legacy.program, in_pir.program)
        self._require_identical("pir_translated", in_pir, legacy, baseline, evidence)
        if routes.translates_back(in_pir):
            back = routes.translated(in_pir)
            self._require_identical("pir_translated and back", back, legacy, baseline, evidence)

    def _require_identical(
        self,
        label: str,
        built: Built,
        legacy: Built,
        baseline: dict[str, HostArray],
        evidence: Result,
    ) -> None:
        for name, result in self._results(label, built, legacy).items():
            difference = bit_difference(result, baseline[name])
            _note_error(evidence, largest_error(result, baseline[name]) if difference else 0.0)
            if difference:
                problem = f"{name} is not identical to the legacy route's: {difference}"
                raise self._failure(label, problem, legacy, built)

    def _results(self, label: str, built: Built, legacy: Built) -> dict[str, HostArray]:
        results = built.run(self.place)
        for name, result in results.items():
            declared = built.fetches[name].type
            is_as_declared = shapes.compatible(declared.shape, result.shape)
            if dtypes.as_dtype(result.dtype) is not declared.dtype or not is_as_declared:
                problem = (
                    f"{name} is {result.dtype}{list(result.shape)}, but was inferred as {declared}"
                )
                raise self._failure(label, problem, legacy, None if built is legacy else built)
        return results

    @contextmanager
    def _recording(self, route: Route) -> Iterator[Result]:
        kind: Kind = "forward" if self.request is None else "gradient"
        evidence = new_evidence(self.trial, self.case, route, self.place, kind)
        try:
            yield evidence
        except NotApplicable as reason:
            evidence.outcome, evidence.reason = "not_applicable", str(reason)
        except Exception as error:
            evidence.reason = type(error).__name__
            if "\nrerun: " not in str(error):
                error.add_note(f"{self._where(route)}; rerun: {self.trial.rerun_command}")
            raise
        else:
            evidence.outcome = "passed"

    def _where(self, label: str) -> str:
        return f"{self.case.definition.name}, route {label}, place {self.place.label}"

    def _failure(
        self, label: str, problem: str, legacy: Built, other: Built | None = None
    ) -> AssertionError:
        if other is None:
            with suppress(NotImplementedError, TypeError, ValueError):  # it is only for show
                other = routes.translated(legacy)
        programs = [legacy.program] + ([other.program] if other else [])
        return failure(f"{self._where(label)}: {problem}", programs, self.trial.rerun_command)

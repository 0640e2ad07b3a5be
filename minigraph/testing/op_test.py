"""`OpTest`, in the form that Paddle's tests have."""

import shlex
import unittest
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from minigraph.core.places import Place
from minigraph.core.scoping import bound
from minigraph.core.types import HostArray
from minigraph.ir.context import active_ir
from minigraph.kernels.devices import device_for
from minigraph.migration.records import Kind
from minigraph.static.isolation import isolated
from minigraph.testing.judges import GradientJudge, ReferenceJudge, customized_judge
from minigraph.testing.op_case import OpCase
from minigraph.testing.parity import ParityCheck, new_evidence
from minigraph.testing.rigour import unexplained_tolerances
from minigraph.testing.routes import Variations
from minigraph.testing.subjects.checks import SubjectCheck
from minigraph.testing.subjects.randomness import Properties
from minigraph.testing.trial import Trial, current_trial, get_places

T = TypeVar("T", bound=type)

_OTHER_MODES = frozenset(
    [
        "check_dygraph",
        "check_prim",
        "check_prim_pir",
        "only_check_prim",
        "check_cinn",
        "check_symbol_infer",
        "check_pir_onednn",
        "check_auto_parallel",
        "inplace_atol",
    ]
)
"""Paddle's switches for modes that minigraph does not have. They are accepted, and do nothing."""


def skip_check_grad_ci(reason: str) -> Callable[[T], T]:
    """Class decorator: say why an op test checks no gradient. Its tests still run."""
    if not isinstance(reason, str) or not reason.strip():
        raise AssertionError('give the reason: @skip_check_grad_ci(reason="...")')

    def mark(cls: T) -> T:
        cls.no_grad_check_reason = reason  # type: ignore[attr-defined]
        return cls

    return mark


class OpTest(unittest.TestCase):
    """Set `op_type`, `python_api`, `inputs`, `attrs` and `outputs`, and call the checks.

    A tolerance that is not given comes from the table for the result's dtype. One that is given
    applies only against references, and needs a `reason` if it is looser.
    """

    no_grad_check_reason: str | None = None
    variations: Variations | None = None
    properties: Properties | None = None
    open_inputs: frozenset[str] = frozenset()

    @classmethod
    def checks_an_op(cls, test: object) -> bool:
        """Whether this method of the class is to run by each route."""
        return True

    def run(self, result: Any = None) -> Any:
        if current_trial.get() is not None:
            return super().run(result)
        trial = Trial(rerun_command=f"python -m unittest {shlex.quote(self.id())}")
        with isolated(active_ir.get()), bound(current_trial, trial):
            return super().run(result)

    def check_output(self, *args: Any, **options: Any) -> None:
        """`check_output_with_place`, on every place that this test is to run on."""
        for place in self._trial().places:
            self.check_output_with_place(place, *args, **options)

    def check_output_with_place(
        self,
        place: Place,
        atol: float | None = None,
        rtol: float | None = None,
        no_check_set: Sequence[str] | None = None,
        equal_nan: bool = False,
        *,
        check_pir: bool = True,
        reason: str = "",
        **other_modes: object,
    ) -> None:
        """Compare the outputs with `self.outputs`, and all of them between the routes."""
        for trial, case in self._applicable(place, "forward", other_modes):
            unchecked = case.output_names(no_check_set)
            judge = ReferenceJudge(case, unchecked, rtol, atol, equal_nan, bool(reason.strip()))
            self._run(ParityCheck(trial, case, place, judge, None, check_pir))
            trial.broken_rules += unexplained_tolerances(judge.loosened, reason)

    def check_output_customized(
        self, checker: Callable[[list[Any]], object], **options: Any
    ) -> None:
        """`check_output_with_place_customized`, on every place that this test is to run on."""
        for place in self._trial().places:
            self.check_output_with_place_customized(checker, place, **options)

    def check_output_with_place_customized(
        self,
        checker: Callable[[list[Any]], object],
        place: Place,
        *,
        check_pir: bool = True,
        **other_modes: object,
    ) -> None:
        """For random ops: `checker` asserts what it likes of the list of outputs."""
        for trial, case in self._applicable(place, "forward", other_modes):
            judge = customized_judge(checker)
            self._run(ParityCheck(trial, case, place, judge, None, check_pir), is_customized=True)

    def check_grad(self, *args: Any, **options: Any) -> None:
        """`check_grad_with_place`, on every place that this test is to run on."""
        for place in self._trial().places:
            self.check_grad_with_place(place, *args, **options)

    def check_grad_with_place(
        self,
        place: Place,
        inputs_to_check: Sequence[str],
        output_names: str | Sequence[str],
        no_grad_set: object = None,
        numeric_grad_delta: float | None = None,
        in_place: bool = False,
        max_relative_error: float | None = None,
        user_defined_grads: Sequence[Any] | None = None,
        user_defined_grad_outputs: Sequence[Any] | None = None,
        *,
        atol: float | None = None,
        exhaustive: bool = False,
        check_pir: bool = True,
        reason: str = "",
        **other_modes: object,
    ) -> None:
        """Compare gradients with finite differences, or `user_defined_grads`, and by route."""
        for trial, case in self._applicable(place, "gradient", other_modes):
            inputs, outputs = case.input_names(inputs_to_check), case.output_names(output_names)
            if not inputs or not outputs:
                raise ValueError("check_grad needs at least one input and one output")
            gradients = GradientJudge(
                case,
                place,
                inputs,
                outputs,
                frozen=case.input_names(no_grad_set),
                given_gradients=user_defined_grads,
                given_cotangents=user_defined_grad_outputs,
                step=numeric_grad_delta,
                rtol=max_relative_error,
                atol=atol,
                exhaustive=exhaustive or trial.exhaustive,
            )
            request = gradients.request()
            judge = partial(gradients.judge, request)
            self._run(ParityCheck(trial, case, place, judge, request, check_pir))
            trial.broken_rules += unexplained_tolerances(gradients.loosened, reason)

    @staticmethod
    def np_dtype_to_base_dtype(array: Any) -> Any:
        """Paddle's tests pass their inputs through this, which returns them unchanged."""
        return array

    np_dtype_to_fluid_dtype = np_dtype_to_base_dtype

    def _get_places(self) -> list[Place]:
        return get_places()

    def _run(self, check: ParityCheck, is_customized: bool = False) -> None:
        trial, case = check.trial, check.case
        if not trial.subject:
            replace(check, variations=self.variations).run()
            return

        def by_the_checker(outputs: dict[str, HostArray]) -> dict[str, HostArray]:
            list(check.judge(outputs))
            return {}

        properties = self.properties or (by_the_checker if is_customized else None)
        in_subject = SubjectCheck(
            trial.subject, case, check.request, properties if case.is_random else None
        )
        trial.findings += in_subject.findings()

    def _case(self) -> OpCase:
        return replace(OpCase.of(self), open_inputs=self.open_inputs)

    def _trial(self) -> Trial:
        return current_trial.get() or Trial()

    def _applicable(
        self, place: Place, kind: Kind, other_modes: dict[str, object]
    ) -> Iterator[tuple[Trial, OpCase]]:
        """The trial and the case, unless `place` belongs to another item."""
        for name in other_modes.keys() - _OTHER_MODES:
            raise TypeError(f"the checks take no argument {name!r}")
        device_for(place)  # a GPU that is not there is an error, not a reason to skip
        trial, case = self._trial(), self._case()
        if place.label in (own.label for own in trial.places):
            trial.cases.append(case)
            yield trial, case
            return
        for route, each in (dict.fromkeys(trial.routes, trial) | trial.ahead).items():
            evidence = new_evidence(each, case, route, trial.places[0], kind)
            evidence.outcome = "not_applicable"
            evidence.reason = f"the check is for the {place.label}"

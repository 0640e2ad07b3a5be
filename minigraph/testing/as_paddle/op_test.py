"""`op_test.OpTest`, with the arguments, defaults and members that Paddle's has."""

import inspect
import unittest
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from minigraph import testing
from minigraph.core import dtypes
from minigraph.core.places import Place
from minigraph.core.types import HostArray
from minigraph.testing.as_paddle.excuses import excuse_for
from minigraph.testing.as_paddle.fields import case_of
from minigraph.testing.as_paddle.judges import OutputJudge, gradient_judge
from minigraph.testing.as_paddle.visit import static_mode
from minigraph.testing.judges import GradientJudge, Judge, Verdict
from minigraph.testing.mentions import mentioned_by
from minigraph.testing.op_case import OpCase, collect
from minigraph.testing.parity import ParityCheck
from minigraph.testing.routes import GradientRequest, build_legacy
from minigraph.verify.tolerances import Tolerance

__all__ = ["OpTest"]

_CHECKS = ("check_output", "check_grad")
_BY_PRECEDENCE = [
    "complex128",
    "complex64",
    "float64",
    "float32",
    "float16",
    "int64",
    "int32",
    "uint16",
    "int16",
    "int8",
    "uint8",
    "bool",
]


class OpTest(testing.OpTest):
    """Every route runs, whatever `check_pir` says. The switches for other modes do nothing."""

    dtype: Any = None
    outputs: ClassVar[dict[str, object]] = {}
    call_once = is_calc_ref = False
    check_prim = check_prim_pir = check_pir_onednn = use_onednn = False

    @classmethod
    def checks_an_op(cls, test: object) -> bool:
        def has_a_check(names: Iterable[object]) -> bool:
            return any(isinstance(name, str) and name.startswith(_CHECKS) for name in names)

        own = test.__code__.co_names if inspect.isfunction(test) else ()  # which is quick to read
        return has_a_check(own) or has_a_check(mentioned_by([test], cls))

    def run(self, result: Any = None) -> Any:
        return unittest.TestCase.run(self, result)  # the plugin has isolated it already

    def check_output(self, atol: float = 1e-5, rtol: float = 1e-5, *args: Any, **kw: Any) -> None:
        if rtol is None or isinstance(rtol, list):  # until 2.4, no_check_set came second
            rtol, args = 1e-5, (rtol, *args)
        super().check_output(atol, rtol, *args, **kw)

    def check_output_with_place(  # type: ignore[override]
        self,
        place: Place,
        atol: float = 0.0,
        rtol: float = 0.0,
        no_check_set: Sequence[str] | None = None,
        equal_nan: bool = False,
        *switches: object,
        **named_switches: object,
    ) -> None:
        for trial, case in self._applicable(place, "forward", {}):
            unchecked = [name for name in no_check_set or () if name in case.output_slots]
            skipped = {*case.output_names(unchecked), *(no_check_set or ())}
            if checked := [name for name in case.expected if name not in skipped]:
                given = Tolerance(rtol, atol)
                judge = OutputJudge(case, checked, given, equal_nan, trial.broken_rules)
                self._compare(case, place, judge, None, named_switches)

    def check_output_customized(
        self, checker: Callable[[list[Any]], object], custom_place: None = None, **switches: object
    ) -> None:
        super().check_output_customized(checker, **switches)

    def check_output_with_place_customized(
        self, checker: Callable[[list[Any]], object], place: Place, **switches: object
    ) -> None:
        """`checker` gets the outputs that the test names, the shortest first."""
        for _, case in self._applicable(place, "forward", {}):

            def judge(results: dict[str, HostArray], case: OpCase = case) -> Sequence[Verdict]:
                outputs = [_as_paddle_fetches(results[name]) for name in case.expected]
                checker(sorted(outputs, key=lambda output: output.shape[:1]))
                return ()

            self._compare(case, place, judge, None, switches, is_customized=True)

    def check_grad_with_place(  # type: ignore[override]
        self,
        place: Place,
        inputs_to_check: Sequence[str],
        output_names: str | Sequence[str],
        no_grad_set: Any = None,
        numeric_grad_delta: float = 0.005,
        in_place: bool = False,
        max_relative_error: float = 0.005,
        user_defined_grads: Sequence[Any] | None = None,
        user_defined_grad_outputs: Sequence[Any] | None = None,
        *switches: object,
        atol: float = 1e-5,
        **named_switches: object,
    ) -> None:
        for trial, case in self._applicable(place, "gradient", {}) if inputs_to_check else ():
            inputs = case.input_names(list(inputs_to_check))
            # Tests write set("Filter") for {"Filter"}, which Paddle's harness lets pass.
            frozen = [n for n in no_grad_set or () if n in case.inputs or n in case.feed]
            ours = GradientJudge(
                case,
                place,
                inputs,
                case.output_names(output_names),
                case.input_names(frozen),
                given_gradients=user_defined_grads and user_defined_grads[: len(inputs)],
                given_cotangents=user_defined_grad_outputs,
                exhaustive=trial.exhaustive,
            )
            request, given = ours.request(), Tolerance(max_relative_error, atol)
            judge = gradient_judge(ours, request, numeric_grad_delta, given)
            self._compare(case, place, judge, request, named_switches)

    def _compare(
        self,
        case: OpCase,
        place: Place,
        judge: Judge,
        request: GradientRequest | None,
        switches: dict[str, object],
        is_customized: bool = False,
    ) -> None:
        excuse = excuse_for(switches, place)
        with static_mode():
            check = ParityCheck(self._trial(), case, place, judge, request, True, excuse)
            self._run(check, is_customized)

    def _case(self) -> OpCase:
        case = case_of(self, self._trial().broken_rules)
        if not (self.is_float16_op() or self.is_bfloat16_op()):
            self.infer_dtype_from_inputs_outputs(getattr(self, "inputs", {}), self.outputs)
        return case

    def calc_output(self, place: Place) -> list[HostArray]:
        return self._calc_output(place)[0]

    def _calc_output(self, place: Place, **switches: object) -> tuple[list[HostArray], list[str]]:
        case = self._case()
        results = build_legacy(case).run(place)
        return [_as_paddle_fetches(results[name]) for name in case.expected], list(case.expected)

    def infer_dtype_from_inputs_outputs(self, inputs: Any, outputs: Any) -> None:
        self.dtype = _leading_dtype(inputs) or self.dtype
        self.output_dtype = _leading_dtype(outputs)

    def _is_of(self, dtype: dtypes.DType) -> bool:
        spellings = [self.dtype, getattr(self, "output_dtype", None)]
        in_onednn = getattr(self, "attrs", {}).get("mkldnn_data_type")
        return dtype.name in (in_onednn, getattr(self, "mkldnn_data_type", None)) or any(
            dtypes.as_dtype(spelling) is dtype for spelling in spellings if spelling is not None
        )

    def is_bfloat16_op(self) -> bool:
        return self._is_of(dtypes.bfloat16)

    def is_float16_op(self) -> bool:
        return self._is_of(dtypes.float16)

    def _asks_for(self, switch: str) -> bool:
        return bool(getattr(self, switch, False) or getattr(self, "attrs", {}).get(switch))

    def is_mkldnn_op(self) -> bool:
        return self._asks_for("use_mkldnn") or self._asks_for("use_onednn")

    is_onednn_op = is_mkldnn_op

    def is_xpu_op(self) -> bool:
        return self._asks_for("use_xpu")

    def try_call_once(self, data_type: object) -> None:
        if not self.call_once:
            self.call_once, self.dtype = True, data_type


def _leading_dtype(slots: Any) -> np.dtype[Any] | None:
    arrays: dict[str, HostArray] = {}
    collect(slots, arrays)
    present = {_as_paddle_fetches(array).dtype.name for array in arrays.values()}
    return next((np.dtype(name) for name in _BY_PRECEDENCE if name in present), None)


def _as_paddle_fetches(array: HostArray) -> HostArray:
    return array.view(np.uint16) if array.dtype == dtypes.bfloat16.numpy else array

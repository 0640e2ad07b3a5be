"""Whether the legacy op's results are right: the question that parity between IRs cannot answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from minigraph.core import dtypes
from minigraph.core.places import Place
from minigraph.core.types import HostArray
from minigraph.migration.records import Whose
from minigraph.testing.bfloat16 import as_array
from minigraph.testing.op_case import OpCase
from minigraph.testing.routes import GradientRequest, build_legacy
from minigraph.verify.compare import in_double, largest_error, largest_size, tolerance_difference
from minigraph.verify.gradient_check import GradientCheck, random_weights
from minigraph.verify.tolerances import (
    FINITE_DIFFERENCE_RTOL,
    Tolerance,
    tolerance_for,
)

_SEED = 2024
_CANCELLED = 1e-13


class Verdict(NamedTuple):
    result: str
    against: str
    error: float
    difference: str | None
    tolerance: Whose = "table"
    lets_zeros_pass: bool = False


Judge = Callable[[dict[str, HostArray]], Iterable[Verdict]]


def in_proportion(tolerance: Tolerance, actual: HostArray, expected: HostArray) -> Tolerance:
    """Below 1, atol shrinks with the largest expected element, down to the dtype's last step."""
    if not dtypes.as_dtype(actual.dtype).is_inexact:
        return tolerance
    step = float(ml_dtypes.finfo(actual.dtype).smallest_subnormal)  # type: ignore[no-untyped-call]
    atol = max(tolerance.atol * min(largest_size(expected), 1.0), min(step, tolerance.atol))
    return tolerance._replace(atol=atol)


def verdict(
    name: str,
    against: str,
    actual: HostArray,
    expected: HostArray,
    tolerance: Tolerance,
    equal_nan: bool,
    whose: Whose,
) -> Verdict:
    difference = tolerance_difference(actual, expected, tolerance, equal_nan)
    is_lax = whose == "test" and bool(actual.any() or expected.any())
    is_lax = is_lax and not tolerance_difference(np.zeros_like(actual), expected, tolerance, True)
    return Verdict(name, against, largest_error(actual, expected), difference, whose, is_lax)


def _limit(name: str, given: float | None, usual: float, loosened: set[str]) -> float:
    if given is not None and not given <= usual:
        loosened.add(f"{name}={given:g} is looser than {usual:.3g}")
    return usual if given is None else given


def _whose(*given: float | None) -> Whose:
    return "table" if all(limit is None for limit in given) else "test"


@dataclass
class ReferenceJudge:
    case: OpCase
    unchecked: Sequence[str]
    rtol: float | None
    atol: float | None
    equal_nan: bool
    has_reason: bool
    loosened: set[str] = field(default_factory=set)

    def __call__(self, results: dict[str, HostArray]) -> Iterator[Verdict]:
        checked = [name for name in self.case.expected if name not in self.unchecked]
        if not checked:
            raise AssertionError(
                "no_check_set leaves nothing to check; use check_output_customized"
            )
        for name in checked:
            actual, expected = results[name], self.case.expected[name]
            table = tolerance_for(dtypes.as_dtype(actual.dtype))
            tolerance = Tolerance(
                _limit("rtol", self.rtol, table.rtol, self.loosened),
                _limit("atol", self.atol, table.atol, self.loosened),
            )
            if self.atol is None or (self.atol <= table.atol and not self.has_reason):
                ceiling = in_proportion(table, actual, expected).atol
                tolerance = tolerance._replace(atol=min(tolerance.atol, ceiling))
            against, whose = "the test's reference", _whose(self.rtol, self.atol)
            found = verdict(name, against, actual, expected, tolerance, self.equal_nan, whose)
            yield found._replace(
                difference=self._dtype_difference(actual, expected) or found.difference
            )

    def _dtype_difference(self, actual: HostArray, expected: HostArray) -> str | None:
        """Where the case asks for the result's dtype, the reference may have NumPy's default."""
        if actual.dtype == expected.dtype:
            return None
        have, want = dtypes.as_dtype(actual.dtype), dtypes.as_dtype(expected.dtype)
        is_more_precise = (
            have.is_inexact and have.category is want.category and have.bits < want.bits
        )
        is_plain_number = want is (dtypes.int64 if have.is_inexact else dtypes.float64)
        if (is_more_precise or is_plain_number) and have in self.case.dtypes_named():
            return None
        return f"the dtype is {have} against {want}"


def customized_judge(checker: Callable[[list[HostArray]], object]) -> Judge:
    def judge(results: dict[str, HostArray]) -> Iterator[Verdict]:
        answer = checker([result for name, result in results.items() if name != "XShape"])
        if isinstance(answer, bool | np.bool_) and not answer:
            raise AssertionError("the checker returned False")
        yield from ()

    return judge


@dataclass
class GradientJudge:
    """Compares with finite differences in double precision, or with the test's own gradients."""

    case: OpCase
    place: Place
    inputs: list[str]
    outputs: list[str]
    frozen: list[str]
    given_gradients: Sequence[Any] | None
    given_cotangents: Sequence[Any] | None
    exhaustive: bool
    step: float | None = None
    rtol: float | None = None
    atol: float | None = None
    loosened: set[str] = field(default_factory=set)

    def request(self) -> GradientRequest:
        results = build_legacy(self.case).run(self.place)
        outputs = [results[name] for name in self.outputs]
        if self.given_cotangents is not None:
            weights = _one_each(self.given_cotangents, self.outputs, "user_defined_grad_outputs")
        elif self.given_gradients is not None:
            # Paddle's loss, for which its tests work out their gradients: the mean of the means.
            weights = [np.full(y.shape, 1 / (max(y.size, 1) * len(outputs))) for y in outputs]
        else:
            rng = np.random.default_rng(_SEED)
            weights = [random_weights(rng, y) for y in outputs]
        cotangents = [w.astype(y.dtype) for w, y in zip(weights, outputs, strict=True)]
        return GradientRequest(
            self.inputs, dict(zip(self.outputs, cotangents, strict=True)), self.frozen
        )

    def judge(self, request: GradientRequest, results: dict[str, HostArray]) -> Iterator[Verdict]:
        if self.given_gradients is not None:
            given = _one_each(self.given_gradients, self.inputs, "user_defined_grads")
            for name, expected in zip(self.inputs, given, strict=True):
                yield self._close(name, results, expected, "user_defined_grads")
            return

        double = self.case.in_double()
        cotangents = {name: in_double(weights) for name, weights in request.cotangents.items()}
        # A gradient is linear in the weights, so with a third of them it rounds in other places.
        # That shows a loss of precision which is too small for finite differences.
        thirds = {name: np.asarray(weights / 3) for name, weights in cotangents.items()}
        precise = build_legacy(double, GradientRequest(self.inputs, thirds, self.frozen)).run(
            self.place
        )
        forward = build_legacy(double)
        for name in self.inputs:

            def evaluate(point: HostArray, name: str = name) -> list[HostArray]:
                outputs = forward.run(self.place, **{name: np.asarray(point)})
                return [outputs[output] for output in self.outputs]

            gradient = np.asarray(3 * precise[f"{name}@GRAD"])
            if gradient.shape == double.feed[name].shape:  # or else the next verdict says so
                check = GradientCheck(
                    evaluate,
                    double.feed[name],
                    list(cotangents.values()),
                    gradient,
                    self.step,
                    _limit("max_relative_error", self.rtol, FINITE_DIFFERENCE_RTOL, self.loosened),
                )
                difference = check.difference(np.random.default_rng(_SEED + 1), self.exhaustive)
                yield Verdict(f"{name}@GRAD", "finite differences", check.largest_error, difference)
            yield self._close(name, results, gradient, "the same gradient in double precision")

    def _close(
        self, name: str, results: dict[str, HostArray], expected: HostArray, against: str
    ) -> Verdict:
        actual, fed = results[f"{name}@GRAD"], self.case.feed[name]
        if (actual.dtype, actual.shape) != (fed.dtype, fed.shape):
            types = f"{actual.dtype}{list(actual.shape)} against {fed.dtype}{list(fed.shape)}"
            return Verdict(f"{name}@GRAD", "its input's type", np.inf, f"it is {types}")
        # A gradient's scale is arbitrary, so atol follows its largest element.
        table = tolerance_for(dtypes.as_dtype(actual.dtype))
        scale = largest_size(expected)
        if self.given_gradients is None and actual.dtype == expected.dtype and scale < _CANCELLED:
            scale = 1.0  # that of the weights: all that is left of the terms is their rounding
        scaled_atol = table.atol * scale
        # Against finite differences, max_relative_error has been held to their limit instead.
        loosened = self.loosened if self.given_gradients is not None else set()
        tolerance = Tolerance(
            _limit("max_relative_error", self.rtol, table.rtol, loosened),
            _limit("atol", self.atol, scaled_atol, self.loosened),
        )
        whose = _whose(self.rtol, self.atol)
        return verdict(f"{name}@GRAD", against, actual, expected, tolerance, True, whose)


def _one_each(arrays: Any, names: list[str], what: str) -> list[HostArray]:
    given = arrays if isinstance(arrays, list | tuple) else [arrays]
    if len(given) != len(names):
        raise ValueError(f"{what} has {len(given)} array(s), for {names}")
    return [as_array(array) for array in given]

"""Judging the legacy op for one of Paddle's tests: by our tolerance first, then by the test's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from minigraph.core import dtypes
from minigraph.core.types import HostArray
from minigraph.testing.judges import GradientJudge, Judge, Verdict, in_proportion, verdict
from minigraph.testing.op_case import OpCase
from minigraph.testing.routes import GradientRequest
from minigraph.verify.compare import largest_size
from minigraph.verify.tolerances import Tolerance, tolerance_for

_HALVES = {dtypes.float16: Tolerance(1e-3, 1e-3), dtypes.bfloat16: Tolerance(1e-2, 3e-2)}
"""Paddle's harness allows these, whatever the test says."""
_LEAST_RTOL = _USUAL_ATOL = 1e-5
_LARGEST_SHARE = 0.1
"""Of the reference's largest element, which a looser atol may come to."""


def _as_paddle_reads(given: Tolerance, arrays: Iterable[HostArray]) -> Tolerance:
    present = {dtypes.as_dtype(array.dtype) for array in arrays}
    limits = [given, Tolerance(_LEAST_RTOL, 0.0), *(_HALVES[t] for t in present & _HALVES.keys())]
    return Tolerance(*map(max, zip(*limits, strict=True)))


@dataclass
class OutputJudge:
    case: OpCase
    checked: list[str]
    given: Tolerance
    equal_nan: bool
    notes: list[str]

    def __call__(self, results: dict[str, HostArray]) -> Iterator[Verdict]:
        for name in self.checked:
            actual, expected = results[name], self.case.expected[name]
            if actual.dtype != expected.dtype:
                self.notes.append("a reference has another dtype than the result")
            dtype = dtypes.as_dtype(actual.dtype)
            within = partial(verdict, name, "the test's reference", actual, expected)
            ours = in_proportion(tolerance_for(dtype), actual, expected)
            found = within(ours, self.equal_nan, "table")
            if found.difference:
                rtol, atol = _as_paddle_reads(self.given, [actual, *self.case.feed.values()])
                rtol *= dtype.is_inexact  # or large integers could be off by whole numbers
                ceiling = max(_LARGEST_SHARE * largest_size(expected), _USUAL_ATOL)
                found = within(Tolerance(rtol, min(atol, ceiling)), self.equal_nan, "test")
            yield found


def gradient_judge(
    ours: GradientJudge, request: GradientRequest, step: float, given: Tolerance
) -> Judge:
    def judge(results: dict[str, HostArray]) -> Iterator[Verdict]:
        verdicts = list(ours.judge(request, results))
        if not any(each.difference for each in verdicts):
            yield from verdicts
            return
        limits = _as_paddle_reads(given, [*results.values(), *request.cotangents.values()])
        # As a share of the gradient's size, since Paddle's own floor would let zeros pass.
        scale = min(max(map(largest_size, results.values())), 1.0)
        theirs = replace(ours, step=step, rtol=limits.rtol, atol=max(limits) * scale)
        for each in theirs.judge(request, results):
            yield each._replace(tolerance="test")

    return judge

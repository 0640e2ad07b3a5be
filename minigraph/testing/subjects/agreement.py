"""Whether a subject's result is minigraph's, by the one table of tolerances."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.types import HostArray
from minigraph.migration.records import Response
from minigraph.verify.compare import in_double, tolerance_difference
from minigraph.verify.tolerances import tolerance_for


class Observation(NamedTuple):
    outcome: Response
    detail: str | None
    expected: Mapping[str, HostArray]
    wrong: Mapping[str, HostArray] = {}
    """Those of the subject's results that differ."""

    def is_right_in(self, names: Collection[str]) -> bool:
        return self.outcome == "agrees" or (bool(self.wrong) and not self.wrong.keys() & names)


def compared(
    theirs: Mapping[str, HostArray],
    expected: Mapping[str, HostArray],
    by_type: Collection[str] = (),
) -> Observation:
    problems = {
        name: problem
        for name, array in expected.items()
        if (problem := (type_difference if name in by_type else difference)(theirs[name], array))
    }
    detail = "; ".join(f"{name}: {problem}" for name, problem in problems.items())
    wrong = {name: theirs[name] for name in problems}
    return Observation("differs" if wrong else "agrees", detail or None, expected, wrong)


def type_difference(theirs: HostArray, ours: HostArray) -> str | None:
    if (theirs.dtype, theirs.shape) == (ours.dtype, ours.shape):
        return None
    return f"it is {theirs.dtype}{list(theirs.shape)} against {ours.dtype}{list(ours.shape)}"


def difference(theirs: HostArray, ours: HostArray, precision: DType | None = None) -> str | None:
    """With `precision`, by that dtype's tolerance and not by their own."""
    if problem := type_difference(theirs, ours):
        return problem
    table = tolerance_for(precision or dtypes.as_dtype(ours.dtype))
    return tolerance_difference(theirs, ours, table._replace(atol=table.atol * _scale(ours)), True)


def _scale(array: HostArray) -> float:
    """The largest element's size, unless that is an outlier, which would excuse all the others."""
    sizes = np.abs(in_double(array))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(min(sizes.max(), 10 * np.median(sizes))) if sizes.size else 0.0

"""The one table of tolerances. They never apply between the IRs, which must agree in every bit."""

from typing import NamedTuple

from minigraph.core import dtypes
from minigraph.core.dtypes import DType


class Tolerance(NamedTuple):
    """An element passes if |actual - expected| <= atol + rtol * |expected|."""

    rtol: float
    atol: float

    @classmethod
    def given(cls, rtol: float | None, atol: float | None) -> "Tolerance | None":
        return None if rtol is None and atol is None else cls(rtol or 0.0, atol or 0.0)


EXACT = Tolerance(0.0, 0.0)

_BY_DTYPE = {
    dtypes.bfloat16: Tolerance(1e-2, 1e-2),
    dtypes.float16: Tolerance(1e-3, 1e-3),
    dtypes.float32: Tolerance(1e-5, 1e-6),
    dtypes.complex64: Tolerance(1e-5, 1e-6),
    dtypes.float64: Tolerance(1e-12, 1e-13),
    dtypes.complex128: Tolerance(1e-12, 1e-13),
}

FINITE_DIFFERENCE_STEP = 1e-6
FINITE_DIFFERENCE_RTOL = 1e-6


def tolerance_for(dtype: DType) -> Tolerance:
    return _BY_DTYPE.get(dtype, EXACT)


_AFTER_REWRITING = {
    dtypes.bfloat16: 5e-2,
    dtypes.float16: 1e-2,
    **dict.fromkeys([dtypes.float32, dtypes.complex64], 1e-4),
    **dict.fromkeys([dtypes.float64, dtypes.complex128], 1e-10),
}


def rewrite_limit(dtype: DType) -> float:
    """How far a pass or an engine may move a value, as a share of that value's largest element."""
    return _AFTER_REWRITING.get(dtype, 0.0)

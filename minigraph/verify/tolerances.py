"""The one table of tolerances. They never apply between the IRs, which must agree in every bit."""

from typing import NamedTuple

import numpy as np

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


class _Row(NamedTuple):
    reference: Tolerance = EXACT
    """An op's result, against a test's reference."""
    rewrite: float = 0.0
    """A value after a pass or an engine, as a share of that value's largest element."""
    engine_scan: float = 0.0
    """The atol and rtol of an engine's scan that gives none."""


_SINGLE = _Row(Tolerance(1e-5, 1e-6), rewrite=1e-4, engine_scan=1e-5)
_DOUBLE = _Row(Tolerance(1e-12, 1e-13), rewrite=1e-10, engine_scan=1e-10)
_BY_DTYPE = {
    dtypes.bfloat16: _Row(Tolerance(1e-2, 1e-2), rewrite=5e-2),
    dtypes.float16: _Row(Tolerance(1e-3, 1e-3), rewrite=1e-2, engine_scan=1e-2),
    dtypes.float32: _SINGLE,
    dtypes.complex64: _SINGLE,
    dtypes.float64: _DOUBLE,
    dtypes.complex128: _DOUBLE,
}

FINITE_DIFFERENCE_STEP = 1e-6
FINITE_DIFFERENCE_RTOL = 1e-6
SCAN_RTOL = 1e-8
"""For a scan that gives only an atol."""
SAVED_MODEL_LIMIT = 1e-4
"""A saved model's output in two programs, as a share of that output's largest element."""
PEER_ULPS = 4
"""An API call's result in Paddle and here: room for another order of operations."""


def tolerance_for(dtype: DType) -> Tolerance:
    return _BY_DTYPE.get(dtype, _Row()).reference


def rewrite_limit(dtype: DType) -> float:
    return _BY_DTYPE.get(dtype, _Row()).rewrite


def engine_scan_limit(precision: DType) -> float:
    return _BY_DTYPE.get(precision, _Row()).engine_scan


def peer_tolerance(dtype: DType, ulps: int | None = None) -> Tolerance:
    """Kernels round a 16-bit result once, from float32, so those must match exactly."""
    if not dtype.is_inexact or dtype.bits == 16:
        return EXACT
    epsilon = float(np.finfo(dtype.numpy).eps)
    return Tolerance(rtol=epsilon * (PEER_ULPS if ulps is None else ulps), atol=0.0)

"""The data that a table's rows stand for."""

from collections.abc import Callable

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray, Shape

Sampler = Callable[[Shape, str], HostArray]


def sample(shape: Shape, dtype: str = "float64") -> HostArray:
    """Small numbers that keep away from 0, of both signs where the dtype has them."""

    def signed(low: float, high: float) -> HostArray:
        return np.asarray(np.random.uniform(low, high, shape) * np.random.choice([-1, 1], shape))

    kind = dtypes.as_dtype(dtype)
    values: HostArray
    if kind is dtypes.bool_:
        values = signed(1, 2) > 0
    elif not kind.is_inexact:
        values = np.abs(signed(1, 10)) if kind is dtypes.uint8 else signed(1, 10)
    else:
        values = signed(0.5, 2)
        values = values + 1j * signed(0.5, 2) if kind in dtypes.COMPLEXES else values
    return np.asarray(values).astype(kind.numpy)


def precise(array: HostArray) -> HostArray:
    """Floats in double precision, for a reference that does not share the op's rounding."""
    kind = dtypes.as_dtype(array.dtype)
    if not kind.is_inexact:
        return array
    return array.astype("complex128" if kind in dtypes.COMPLEXES else "float64")


def as_data(given: object, dtype: str, sampler: Sampler | None = None) -> HostArray:
    """A tuple is a shape to sample, and a function gets the dtype. Plain numbers take the dtype."""
    if callable(given):
        given = given(dtype)
    if isinstance(given, np.ndarray | np.generic):
        return np.asarray(given)
    if isinstance(given, tuple) and sampler:
        return sampler(given, dtype)
    values = np.asarray(given)
    is_flags = values.dtype == bool and values.size
    return values if is_flags else values.astype(dtypes.as_dtype(dtype).numpy)

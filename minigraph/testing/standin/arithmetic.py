"""Where CuPy computes something other than NumPy does, by more than rounding."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _floor_divide(x: Any, y: Any) -> Any:
    return np.floor(x / y) if np.result_type(x, y).kind == "f" else np.floor_divide(x, y)


def _remainder(x: Any, y: Any) -> Any:
    return x - _floor_divide(x, y) * y if np.result_type(x, y).kind == "f" else np.remainder(x, y)


def as_cupy_computes(name: str) -> Callable[..., Any]:
    differing = {"floor_divide": _floor_divide, "remainder": _remainder}
    return differing.get(name) or getattr(np, name)


def before_cast(data: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """CUDA clamps a negative float on its way to an unsigned type, where x86 wraps it."""
    return np.where(data < 0, 0, data) if data.dtype.kind == "f" and dtype.kind == "u" else data

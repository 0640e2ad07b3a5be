"""What a call gave, in a form that is the same from minigraph and from any Paddle."""

import math
from typing import NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray
from minigraph.testing.bfloat16 import as_array
from minigraph.verify.tolerances import peer_tolerance


class Fetched(NamedTuple):
    """An array. Two of these are equal only if every bit is."""

    dtype: str
    shape: tuple[int, ...]
    bits: bytes

    @property
    def values(self) -> HostArray:
        array = np.frombuffer(self.bits, dtypes.as_dtype(self.dtype).numpy).reshape(self.shape)
        return array.astype(np.float32) if self.dtype == "bfloat16" else array


class Answer(NamedTuple):
    """Arrays, with None for a gradient that does not exist; or else why there are none."""

    arrays: tuple[Fetched | None, ...] = ()
    failure: str = ""
    """The type of an exception, "crash" or "timeout"."""

    @classmethod
    def of(cls, *results: object) -> "Answer":
        arrays = (None if result is None else as_array(np.asarray(result)) for result in results)
        return cls(
            tuple(
                None if x is None else Fetched(x.dtype.name, x.shape, x.tobytes()) for x in arrays
            )
        )

    def agrees(self, other: "Answer", ulps: int | None) -> bool:
        """Whether the failures, dtypes and shapes are the same, and the values within `ulps`."""
        if (self.failure, len(self.arrays)) != (other.failure, len(other.arrays)):
            return False
        return all(
            x is y if x is None or y is None else _close(x, y, ulps)
            for x, y in zip(self.arrays, other.arrays, strict=True)
        )

    def __str__(self) -> str:
        """Every digit that counts, for the first six elements of each array."""
        return self.failure or "; ".join(map(_text, self.arrays)) or "nothing"


def _close(a: Fetched, b: Fetched, ulps: int | None) -> bool:
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    x, y, (rtol, atol) = a.values, b.values, peer_tolerance(dtypes.as_dtype(a.dtype), ulps)
    if not rtol:
        return np.array_equal(x, y, equal_nan=x.dtype.kind in "fc")
    with np.errstate(invalid="ignore"):
        return bool(np.allclose(x, y, rtol, atol, equal_nan=True))


def _number(number: np.generic) -> str:
    """NumPy before 2.3 turns to an exponent later for the narrow floats."""
    limit = {"float16": 1e3, "float32": 1e6}.get(number.dtype.name, math.inf)
    if isinstance(number, np.floating) and limit <= abs(float(number)) < math.inf:
        return np.format_float_scientific(number, trim="-")
    return str(number).removesuffix(".0")


def _text(array: Fetched | None, most: int = 6) -> str:
    if array is None:
        return "None"
    numbers = list(map(_number, array.values.reshape(-1)[:most]))
    listed = ", ".join(numbers + ["..."] * (math.prod(array.shape) > most))
    if not array.shape:
        return f"{array.dtype} {listed}"
    shape = "x".join(map(str, array.shape)) + " " if len(array.shape) > 1 else ""
    return f"{array.dtype} {shape}[{listed}]"

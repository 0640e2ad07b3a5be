"""What a case gave. Peers import this, so it imports nothing of minigraph."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Fetched(NamedTuple):
    """An array. Two of these are equal only if every bit is."""

    dtype: str
    shape: tuple[int, ...]
    bits: bytes

    @classmethod
    def of(cls, result: object) -> "Fetched":
        array = np.asarray(result)
        # Paddle carries bfloat16 as uint16, and has no tensors of that dtype itself.
        dtype = "bfloat16" if array.dtype == np.uint16 else array.dtype.name
        return cls(dtype, array.shape, array.tobytes())

    @property
    def values(self) -> NDArray[np.generic]:
        if self.dtype == "bfloat16":
            wide = np.frombuffer(self.bits, np.uint16).astype(np.uint32) << 16
            return wide.view(np.float32).reshape(self.shape)
        return np.frombuffer(self.bits, self.dtype).reshape(self.shape)


class Outcome(NamedTuple):
    """Arrays, with None for a gradient that does not exist; or else why there are none."""

    arrays: tuple[Fetched | None, ...] = ()
    failure: str = ""
    """The type of an exception, CRASH or TIMEOUT."""

    @classmethod
    def of(cls, *results: object) -> "Outcome":
        return cls(tuple(None if result is None else Fetched.of(result) for result in results))


CRASH, TIMEOUT = "crash", "timeout"


def describe(outcome: Outcome, most: int = 6) -> str:
    """Every digit that counts, for at most `most` elements of each array."""
    return (
        outcome.failure
        or "; ".join(_describe(array, most) for array in outcome.arrays)
        or "nothing"
    )


def _describe(array: Fetched | None, most: int) -> str:
    if array is None:
        return "None"
    numbers = [str(number).removesuffix(".0") for number in array.values.reshape(-1)[:most]]
    listed = ", ".join(numbers + ["..."] * (math.prod(array.shape) > most))
    if not array.shape:
        return f"{array.dtype} {listed}"
    shape = "x".join(map(str, array.shape)) + " " if len(array.shape) > 1 else ""
    return f"{array.dtype} {shape}[{listed}]"

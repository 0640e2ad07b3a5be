"""How two arrays differ, in words that name the worst element."""

import numpy as np

from minigraph.core.types import HostArray
from minigraph.verify.tolerances import Tolerance


def in_double(array: HostArray) -> HostArray:
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def element_name(flat_index: int, shape: tuple[int, ...]) -> str:
    return str([int(i) for i in np.unravel_index(flat_index, shape)])


def _errors(actual: HostArray, expected: HostArray) -> HostArray:
    """0 where the two are equal or both nan, and inf where only one is nan."""
    if actual.dtype.kind in "biu" and expected.dtype.kind in "biu":
        exact = actual.astype(object) - expected.astype(object)  # a double cannot tell int64s apart
        return np.abs(np.asarray(exact, dtype=np.float64))
    a, b = in_double(actual), in_double(expected)
    with np.errstate(all="ignore"):
        errors = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0.0, np.abs(a - b))
    return np.where(np.isnan(errors), np.inf, errors)


def largest_error(actual: HostArray, expected: HostArray) -> float:
    if actual.shape != expected.shape:
        return float("inf")
    return float(_errors(actual, expected).max(initial=0.0))


def _worst(actual: HostArray, expected: HostArray, wrong: HostArray) -> str:
    errors = _errors(actual, expected)
    worst = int(np.argmax(np.where(wrong, errors, -1.0)))
    how = f"off by {errors.item(worst):.3g}" if errors.item(worst) else "in other bits"
    return (
        f"{np.count_nonzero(wrong)} of {wrong.size} elements differ; the worst is element "
        f"{element_name(worst, actual.shape)}: {actual.item(worst)!r} against "
        f"{expected.item(worst)!r}, {how}"
    )


def _shape_difference(actual: HostArray, expected: HostArray) -> str:
    return f"the shape is {list(actual.shape)} against {list(expected.shape)}"


def bit_difference(actual: HostArray, expected: HostArray) -> str | None:
    """None if dtype, shape and every bit agree. So nan can equal nan, and 0.0 is not -0.0."""
    if actual.dtype != expected.dtype:
        return f"the dtype is {actual.dtype} against {expected.dtype}"
    if actual.shape != expected.shape:
        return _shape_difference(actual, expected)
    if actual.tobytes() == expected.tobytes():
        return None
    a, b = (np.frombuffer(x.tobytes(), np.uint8).reshape(*x.shape, -1) for x in (actual, expected))
    return _worst(actual, expected, np.asarray((a != b).any(axis=-1)))


def tolerance_difference(
    actual: HostArray, expected: HostArray, tolerance: Tolerance, equal_nan: bool
) -> str | None:
    if actual.shape != expected.shape:
        return _shape_difference(actual, expected)
    magnitude = np.abs(in_double(expected))
    allowed = tolerance.atol + tolerance.rtol * np.where(np.isfinite(magnitude), magnitude, 0.0)
    wrong = _errors(actual, expected) > allowed
    if wrong.any():
        limits = f"rtol {tolerance.rtol:.3g}, atol {tolerance.atol:.3g}"
        return f"{_worst(actual, expected, wrong)} ({limits})"
    if not equal_nan and (nans := np.isnan(magnitude)).any():
        first = element_name(int(np.argmax(nans)), expected.shape)
        return f"element {first} is nan in both; pass equal_nan=True if that is meant"
    return None


def largest_size(array: HostArray) -> float:
    """Of its finite elements."""
    sizes = np.abs(in_double(array))
    return float(sizes[np.isfinite(sizes)].max(initial=0.0))


def relative_error(actual: HostArray, expected: HostArray) -> float:
    """As a share of the largest expected element."""
    if actual.dtype != expected.dtype:
        return float("inf")
    return largest_error(actual, expected) / (largest_size(expected) or 1.0)

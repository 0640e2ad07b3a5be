"""How two arrays differ, in words that name the worst element."""

from collections.abc import Iterator

import numpy as np

from minigraph.core.types import HostArray
from minigraph.verify.tolerances import Tolerance

_BLOCK = 2**14


def in_double(array: HostArray) -> HostArray:
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def element_name(flat_index: int, shape: tuple[int, ...]) -> str:
    return str([int(i) for i in np.unravel_index(flat_index, shape)])


def _blocks(*arrays: HostArray) -> Iterator[tuple[HostArray, ...]]:
    """Pieces that fit a cache, even as doubles, of arrays of one shape."""
    flat = [array.reshape(-1) for array in arrays]
    for start in range(0, flat[0].size, _BLOCK):
        yield tuple(array[start : start + _BLOCK] for array in flat)


def _unlike_blocks(actual: HostArray, expected: HostArray) -> Iterator[tuple[HostArray, ...]]:
    is_alike = actual.dtype == expected.dtype
    for a, b in _blocks(actual, expected):
        if not is_alike or a.tobytes() != b.tobytes():
            yield a, b


def _errors(actual: HostArray, expected: HostArray) -> HostArray:
    """0 where the two are equal or both nan, and inf where only one is nan."""
    if actual.dtype.kind in "biu" and expected.dtype.kind in "biu":
        exact = actual.astype(object) - expected.astype(object)  # a double cannot tell int64s apart
        return np.abs(np.asarray(exact, dtype=np.float64))
    a, b = in_double(actual), in_double(expected)
    with np.errstate(all="ignore"):
        errors: HostArray = np.abs(a - b)
    if (is_nan := np.isnan(errors)).any():
        are_alike = (a == b) | (np.isnan(a) & np.isnan(b))
        return np.where(is_nan, np.where(are_alike, 0.0, np.inf), errors)
    return errors


def largest_error(actual: HostArray, expected: HostArray) -> float:
    if actual.shape != expected.shape:
        return float("inf")
    return max(
        (float(_errors(a, b).max()) for a, b in _unlike_blocks(actual, expected)), default=0.0
    )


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


def are_identical(a: HostArray, b: HostArray) -> bool:
    """Whether dtype, shape and every bit agree. So nan can equal nan, and 0.0 is not -0.0."""
    if a.dtype != b.dtype or a.shape != b.shape:
        return False
    return a.tobytes() == b.tobytes() if a.size <= _BLOCK else not any(_unlike_blocks(a, b))


def bit_difference(actual: HostArray, expected: HostArray) -> str | None:
    if are_identical(actual, expected):
        return None
    if actual.dtype != expected.dtype:
        return f"the dtype is {actual.dtype} against {expected.dtype}"
    if actual.shape != expected.shape:
        return _shape_difference(actual, expected)
    a, b = (np.frombuffer(x.tobytes(), np.uint8).reshape(*x.shape, -1) for x in (actual, expected))
    return _worst(actual, expected, np.asarray((a != b).any(axis=-1)))


def tolerance_difference(
    actual: HostArray, expected: HostArray, tolerance: Tolerance, equal_nan: bool
) -> str | None:
    if actual.shape != expected.shape:
        return _shape_difference(actual, expected)
    if any(_beyond(a, b, tolerance).any() for a, b in _unlike_blocks(actual, expected)):
        limits = f"rtol {tolerance.rtol:.3g}, atol {tolerance.atol:.3g}"
        return f"{_worst(actual, expected, _beyond(actual, expected, tolerance))} ({limits})"
    if not equal_nan and (nans := expected != expected).any():
        first = element_name(int(np.argmax(nans)), expected.shape)
        return f"element {first} is nan in both; pass equal_nan=True if that is meant"
    return None


def _beyond(actual: HostArray, expected: HostArray, tolerance: Tolerance) -> HostArray:
    allowed = tolerance.atol + tolerance.rtol * _finite_sizes(expected)
    return np.asarray(_errors(actual, expected) > allowed)


def _finite_sizes(array: HostArray) -> HostArray:
    sizes = np.abs(in_double(array))
    return sizes if sizes.max(initial=0.0) < np.inf else np.where(sizes < np.inf, sizes, 0.0)


def largest_size(array: HostArray) -> float:
    """Of its finite elements."""
    return max((float(_finite_sizes(block).max()) for [block] in _blocks(array)), default=0.0)


def relative_error(actual: HostArray, expected: HostArray) -> float:
    """As a share of the largest expected element."""
    if actual.dtype != expected.dtype:
        return float("inf")
    return largest_error(actual, expected) / (largest_size(expected) or 1.0)

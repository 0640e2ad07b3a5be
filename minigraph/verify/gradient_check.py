"""Checking a gradient against finite differences, in double precision.

The outputs are folded into one number by random cotangents, and its slope is measured along a few
random directions: two runs each, whatever the size. If one disagrees, so it goes with each half of
the elements, down to a few, which are checked one by one. That verdict is the one that counts,
since a direction may have crossed a kink.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from minigraph.core.types import HostArray
from minigraph.verify.compare import element_name
from minigraph.verify.tolerances import FINITE_DIFFERENCE_RTOL, FINITE_DIFFERENCE_STEP

_DIRECTIONS = 2
_FEW = 32
_ENOUGH_FAILURES = 200
_EPSILON = float(np.finfo(np.float64).eps)


def random_weights(rng: "np.random.Generator", like: HostArray) -> HostArray:
    """Of either sign and never near 0, so that no element's error can hide."""

    def part() -> HostArray:
        return np.asarray(
            rng.uniform(0.5, 1.5, like.shape) * (2.0 * rng.integers(2, size=like.shape) - 1)
        )

    return np.asarray(part() + 1j * part()) if like.dtype.kind == "c" else part()


def _dot(a: HostArray, b: HostArray) -> float:
    return float(np.vdot(a, b).real)


@dataclass
class GradientCheck:
    """`evaluate` gives the outputs; `gradient` claims to be that of their weighted sum."""

    evaluate: Callable[[HostArray], Sequence[HostArray]]
    point: HostArray
    cotangents: Sequence[HostArray]
    gradient: HostArray
    step: float | None = None
    """The same for every element. By default it follows the size of each."""
    rtol: float = FINITE_DIFFERENCE_RTOL
    largest_error: float = 0.0

    def difference(self, rng: "np.random.Generator", exhaustive: bool = False) -> str | None:
        """None if the gradient is right, and otherwise what is wrong with its worst element."""
        every = range(self.point.size)
        with np.errstate(all="ignore"):
            suspects = iter(every) if exhaustive else self._suspects(rng, every)
            first = next(suspects, None)
            return None if first is None else self._worst_element(chain([first], suspects))

    def _suspects(self, rng: "np.random.Generator", among: range) -> Iterator[int]:
        def direction() -> HostArray:
            weights = random_weights(rng, self.point)
            weights.flat[: among.start] = weights.flat[among.stop :] = 0
            return weights

        if all(self._agrees_along(direction()) for _ in range(_DIRECTIONS)):
            return
        if len(among) <= _FEW:
            yield from among
        else:
            yield from self._suspects(rng, among[: len(among) // 2])
            yield from self._suspects(rng, among[len(among) // 2 :])

    def _agrees_along(self, weights: HostArray) -> bool:
        step = self.step or FINITE_DIFFERENCE_STEP
        direction = weights if self.step else weights * np.maximum(np.abs(self.point), 1.0)
        offset = step * direction
        rise, _ = self._rise(self.evaluate(self.point + offset), self.evaluate(self.point - offset))
        error = abs(rise / (2 * step) - _dot(self.gradient, direction))
        agrees = bool(error <= self.rtol * np.linalg.norm(self.gradient * direction) < np.inf)
        if agrees:
            self.largest_error = max(self.largest_error, error)
        return agrees

    def _rise(self, high: Sequence[HostArray], low: Sequence[HostArray]) -> tuple[float, float]:
        """The change in the weighted sum, and how much of it rounding can explain."""
        rise = noise = 0.0
        for every_weight, *both in zip(self.cotangents, high, low, strict=True):
            differs = np.flatnonzero(both[0] != both[1])  # few, when one element has been moved
            weights, after, before = (array.take(differs) for array in (every_weight, *both))
            if np.count_nonzero(were_nan := np.isnan(before)):
                moved = ~(were_nan & np.isnan(after))
                weights, after, before = weights[moved], after[moved], before[moved]
            rise += _dot(weights, after - before)
            noise += 4 * _EPSILON * _dot(np.abs(weights), np.abs(after))
        return rise, noise

    def _worst_element(self, indices: Iterable[int]) -> str | None:
        center = self.evaluate(self.point)
        units = (1.0, 1j) if self.point.dtype.kind == "c" else (1.0,)
        finite = np.abs(self.gradient[np.isfinite(self.gradient)])
        floor = 1e-3 * float(finite.max(initial=0.0))  # cancellation limits the smallest slopes
        failures = []
        for index in indices:
            for unit in units:
                claimed = float((self.gradient.flat[index] * np.conj(unit)).real)
                measured = []
                for slope, noise in self._slopes(index, unit, center):
                    measured.append(slope)
                    if abs(slope - claimed) <= self.rtol * max(abs(slope), floor) + noise < np.inf:
                        self.largest_error = max(self.largest_error, abs(slope - claimed))
                        break
                else:
                    error = float(
                        np.nan_to_num(abs(measured[0] - claimed), nan=np.inf, posinf=np.inf)
                    )
                    failures.append((error, -index, unit == 1j, claimed, measured[0]))
            if len(failures) >= _ENOUGH_FAILURES:
                break
        if not failures:
            return None
        self.largest_error, index, is_imaginary, claimed, slope = max(failures)
        return (
            f"{'at least ' * (len(failures) >= _ENOUGH_FAILURES)}"
            f"{len({failure[1] for failure in failures})} of {self.point.size} elements differ; "
            f"the worst is {'the imaginary part of ' * is_imaginary}element "
            f"{element_name(-index, self.point.shape)}: {claimed:.9g} against {slope:.9g}, "
            f"off by {self.largest_error:.3g}"
        )

    def _slopes(
        self, index: int, unit: complex, center: Sequence[HostArray]
    ) -> Iterator[tuple[float, float]]:
        """Estimates of one slope, each with its noise: the central one, then either side's.

        At a kink those are the values that a gradient may have; elsewhere they are all the same.
        """

        def at(offset: float) -> Sequence[HostArray]:
            moved = self.point.copy()
            moved.flat[index] += unit * offset
            return self.evaluate(moved)

        size = abs(self.point.flat[index])
        # The second step serves an element close to a pole, or with kinks on both sides.
        first = self.step or FINITE_DIFFERENCE_STEP * max(size, 1.0)
        for step in (first, first * min(max(size, 1e-3), 1.0) / 100):
            above, below = at(step), at(-step)
            rise, noise = self._rise(above, below)
            yield rise / (2 * step), noise / (2 * step)
            for signed_step, near in ((step, above), (-step, below)):
                one, noise = self._rise(near, center)
                two, _ = self._rise(at(2 * signed_step), center)
                yield (4 * one - two) / (2 * signed_step), 3 * noise / step

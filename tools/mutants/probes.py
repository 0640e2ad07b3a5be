"""Whether a kernel's mutant shows in a call, once its operands are filled with the worst values."""

from collections.abc import Callable, Iterator

import numpy as np

from minigraph.core import dtypes
from tools.mutants.arrays import Array, floats_in, results_of, with_floats
from tools.mutants.mutant import Mutant
from tools.mutants.sites import Sample

Probe = Callable[[list[Array]], Iterator[list[Array]]]
Pair = tuple[Array, Array]

_ROUNDING = {16: 1e-3, 32: 1e-5, 64: 1e-12}
"""By a float's bits. Not the tests' tolerances, or loosening those would shrink the count."""


def ties(floats: list[Array]) -> Iterator[list[Array]]:
    if all(x.dtype == np.float64 for x in floats):
        yield [np.full_like(x, 0.75) for x in floats]


def one_operand_of(value: float) -> Probe:
    def probe(floats: list[Array]) -> Iterator[list[Array]]:
        for chosen in floats if floats[0].dtype == np.float64 else ():
            yield [np.full_like(x, value if x is chosen else 0.75) for x in floats]

    return probe


def doubles(floats: list[Array]) -> Iterator[list[Array]]:
    rng = np.random.default_rng(0)
    yield [rng.uniform(0.1, 0.9, x.shape).astype(x.dtype) for x in floats]


def large_halves(floats: list[Array]) -> Iterator[list[Array]]:
    """Two of these overflow a float16, even where a third of the other sign would undo that."""
    if floats[0].dtype == np.float16:
        yield [np.full_like(x, 40000) for x in floats]
        yield [
            np.full_like(x, 40000 if 2 * n < len(floats) else -40000) for n, x in enumerate(floats)
        ]


def differs(right: Array, wrong: Array) -> bool:
    if right.shape != wrong.shape or not dtypes.as_dtype(right.dtype).is_inexact:
        return not np.array_equal(right, wrong)
    rtol = _ROUNDING[8 * right.real.itemsize]
    wide = np.complex128 if right.dtype.kind == "c" else np.float64
    return not np.allclose(wrong.astype(wide), right.astype(wide), rtol, rtol / 10, equal_nan=True)


def differs_finitely(right: Array, wrong: Array) -> bool:
    """Not just one infinity or nan for another, which is arithmetic and no convention."""
    return differs(right, wrong) and bool(np.isfinite(right).all() or np.isfinite(wrong).all())


def jumps(right: Array, wrong: Array) -> bool:
    return differs(right, wrong) and bool(np.isfinite(right).all() and np.isfinite(wrong).all())


def shows(
    mutant: Mutant, probe: Probe, is_wrong: Callable[[Array, Array], bool], sample: Sample
) -> bool:
    with np.errstate(all="ignore"):
        try:
            return any(is_wrong(*pair) for pair in _results(mutant, probe, sample))
        except ValueError:  # the mutant refuses what the kernel takes
            return True


def _results(mutant: Mutant, probe: Probe, sample: Sample) -> Iterator[Pair]:
    kernel = mutant.site.owner
    floats = floats_in(kernel, sample.call)
    for filled in probe(floats) if floats else [floats]:
        call = with_floats(kernel, sample.call, filled)
        try:
            right = call.to(kernel.compute)
        except ValueError:  # the kernel refuses such values
            continue
        wrong = mutant.run(kernel.compute, call, [])
        yield from zip(results_of(right), results_of(wrong), strict=True)

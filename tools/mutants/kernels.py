"""Bugs in a kernel. Both IRs share them, so only a test's reference can show one."""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any
from unittest import mock

import numpy as np

from minigraph.core import dtypes
from minigraph.kernels import precision
from minigraph.tracing import AnyKernel
from tools.mutants import conventions, probes, streams
from tools.mutants.arrays import Array, Rewrite, floats_in, results_of, with_floats, with_results
from tools.mutants.mutant import Mutant, Need
from tools.mutants.seeds.data import MOST_RESULTS
from tools.mutants.sites import Call, Sample, Site

_SINGLE: dict[Any, Any] = {np.dtype("float64"): "float32", np.dtype("complex128"): "complex64"}


def kernel_mutants(op: str, kernel: AnyKernel) -> Iterator[Mutant]:
    def mutant(kind: str, what: str, **parts: Any) -> Mutant:
        name = f"{op}, kernel {_name(kernel)}: {what}"
        return Mutant(op, kind, name, Site(kernel, "compute"), **parts)

    def of_results(
        kind: str, what: str, is_hit: Callable[[Array], bool], change: Callable[[Array], Array]
    ) -> Mutant:
        def shows_in(result: object) -> bool:
            return any(map(is_hit, results_of(result)))

        return mutant(
            kind,
            what,
            after=lambda _, r: with_results(
                r, [change(x) if is_hit(x) else x for x in results_of(r)]
            ),
            shows_in=shows_in,
        )

    def of_rank(what: str, lacking: str, is_hit: Callable[[Array], bool]) -> Mutant:
        made = of_results("0-D, zero-size", what, is_hit, np.ravel)
        made.needs = Need(lacking, lambda sample: made.shows_in(sample.result))
        return made

    def probed(
        made: Mutant, probe: probes.Probe, is_wrong: Callable[[Array, Array], bool], lacking: str
    ) -> Mutant:
        made.needs = Need(lacking, partial(probes.shows, made, probe, is_wrong))
        return made

    def convention(what: str, rewrite: Rewrite) -> Mutant:
        return mutant("convention", what, before=partial(_rewritten, kernel, rewrite))

    for index in range(MOST_RESULTS):
        yield mutant(
            "wrong values",
            f"result {index} is slightly wrong",
            after=partial(_perturbed, index),
            shows_in=partial(_has_elements, index),
            needs=Need("the kernel has no such result", partial(_gives_elements, index)),
        )

    tie = convention("ties are broken", conventions.without_ties)
    yield probed(tie, probes.ties, probes.jumps, "no result jumps at a tie")
    for sign, side, infinity in ((1, "positive", "inf"), (-1, "negative", "-inf")):
        zero = convention(f"0 counts as {side}", partial(conventions.without_zeros, sign))
        yield probed(zero, probes.one_operand_of(0.0), probes.jumps, "no result jumps at 0")
        nan = convention(f"nan counts as {infinity}", partial(conventions.without_nans, sign))
        lacking = "no finite result tells a nan from an infinity"
        yield probed(nan, probes.one_operand_of(np.nan), probes.differs_finitely, lacking)

    yield of_rank("a 0-D result is 1-D", "no result is 0-D", lambda x: not x.ndim)
    lacking = "no result of two or more dimensions is empty"
    yield of_rank("an empty result is 1-D", lacking, lambda x: x.ndim > 1 and not x.size)

    single = of_results(
        "precision",
        "a double has a float32's precision",
        lambda x: x.dtype in _SINGLE,
        lambda x: x.astype(_SINGLE[x.dtype]).astype(x.dtype),
    )
    yield probed(single, probes.doubles, probes.differs, "no result needs more than a float32")
    half = mutant(
        "precision",
        "16-bit floats are not widened",
        before=lambda call: call if any(x.itemsize == 2 for x in floats_in(kernel, call)) else None,
        during=lambda: mock.patch.object(precision, "compute_dtype", lambda dtype: dtype),
    )
    lacking = "the kernel takes no 16-bit floats, or widening changes no finite result"
    yield probed(half, probes.large_halves, probes.differs_finitely, lacking)

    if "stream" in kernel.names:
        shifted = partial(_with_next_ordinal, 1 + kernel.names.index("stream"))
        yield mutant(streams.KIND, "the stream has another ordinal", before=shifted)


@cache
def _name(kernel: AnyKernel) -> str:
    """After the variable that holds it, since many kernels share one function."""
    home = kernel.compute.__module__
    for module in [home, *sorted(name for name in sys.modules if name.startswith("minigraph."))]:
        for name, value in vars(sys.modules[module]).items():
            members = enumerate(value) if type(value) is tuple else ()
            for suffix, member in [("", value), *((f"[{n}]", m) for n, m in members)]:
                if member is kernel:
                    return f"{module.rpartition('.')[2]}.{name}{suffix}"
    return kernel.compute.__qualname__


def _has_elements(index: int, result: object) -> bool:
    return any(array.size for array in results_of(result)[index : index + 1])


def _gives_elements(index: int, sample: Sample) -> bool:
    return _has_elements(index, sample.result)


def _perturbed(index: int, call: Call, result: object) -> Any:
    results = results_of(result)
    wrong = results[index] = results[index].copy()
    if dtypes.as_dtype(wrong.dtype).is_inexact:
        wrong *= wrong.dtype.type(1.0001)
    else:
        wrong.flat[-1] ^= True
    return with_results(result, results)


def _rewritten(kernel: AnyKernel, rewrite: Rewrite, call: Call) -> Call | None:
    floats = floats_in(kernel, call)
    # A step in 16 bits is so large that a test could notice it anywhere, and not just at a tie.
    if not floats or any(x.itemsize == 2 for x in floats):
        return None
    moved = list(rewrite(floats))
    is_same = all(x.tobytes() == y.tobytes() for x, y in zip(floats, moved, strict=True))
    return None if is_same else with_floats(kernel, call, moved)


def _with_next_ordinal(position: int, call: Call) -> Call:
    args = list(call.args)
    seed, ordinal, run = args[position]
    args[position] = (seed, ordinal + 1, run)
    return Call(tuple(args), {})

"""Why a check that passed verifies nothing: almost any op would have passed it."""

from collections.abc import Iterable

from minigraph.core.types import HostArray
from minigraph.kernels.creation import batch_fill, filling
from minigraph.testing.op_case import OpCase
from minigraph.testing.routes import Built

LOOSE = "the tolerance lets zeros pass"
_FILLS = (filling.full, filling.full_like, batch_fill.full_batch_size_like)


def weakness(
    case: OpCase, built: Built, results: dict[str, HostArray], are_gradients: bool
) -> str | None:
    names = list(results) if are_gradients else [n for n in results if n in case.expected]
    names = [name for name in names if name != "XShape"] or list(results)
    if not any(results[name].size for name in names):
        return "the results are empty"
    made = built.program.trace().values
    calls = [getattr(made[built.fetches[name]], "call", None) for name in names]
    if all(call and call.kernel in _FILLS for call in calls):
        return None  # they are constant for any input
    if case.feed and _are_constant(case.feed.values()):
        return "the inputs are constant"
    if are_gradients:
        return None if any(results[name].any() for name in names) else "the gradients are zero"
    arrays = [results[name] for name in names]
    is_constant = any(array.size > 1 for array in arrays) and _are_constant(arrays)
    return "the results are constant" if is_constant else None


def _are_constant(arrays: Iterable[HostArray]) -> bool:
    """A lone element is as varied as it can be, unless it is 0."""

    def is_constant(x: HostArray) -> bool:
        return not x.any() or (x.size > 1 and bool((x == x.flat[0]).all() or (x != x).all()))

    return all(is_constant(x.flat[:64]) and is_constant(x) for x in arrays)  # the few tell early

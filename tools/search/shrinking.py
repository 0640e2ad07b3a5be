"""A greedy shrinker. Each check costs a run in Paddle, so the boldest steps come first."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from minigraph.core.types import HostArray
from tools.search.drafts import Accepted, Draft, counted
from tools.search.spelling import as_row

MOST_CHECKS = 60
_FEW = 8
"""Elements, which are then simplified one by one."""

Step = Callable[[Draft], Iterator[Draft]]


def shrunk(
    draft: Draft, accepted: Accepted, still_shows: Callable[[Accepted], bool]
) -> tuple[Draft, Accepted]:
    tried, checks = {as_row(draft)}, 0

    def improved_by(step: Step) -> bool:
        nonlocal draft, accepted, checks
        for simpler in step(draft):
            if checks < MOST_CHECKS and (row := as_row(simpler)) not in tried:
                tried.add(row)
                if candidate := simpler.accepted():
                    checks += 1
                    if still_shows(candidate):
                        draft, accepted = simpler, candidate
                        return True
        return False

    steps = (_fewer_arguments, _fewer_axes, _smaller_sizes, _plainer_attributes, _plainer_numbers)
    before = None
    while before is not draft:
        before = draft
        for step in steps:
            while improved_by(step):
                pass
    return draft, accepted


def _fewer_arguments(draft: Draft) -> Iterator[Draft]:
    """Lists of one length also lose an item together, as a slice's axes and bounds must."""
    if draft.has_open_sizes:
        yield replace(draft, has_open_sizes=False)
    yield from map(draft.without, draft.arguments)
    lists = {n: list(v) for n, v in draft.arguments.items() if isinstance(v, list | tuple)}
    for name, items in lists.items():
        for at in range(len(items)):
            alike = {n: v[:at] + v[at + 1 :] for n, v in lists.items() if len(v) == len(items)}
            yield draft.having(**alike)
            yield draft.having(**{name: alike[name]})


def _fewer_axes(draft: Draft) -> Iterator[Draft]:
    def without(x: HostArray, axis: int) -> HostArray:
        return np.resize(x, x.shape[:axis] + x.shape[axis + 1 :])

    for at, x in (data := draft.data).items():
        for axis in range(x.ndim):
            yield draft.holding({p: without(y, axis) for p, y in data.items() if y.ndim == x.ndim})
            yield draft.holding({at: without(x, axis)})


def _smaller_sizes(draft: Draft) -> Iterator[Draft]:
    """Axes of one size shrink together, and then each alone. A size of 0 is no simpler than 1."""
    data = draft.data

    def parts(size: int) -> list[slice]:
        ends = [slice(1), slice(-1, None), slice(size // 2), slice(size // 2, None)]
        return [*ends, slice(-1), slice(1, None)]

    for size in sorted({n for x in data.values() for n in x.shape if n > 1}, reverse=True):
        for part in parts(size):
            yield draft.holding(
                {
                    at: np.asarray(x[tuple(part if n == size else slice(None) for n in x.shape)])
                    for at, x in data.items()
                }
            )
    for at, x in data.items():
        for axis, size in enumerate(x.shape):
            for part in parts(size) if size > 1 else ():
                yield draft.holding({at: x[(slice(None),) * axis + (part,)]})
    yield draft.holding(
        {at: np.resize(x, [n or 1 for n in x.shape]) for at, x in data.items() if not x.size}
    )


def _plainer_attributes(draft: Draft) -> Iterator[Draft]:
    for name, value in draft.arguments.items():
        if isinstance(value, list | tuple):
            for at, item in enumerate(value):
                for plainer in _plainer(item):
                    yield draft.having(**{name: [*value[:at], plainer, *value[at + 1 :]]})
        yield from (draft.having(**{name: plainer}) for plainer in _plainer(value))


def _plainer(number: object) -> list[float]:
    if isinstance(number, bool) or not isinstance(number, int | float):
        return []
    ladder: list[float] = [1, 0, 2, -1, 3, -2, -3]
    return [
        type(number)(n) for n in (ladder[: ladder.index(number)] if number in ladder else ladder)
    ]


def _plainer_numbers(draft: Draft) -> Iterator[Draft]:
    doubles = {at: x for at, x in draft.data.items() if x.dtype == np.float64}
    yield draft.holding({at: x.astype(np.float32) for at, x in doubles.items()})
    odd = {at: x for at, x in draft.data.items() if not _is_plain(x)}
    for fill in (counted, np.ones_like):  # together, which keeps ties
        yield draft.holding({at: fill(x) for at, x in odd.items()})
    for at, x in draft.tensors.items():
        if at in draft.data:
            if np.array_equal(x, counted(x)):
                continue
            yield draft.holding({at: counted(x)})
        if (x == 1).all():
            continue
        yield draft.holding({at: np.ones_like(x)})
        for index in np.ndindex(x.shape) if x.size <= _FEW else ():
            for plainer in _plainer(x[index].item())[:4]:
                changed = x.copy()
                changed[index] = plainer
                yield draft.holding({at: changed})


def _is_plain(x: HostArray) -> bool:
    return np.array_equal(x, counted(x)) or bool((x == 1).all())

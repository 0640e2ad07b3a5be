"""The gradient of taking positions that the host knows. It gathers too, and so needs no atomics."""

import numpy as np
from numpy.typing import NDArray

from minigraph.tracing import Array, Arrays, Backend


def sum_by_source(
    xp: Backend, shares: Arrays, sources: NDArray[np.int64], count: int, axis: int
) -> Array:
    """For each of `count` positions along `axis`, the sum of the shares that were taken from it."""
    shape = shares[0].shape
    zeros = xp.zeros((*shape[:axis], 1, *shape[axis + 1 :]), dtype=shares[0].dtype)
    padded = xp.concatenate([*shares, zeros], axis)
    return xp.sum(xp.take(padded, xp.asarray(_readers(sources, count)), axis), axis=axis)


def _readers(sources: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """A column for each of `count` positions: where `sources` names it, padded with its length."""
    order = np.argsort(sources, kind="stable")
    columns = sources[order]
    rows = np.arange(len(sources)) - np.searchsorted(columns, columns)
    table = np.full((rows.max(initial=0) + 1, count), len(sources))
    table[rows, columns] = order
    return table

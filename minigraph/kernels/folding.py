"""Constant folding for kernels that only move elements, some of which may be unknown."""

import numpy as np
from numpy.typing import NDArray

from minigraph.core import shapes
from minigraph.tracing import Symbol

_MOST_ELEMENTS = 64


def known_elements(*vectors: Symbol) -> NDArray[np.object_] | None:
    """Short vectors end to end, with None for each unknown element. None if nothing is known."""
    sizes = [shapes.size(vector.shape) for vector in vectors]
    is_short = min(sizes) >= 0 and sum(sizes) <= _MOST_ELEMENTS
    if not is_short or any(v.ndim != 1 for v in vectors) or not any(v.known for v in vectors):
        return None
    parts = (vector.known or [None] * size for vector, size in zip(vectors, sizes, strict=True))
    return np.array([element for part in parts for element in part], object)

"""The one layout in which arrays are summed, since a library orders a sum by what it is given."""

import numpy as np

from minigraph.kernels.precision import widen
from minigraph.tracing import Array, Backend

# Of all that CUDA allocates. CUB, and maybe cuBLAS, takes another path at a less aligned address.
_ALIGNMENT = 256


def dense(xp: Backend, x: Array) -> Array:
    """`x` in C order and, on a device, as aligned as a copy of it would be."""
    x = xp.asarray(x, order="C")
    return x if xp is np or x.data.ptr % _ALIGNMENT == 0 else x.copy()


def canonical(xp: Backend, x: Array) -> Array:
    """`x` widened and dense. On the host, layout also decides which SIMD loop runs."""
    return dense(xp, widen(x))

"""Reading and writing the parts of a tensor that indices name. Every op of the family does this."""

import math
from collections.abc import Sequence
from functools import cached_property, reduce

from minigraph.core import dtypes, shapes
from minigraph.core.types import Shape
from minigraph.kernels.indices import Combine, Groups
from minigraph.kernels.precision import narrow, select, widen
from minigraph.tracing import Array, Backend, Symbol


def require_indices(index: Symbol, what: str = "index") -> None:
    dtypes.require(index.dtype, dtypes.INDICES, what)


def require_shape(what: str, given: Shape, wanted: Shape) -> None:
    if not shapes.compatible(given, wanted):
        raise ValueError(f"{what} must have the shape {list(wanted)}, but has {list(given)}")


class Places:
    """`subscripts` hold positions on the leading axes of a tensor of `shape`, and broadcast.

    With those axes as one, and the rest as another, the tensor is a matrix and each place a row.
    """

    def __init__(self, xp: Backend, shape: Shape, subscripts: Sequence[Array]) -> None:
        self._xp, self._whole = xp, shape
        leading, rest = shape[: len(subscripts)], shape[len(subscripts) :]
        self.count, self._width = math.prod(leading), math.prod(rest)
        listed = reduce(shapes.broadcast, (each.shape for each in subscripts))
        self.shape = (*listed, *rest)
        """Of all that is in the places."""
        rows = subscripts[0]
        for positions, size in zip(subscripts[1:], leading[1:], strict=True):
            rows = rows * size + positions
        self.rows = rows.reshape(-1)

    @cached_property
    def groups(self) -> Groups:
        return Groups(self._xp, self.rows, self.count)

    def _matrix(self, x: Array) -> Array:
        return x.reshape(self.count, self._width)

    def _listed(self, values: Array) -> Array:
        return values.reshape(self.rows.size, self._width)

    def read(self, x: Array) -> Array:
        return self._xp.take(self._matrix(x), self.rows, axis=0).reshape(self.shape)

    def read_grad(self, out_grad: Array) -> Array:
        sums = self.groups.combined(self._listed(widen(out_grad)), self._xp.add)
        return narrow(sums, out_grad).reshape(self._whole)

    def assigned(self, x: Array, values: Array) -> Array:
        """Of several values for one place, the last stays."""
        xp, last = self._xp, self.groups.last_rows()
        both = xp.concatenate([self._matrix(x), self._listed(values)])
        sources = xp.where(last < 0, xp.arange(self.count), self.count + last)
        return xp.take(both, sources, axis=0).reshape(self._whole)

    def assigned_grad(self, out_grad: Array) -> Array:
        """For the values. One that a later one overwrites has no effect."""
        xp = self._xp
        stays = xp.take(self.groups.last_rows(), self.rows, axis=0) == xp.arange(self.rows.size)
        grads = select(xp, stays[:, None], self._listed(widen(self.read(out_grad))))
        return narrow(grads, out_grad).reshape(self.shape)

    def cleared(self, x: Array) -> Array:
        kept = select(self._xp, self.groups.sizes[:, None] == 0, self._matrix(widen(x)))
        return narrow(kept, x).reshape(self._whole)

    def merged(self, x: Array, values: Array, combine: Combine, includes_x: bool = True) -> Array:
        """`x`, with each place's values combined, and then with what was there."""
        xp, old = self._xp, self._matrix(widen(x))
        new = self.groups.combined(self._listed(widen(values)), combine)
        new = combine(old, new) if includes_x else new
        return narrow(xp.where(self.groups.sizes[:, None] > 0, new, old), x).reshape(self._whole)

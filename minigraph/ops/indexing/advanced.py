"""The part of a subscript that tensors of indices and masks make, as NumPy defines it.

The tensors broadcast. Their axes take the place of those that they index if these are adjacent,
and otherwise come first.
"""

from collections.abc import Mapping

from minigraph.core import dtypes, shapes
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ops.indexing.index_put import index_put
from minigraph.ops.indexing.masks import nonzero_op, positions_of
from minigraph.ops.indexing.points import gather_nd
from minigraph.ops.manipulation.gather import gather
from minigraph.ops.manipulation.stack import stack
from minigraph.ops.manipulation.transpose import transpose
from minigraph.ops.manipulation.views import unsqueeze
from minigraph.ops.manipulation.where import in_one_shape
from minigraph.ops.math.cast import cast_if_needed


def is_mask(index: Operand) -> bool:
    return index.dtype is dtypes.bool_


def _permuted(x: Operand, perm: list[int]) -> Operand:
    return x if perm == sorted(perm) else transpose(x, perm)


def _inverse(perm: list[int]) -> list[int]:
    return [perm.index(axis) for axis in range(len(perm))]


class Selection:
    """Of `x`, by tensors, each under the first axis that it indexes."""

    def __init__(self, x: Operand, indices: Mapping[int, Operand]) -> None:
        self._x, self._indices, axes = x, list(indices.values()), list[int]()
        for axis, index in indices.items():
            sizes = x.shape[axis : axis + (index.ndim if is_mask(index) else 1)]
            if is_mask(index) and not shapes.compatible(index.shape, sizes):
                raise IndexError(
                    f"a mask of shape {list(index.shape)} does not fit the sizes {list(sizes)}"
                )
            axes += range(axis, axis + len(sizes))
        others = [axis for axis in range(x.ndim) if axis not in axes]
        self._to_the_front = axes + others

        rank = max(1 if is_mask(index) else index.ndim for index in self._indices)
        at = axes[0] if axes[-1] - axes[0] == len(axes) - 1 else 0
        rest = range(rank, rank + len(others))
        self._into_place = [*rest[:at], *range(rank), *rest[at:]]

    def read(self) -> Operand:
        [first, *more] = self._indices
        if not more and not is_mask(first) and first.ndim == 1:
            return gather(self._x, first, self._to_the_front[0])
        taken = gather_nd(_permuted(self._x, self._to_the_front), self._points())
        return _permuted(taken, self._into_place)

    def assigned(self, value: Operand) -> Operand:
        perm = _inverse(self._into_place)
        if perm != sorted(perm) and shapes.size(value.shape) != 1:
            missing = list(range(len(perm) - value.ndim))
            value = transpose(unsqueeze(value, missing) if missing else value, perm)
        changed = index_put(_permuted(self._x, self._to_the_front), self._indices, value)
        return _permuted(changed, _inverse(self._to_the_front))

    def _points(self) -> Operand:
        [first, *more] = self._indices
        if not more:
            return emit(nonzero_op, first) if is_mask(first) else unsqueeze(first, -1)
        columns = list[Operand]()
        for index in self._indices:
            columns += (
                positions_of(index) if is_mask(index) else [cast_if_needed(index, dtypes.int64)]
            )
        return stack(in_one_shape(emit, columns), -1)

"""Scattering in ONNX, all by ScatterElements.

ONNX Runtime runs that in order. It shares ScatterND's rows among threads, which race for a place
that is named twice.
"""

from collections.abc import Sequence

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.onnx_rules import OnnxBuilder, Wire

_REDUCTIONS = {"mean": "add", "multiply": "mul", "amax": "max", "amin": "min"}


def size_of(onnx: OnnxBuilder, x: Wire, axis: int) -> Wire:
    return onnx("Gather", onnx("Shape", x), onnx.constant(axis, dtypes.int64))


def ordinals(onnx: OnnxBuilder, x: Wire) -> Wire:
    """0, 1, 2 and so on, in the shape of `x`."""
    zero, one = (onnx.constant(n, dtypes.int64) for n in (0, 1))
    return shaped_like(onnx, onnx("Range", zero, onnx("Size", x), one), x)


def shaped_like(onnx: OnnxBuilder, x: Wire, other: Wire) -> Wire:
    return onnx("Reshape", x, onnx("Shape", other), allowzero=1)


def filled_like(onnx: OnnxBuilder, other: Wire, number: int, dtype: DType) -> Wire:
    return onnx("Expand", onnx.constant(number, dtype), onnx("Shape", other))


class Scatter:
    """Into `x` along an axis, with an index for each value, as `put_along_axis` does it."""

    def __init__(self, onnx: OnnxBuilder, dtype: DType, index: Wire, axis: int) -> None:
        self._onnx, self._dtype, self._index, self._axis = onnx, dtype, index, axis

    def __call__(self, x: Wire, values: Wire, reduce: str, includes_x: bool = True) -> Wire:
        onnx, dtype = self._onnx, self._dtype
        if reduce == "assign":
            return self._put(x, self._last_of_each_place(x, values))
        onnx.require(dtype is not dtypes.bool_, "ONNX cannot add bools")
        onnx.require(reduce != "mean" or dtype.is_inexact, "it takes a mean of integers")
        if dtype is not dtypes.float16:
            return self._reduced(x, values, reduce, includes_x, dtype)
        x, values = (onnx.cast(each, dtypes.float32) for each in (x, values))
        return onnx.cast(self._reduced(x, values, reduce, includes_x, dtypes.float32), dtype)

    def _put(self, x: Wire, values: Wire, reduction: str = "none") -> Wire:
        return self._onnx(
            "ScatterElements", x, self._index, values, axis=self._axis, reduction=reduction
        )

    def _last_of_each_place(self, x: Wire, values: Wire) -> Wire:
        """ONNX does not say which of a place's values stays, so each becomes the last."""
        onnx = self._onnx
        latest = self._put(filled_like(onnx, x, 0, dtypes.int64), ordinals(onnx, values), "max")
        sources = onnx("GatherElements", latest, self._index, axis=self._axis)
        return onnx("Gather", onnx("Reshape", values, [-1]), sources)

    def _reduced(self, x: Wire, values: Wire, reduce: str, includes_x: bool, dtype: DType) -> Wire:
        onnx, reduction = self._onnx, _REDUCTIONS.get(reduce, reduce)
        if not includes_x:  # it gives way to what changes no result
            neutral = filled_like(onnx, values, int(reduction == "mul"), dtype)
            x = self._put(x, values if reduction in ("max", "min") else neutral)
        merged = self._put(x, values, reduction)
        if reduce != "mean":
            return merged
        ones = filled_like(onnx, values, 1, dtype)
        terms = self._put(filled_like(onnx, x, int(includes_x), dtype), ones, "add")
        return onnx("Div", merged, onnx("Max", terms, onnx.constant(1, dtype)))


def scatter_rows(
    onnx: OnnxBuilder,
    dtype: DType,
    x: Wire,
    subscripts: Sequence[Wire],
    values: Wire,
    reduce: str,
    includes_x: bool = True,
) -> Wire:
    """With positions on each leading axis. The values broadcast to all that those select."""
    rows = onnx.cast(subscripts[0], dtypes.int64)  # if negative, it counts from the end as a whole
    for axis, given in enumerate(subscripts[1:], 1):
        size, positions = size_of(onnx, x, axis), onnx.cast(given, dtypes.int64)
        rows = onnx("Add", onnx("Mul", rows, size), onnx("Mod", positions, size))
    matrix, column = onnx("Flatten", x, axis=len(subscripts)), onnx("Reshape", rows, [-1, 1])
    selected = onnx("Concat", onnx("Shape", rows), onnx("Shape", x, start=len(subscripts)), axis=0)
    width = onnx("Shape", matrix, start=1)
    index = onnx("Expand", column, width)
    values = shaped_like(onnx, onnx("Expand", values, selected), index)
    return shaped_like(onnx, Scatter(onnx, dtype, index, 0)(matrix, values, reduce, includes_x), x)


def columns_of(onnx: OnnxBuilder, points: Wire, depth: int, axis: int = -1) -> list[Wire]:
    positions = (onnx.constant(n, dtypes.int64) for n in range(depth))
    return [onnx("Gather", points, n, axis=axis) for n in positions]

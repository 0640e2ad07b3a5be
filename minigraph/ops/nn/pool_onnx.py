"""Pooling in ONNX. It has no adaptive windows, so those of several sizes are gathered."""

from minigraph.core.dtypes import DType, int32, int64
from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn.pooling import Settings
from minigraph.kernels.nn.windows import nchw_shape
from minigraph.ops.nn.onnx_windows import Windowed, channels_first, window_attributes
from minigraph.ops.nn.pool import POOL, POOL_WITH_INDEX, is_max
from minigraph.tracing import Ints


def _sliding(
    onnx: OnnxBuilder, op: Windowed, x: Operand, taps: Ints, round_up: bool, counts_padding: bool
) -> dict[str, object]:
    count, lengths = len(taps), nchw_shape(x.shape, op.data_format)[2:]
    how = window_attributes(onnx, op, x, taps, (1,) * count, round_up)
    del how["dilations"]
    pads = how.get("pads", ())
    is_inside = all(pad < size for pad, size in zip(pads, taps * 2, strict=False))
    onnx.require(is_inside, "a window may lie wholly in the padding")
    if not counts_padding or (pads and not any(pads[:count])):
        return how
    sizes = zip(lengths, pads, taps, strict=False)
    fits = all(n != OPEN or size <= 1 + 2 * pad for n, pad, size in sizes)
    onnx.require(fits, "it counts padding, and a window may be larger than the image")
    onnx.require(pads and pads[:count] == pads[count:], "it counts padding that is uneven")
    return how | {"count_include_pad": 1}


def _dividing(lengths: Ints, stops: Ints) -> dict[str, object]:
    """The attributes for adaptive windows that are known to be of one size, or else none."""
    pairs = list(zip(lengths, stops, strict=True))
    if any(length < 1 or length % count for length, count in pairs):
        return {}
    taps = [length // count for length, count in pairs]
    return {"kernel_shape": taps, "strides": taps}


class _Bins:
    """Adaptive windows along an axis, each filled up to the longest with its own last pixel."""

    def __init__(self, onnx: OnnxBuilder, x: Wire, axis: int, stops: int) -> None:
        self.onnx, self.axis = onnx, axis
        zero, one, count = (onnx.constant(n, int64) for n in (0, 1, stops))
        length = onnx("Shape", x, start=axis, end=axis + 1)
        first = onnx("Mul", onnx.constant([[stop] for stop in range(stops)], int64), length)
        starts = onnx("Div", first, count)
        lasts = onnx("Div", onnx("Sub", onnx("Add", first, length), one), count)
        self.extents = onnx("Add", onnx("Sub", lasts, starts), one)
        taps = onnx("Range", zero, onnx("ReduceMax", self.extents, keepdims=0), one)
        self.is_inside = onnx("Less", taps, self.extents)
        self.pixels = onnx("Min", onnx("Add", starts, taps), lasts)

    def windows(self, x: Wire) -> Wire:
        return self.onnx("Gather", x, self.pixels, axis=self.axis)

    def maxima(self, x: Wire) -> Wire:
        return self.onnx("ReduceMax", self.windows(x), [self.axis + 1], keepdims=0)

    def at_maxima(self, x: Wire, positions: Wire) -> Wire:
        onnx, taps = self.onnx, self.axis + 1
        best = onnx("ArgMax", self.windows(x), axis=taps)
        found = onnx("GatherElements", self.windows(positions), best, axis=taps)
        return onnx("Squeeze", found, [taps])

    def means(self, x: Wire, rank: int, dtype: DType) -> Wire:
        onnx, ones = self.onnx, [1] * (rank - self.axis - 1)
        is_inside = onnx("Reshape", self.is_inside, [0, 0, *ones])
        terms = onnx("Where", is_inside, self.windows(x), 0)
        extents = onnx("Reshape", onnx.cast(self.extents, dtype), [0, *ones])
        return onnx("Div", onnx("ReduceSum", terms, [self.axis + 1], keepdims=0), extents)


@to_onnx(POOL[2])
@to_onnx(POOL[3])
def _(onnx: OnnxBuilder, op: Pir.pool2d) -> Wire:
    onnx.require(not (op.global_pooling and op.adaptive), "it is both global and adaptive")
    takes_maxima = is_max(op.pooling_type)
    type = "MaxPool" if takes_maxima else "AveragePool"

    def pooled(x: Wire) -> Wire:
        if op.global_pooling:
            return onnx(f"Global{type}", x)
        size = onnx.fixed(op.kernel_size, "size")
        if not op.adaptive:
            counts_padding = not (takes_maxima or op.exclusive)
            return onnx(type, x, **_sliding(onnx, op, op.x, size, op.ceil_mode, counts_padding))
        if set(size) == {1}:
            return onnx(f"Global{type}", x)
        if how := _dividing(nchw_shape(op.x.shape, op.data_format)[2:], size):
            return onnx(type, x, **how)
        for axis, stops in enumerate(size, 2):
            bins = _Bins(onnx, x, axis, stops)
            x = bins.maxima(x) if takes_maxima else bins.means(x, op.x.ndim, op.x.dtype)
        return x

    return channels_first(onnx, op.x, op.data_format, pooled)


@to_onnx(POOL_WITH_INDEX[2])
@to_onnx(POOL_WITH_INDEX[3])
def _(onnx: OnnxBuilder, op: Pir.max_pool2d_with_index) -> tuple[Wire, Wire]:
    onnx.require(not (op.global_pooling and op.adaptive), "it is both global and adaptive")
    lengths = onnx("Shape", op.x, start=2)
    area = onnx("ReduceProd", lengths, keepdims=0)
    size = (1,) * len(op.kernel_size) if op.global_pooling else op.kernel_size
    if op.adaptive or op.global_pooling:
        how = _dividing(op.x.shape[2:], size)
    else:
        how = _sliding(onnx, Settings(op.strides, op.paddings), op.x, size, op.ceil_mode, False)
    if how:  # ONNX counts through the whole tensor
        maxima, indices = onnx("MaxPool", op.x, outputs=2, **how)
        return maxima, onnx.cast(onnx("Mod", indices, area), int32)
    in_order = onnx("Range", onnx.constant(0, int64), area, onnx.constant(1, int64))
    maxima, indices = op.x, onnx("Expand", onnx("Reshape", in_order, lengths), onnx("Shape", op.x))
    for axis, stops in reversed(list(enumerate(size, 2))):
        bins = _Bins(onnx, op.x, axis, stops)
        maxima, indices = bins.maxima(maxima), bins.at_maxima(maxima, indices)
    return maxima, onnx.cast(indices, int32)

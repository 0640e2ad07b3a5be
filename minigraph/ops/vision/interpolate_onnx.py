"""Interpolation in ONNX."""

import math
from collections.abc import Sequence

from minigraph.core.dtypes import float32, float64, int64
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision.resampling import SHARPNESS, Sampling, spatial_axes
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.ops.vision.interpolate import BY_METHOD
from minigraph.ops.vision.interpolate_history import is_short


def _positions(how: Sampling) -> str:
    if how.is_by_centres:
        return "half_pixel" if how.centres_a_lone_pixel else "pytorch_half_pixel"
    return "align_corners" if how.align_corners else "asymmetric"


def _resized(onnx: OnnxBuilder, op: Pir.bilinear_interp) -> Wire:
    how = Sampling(op.data_format, op.interp_method, op.align_corners, op.align_mode)
    is_nearest, is_cubic = how.method == "nearest", how.method == "bicubic"
    onnx.require(not (is_nearest and op.align_corners), "ONNX rounds its positions otherwise")
    onnx.require(is_nearest or op.x.dtype is not float64, "ONNX weighs pixels in float32")
    attributes = {
        "mode": "nearest" if is_nearest else "linear",
        "nearest_mode": "floor",
        "coordinate_transformation_mode": _positions(how),
    }
    scale, sizes = _scale_or_sizes(onnx, op)

    def resized(x: Wire) -> Wire:
        if is_cubic:
            y = onnx.cast(x, float32)
            for axis in (3, 2):
                y = _cubic(onnx, y, axis, scale[axis - 2] if sizes is None else sizes, how)
            return onnx.cast(y, op.x.dtype)
        if sizes is None:
            return onnx("Resize", x, None, onnx.constant([1, 1, *scale], float32), **attributes)
        if is_nearest:
            for axis in range(2, op.x.ndim):
                x = _nearest(onnx, x, sizes, axis)
            return x
        shape = onnx("Concat", onnx("Shape", x, end=2), sizes, axis=0)
        return onnx("Resize", x, None, None, shape, **attributes)

    return channels_first(onnx, op.x, op.data_format, resized)


for _op in BY_METHOD.values():
    to_onnx(_op)(_resized)


def _scale_or_sizes(
    onnx: OnnxBuilder, op: Pir.bilinear_interp
) -> tuple[Sequence[float], Wire | None]:
    """Only with a power of two is dividing by the scale, as ONNX does, the same as our way."""
    scale = [float(kinds.real(factor)) for factor in op.scale]
    if op.size_tensor:
        return (), onnx.ints(op.size_tensor)
    onnx.require(op.scale_tensor is None, "a tensor gives its scale")
    if op.out_size is not None:
        onnx.require(not scale, "it has both a size and a scale")
        return (), onnx.ints(op.out_size)
    if not scale:
        return (), onnx.ints([op.out_d, op.out_h, op.out_w][2 - op.x.ndim :])
    if all(math.log2(factor) % 1 == 0 for factor in scale) and not op.align_corners:
        return scale, None
    axes = spatial_axes(op.x.ndim, op.data_format)
    old = onnx("Shape", op.x, start=axes.start, end=axes.stop)
    if all(factor % 1 == 0 for factor in scale):
        return (), onnx("Mul", old, list(map(int, scale)))
    if op.align_corners and all(map(is_short, scale)):  # the sizes alone then space the pixels
        return (), onnx("Div", onnx("Mul", old, [int(256 * factor) for factor in scale]), [256])
    lengths = [op.x.shape[axis] for axis in axes]
    sizes = [length * factor for length, factor in zip(lengths, scale, strict=True)]
    is_whole = OPEN not in lengths and all(size % 1 == 0 for size in sizes)
    onnx.require(is_whole, "its scale is not known to give whole sizes")
    return (), onnx.ints(list(map(int, sizes)))


def _nearest(onnx: OnnxBuilder, x: Wire, sizes: Wire, axis: int) -> Wire:
    """The kernel's own arithmetic, since another rounding would pick another pixel."""
    zero, one = (onnx.constant(n, int64) for n in (0, 1))
    old = onnx("Gather", onnx("Shape", x), onnx.constant(axis, int64))
    new = onnx("Gather", sizes, onnx.constant(axis - 2, int64))
    spacing = onnx.cast(onnx("Div", onnx.cast(old, float64), onnx.cast(new, float64)), float32)
    positions = onnx("Mul", onnx.cast(onnx("Range", zero, new, one), float32), spacing)
    inside = onnx("Min", onnx.cast(positions, int64), onnx("Sub", old, one))
    return onnx("Gather", x, inside, axis=axis)


def _cubic(onnx: OnnxBuilder, x: Wire, axis: int, to: float | Wire, how: Sampling) -> Wire:
    """By a scale or to sizes. ONNX Runtime's own fails between transposes, and on a lone pixel."""

    def of(type: str, *inputs: Wire | float | list[int]) -> Wire:
        """With its numbers in float32, whatever the op's dtype."""
        wires = (n if isinstance(n, Wire) else onnx.constant(n, float32) for n in inputs)
        return onnx(type, *wires)

    old = onnx.cast(onnx("Gather", onnx("Shape", x), onnx.constant(axis, int64)), float32)
    if isinstance(to, float):
        new, spacing = of("Floor", of("Mul", old, to)), onnx.constant(1 / to, float32)
    else:
        new = onnx.cast(onnx("Gather", to, onnx.constant(axis - 2, int64)), float32)
        spacing = of("Div", old, new)
    last, gaps = of("Sub", old, 1), of("Sub", new, 1)
    if how.align_corners:
        spacing = of("Div", last, of("Max", gaps, 1))
    shift, steps = 0.5 * how.is_by_centres, onnx("Unsqueeze", of("Range", 0, new, 1), [1])
    spacing = of("Mul", spacing, of("Min", gaps, 1))
    positions = of("Sub", of("Mul", of("Add", steps, shift), spacing), shift)
    pixels = of("Add", of("Floor", positions), [-1, 0, 1, 2])
    distance = of("Abs", of("Sub", positions, pixels))
    near = of("Sub", of("Mul", of("Sub", of("Mul", distance, SHARPNESS + 2), 1), distance), 1)
    far = of("Mul", of("Pow", of("Sub", distance, 2), 2), SHARPNESS)
    weights = of("Mul", of("Where", of("Less", distance, 1), near, far), of("Sub", distance, 1))
    taken = onnx("Gather", x, onnx.cast(of("Clip", pixels, 0, last), int64), axis=axis)
    shares = of("Mul", taken, onnx("Reshape", weights, [0, 0] + [1] * (3 - axis)))
    return onnx("ReduceSum", shares, [axis + 1], keepdims=0)

"""Interpolation in ONNX."""

from collections.abc import Sequence

from minigraph.core.dtypes import float32, float64, int64
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision.resampling import spatial_axes
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.ops.vision.interpolate import BY_METHOD


@to_onnx(BY_METHOD["nearest"], ranks=range(4, 5))
@to_onnx(BY_METHOD["bilinear"], ranks=range(4, 5))
def _(onnx: OnnxBuilder, op: Pir.bilinear_interp) -> Wire:
    is_nearest = op.interp_method == "nearest"
    onnx.require(not (is_nearest and op.align_corners), "ONNX rounds its positions otherwise")
    onnx.require(is_nearest or op.x.dtype is not float64, "ONNX weighs pixels in float32")
    by_centres = op.align_mode == 0 and not is_nearest
    positions = "pytorch_half_pixel" if by_centres else "asymmetric"
    how = {
        "mode": "nearest" if is_nearest else "linear",
        "nearest_mode": "floor",
        "coordinate_transformation_mode": "align_corners" if op.align_corners else positions,
    }
    scale, sizes = _scale_or_sizes(onnx, op)

    def resized(x: Wire) -> Wire:
        if sizes is None:
            return onnx("Resize", x, None, onnx.constant([1, 1, *scale], float32), **how)
        if is_nearest:
            return _nearest(onnx, _nearest(onnx, x, sizes, 2), sizes, 3)
        shape = onnx("Concat", onnx("Shape", x, end=2), sizes, axis=0)
        return onnx("Resize", x, None, None, shape, **how)

    return channels_first(onnx, op.x, op.data_format, resized)


def _scale_or_sizes(
    onnx: OnnxBuilder, op: Pir.bilinear_interp
) -> tuple[Sequence[float], Wire | None]:
    """Only with a power of two is dividing by the scale, as ONNX does, the same as our way."""
    scale = [kinds.real(factor) for factor in op.scale]
    if op.size_tensor:
        return (), onnx.ints(op.size_tensor)
    onnx.require(op.scale_tensor is None, "a tensor gives its scale")
    if op.out_size is not None:
        onnx.require(not scale, "it has both a size and a scale")
        return (), onnx.ints(op.out_size)
    if not scale:
        return (), onnx.ints([op.out_h, op.out_w])
    if all(factor in (1, 2, 4, 8, 16, 32, 64) for factor in scale):
        return scale, None
    axes = spatial_axes(4, op.data_format)
    if all(factor % 1 == 0 for factor in scale):
        old = onnx("Shape", op.x, start=axes.start, end=axes.stop)
        return (), onnx("Mul", old, list(map(int, scale)))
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

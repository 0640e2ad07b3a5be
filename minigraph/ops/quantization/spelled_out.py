"""The kernels' steps as PIR's plain ops, which keep every bit, for a release that lacks the op."""

from minigraph.core.dtypes import DType, float32
from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.kernels.quantization.levels import NEGLIGIBLE, NUDGE, TO_EVEN, WHOLE_TENSOR
from minigraph.ops.math.rounding_releases import away_from_zero, to_even


def converted(build: Build, x: Operand, dtype: DType) -> Operand:
    return x if x.dtype is dtype else build("pd_op.cast", x, dtype)


def _along(build: Build, scale: Operand, x: Operand, axis: int) -> Operand:
    shape = [1] * x.ndim
    if axis != WHOLE_TENSOR:
        shape[axis] = -1
    return build("pd_op.reshape", converted(build, scale, x.dtype), shape)


def quantized(
    build: Build, x: Operand, scale: Operand, axis: int, top: int, round_type: int
) -> Operand:
    """In float32."""

    def number(value: float) -> Operand:
        return build("pd_op.full", (), value, float32)

    x = converted(build, x, float32)
    scale = _along(build, scale, x, axis)
    is_negligible = build("pd_op.less_equal", scale, number(NEGLIGIBLE))
    divisor = build("pd_op.where", is_negligible, build("pd_op.add", scale, number(NUDGE)), scale)
    gain = build("pd_op.multiply", build("pd_op.reciprocal", divisor), number(top))
    if round_type == TO_EVEN:
        return build("pd_op.clip", to_even(build, build("pd_op.multiply", x, gain)), -top - 1, top)
    least = build(
        "pd_op.multiply", build("pd_op.full_like", x, -1), scale
    )  # `where` takes one shape
    is_below = build("pd_op.less_than", x, least)
    clipped = build("pd_op.where", is_below, least, build("pd_op.minimum", x, scale))
    return away_from_zero(build, build("pd_op.multiply", clipped, gain))


def dequantized(build: Build, levels: Operand, scale: Operand, axis: int, top: int) -> Operand:
    """In float32, or in float64 for such a scale."""
    levels = converted(build, levels, scale.dtype if scale.dtype.bits > 16 else float32)
    values = build("pd_op.multiply", levels, _along(build, scale, levels, axis))
    return build("pd_op.divide", values, build("pd_op.full", (), top, values.dtype))

"""The fake dequantisers, which turn levels, or sums of their products, back into values."""

from math import prod

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Checkpoint, NewAttr
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.declaration import op
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.quantization import levels
from minigraph.kernels.quantization.levels import WHOLE_TENSOR, top_level
from minigraph.ops.quantization import onnx_steps
from minigraph.tracing import Ints, Symbol


@op("fake_dequantize_max_abs", dtypes=FLOATS, differentiable=False)
def dequantize_op(x: Symbol, scale: Symbol, *, max_range: float) -> Symbol:
    same_dtype((x, scale), FLOATS)
    return levels.dequantize(x, [scale], WHOLE_TENSOR, max_range)


def _axis_and_top(count: int, bits: Ints, quant_axis: int, x_num_col_dims: int) -> tuple[int, int]:
    """One scale is a weight's own. With a second, `x` is that weight's product with an input."""
    if count not in (1, 2) or len(bits) < count:
        raise ValueError(f"it takes 1 or 2 scales, each with its bits, but got {count} and {bits}")
    if quant_axis not in (0, 1):
        raise ValueError(f"quant_axis must be 0 or 1, but is {quant_axis}")
    if x_num_col_dims < 1:
        raise ValueError(f"x_num_col_dims must be positive, but is {x_num_col_dims}")
    return quant_axis if count == 1 else x_num_col_dims, prod(map(top_level, bits[:count]))


@op("fake_channel_wise_dequantize_max_abs", dtypes=FLOATS, differentiable=False)
def dequantize_channels_op(
    x: Symbol,
    scales: Symbols,
    *,
    quant_bits: Ints = (8,),
    quant_axis: int = 0,
    x_num_col_dims: int = 1,
) -> Symbol:
    same_dtype((x, *scales), FLOATS)
    axis, top = _axis_and_top(len(scales), quant_bits, quant_axis, x_num_col_dims)
    return levels.dequantize(x, scales, axis, top)


@to_onnx(dequantize_op, onnx_steps.SINGLE)
def _(onnx: OnnxBuilder, op: Pir.fake_dequantize_max_abs) -> Wire:
    scale = onnx_steps.along(onnx, op.scale, op.x, WHOLE_TENSOR)
    return onnx_steps.dequantized(onnx, op.x, [scale], op.max_range)


@to_onnx(dequantize_channels_op, onnx_steps.SINGLE)
def _(onnx: OnnxBuilder, op: Pir.fake_channel_wise_dequantize_max_abs) -> Wire:
    axis, top = _axis_and_top(len(op.scales), op.quant_bits, op.quant_axis, op.x_num_col_dims)
    pairs = zip(op.scales, (axis, WHOLE_TENSOR), strict=False)
    scales = [onnx_steps.along(onnx, scale, op.x, at) for scale, at in pairs]
    return onnx_steps.dequantized(onnx, op.x, scales, top)


dequantize_channels_op.record(
    Checkpoint("the channels may be axis 1", NewAttr("quant_axis", 0)),
    Checkpoint("those of a product may be any axis", NewAttr("x_num_col_dims", 1)),
)

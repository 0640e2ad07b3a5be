"""The fake quantisers, which find a scale for their input and give its levels.

Those with `dequantize` in their names give the levels' values instead, and let the gradient through
as if they did nothing.
"""

from minigraph.core import dtypes
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import Checkpoint, NewAttr, NewOutput
from minigraph.ir.common.operand import Operand
from minigraph.ir.declaration import LegacyForm, RegularOp, op
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import unary
from minigraph.kernels.quantization import levels, observing
from minigraph.kernels.quantization.levels import QUANTIZABLE, WHOLE_TENSOR, top_level
from minigraph.kernels.quantization.observing import unset
from minigraph.ops.quantization import onnx_steps
from minigraph.ops.quantization.statistics import averaged
from minigraph.tracing import Kernel, Symbol

Quantizer = RegularOp[..., tuple[Symbol, ...]]
ToGrid = Kernel[[Symbol, Symbol, int, int, int], Symbol]
_KEEPS_ITS_SCALE = LegacyForm(in_place={"OutScale": "InScale"})


def _straight_through(out_grad: Symbol) -> Symbol:
    return unary.identity(out_grad)


def _to_grid_in_onnx(
    gives_values: bool, onnx: OnnxBuilder, op: OpView, scale: Wire, axis: int
) -> Wire:
    top = top_level(op.bit_length)
    whole = onnx_steps.quantized(onnx, op.x, scale, axis, top, op.round_type)
    if not gives_values:
        return whole
    return onnx_steps.dequantized(onnx, whole, [onnx_steps.along(onnx, scale, op.x, axis)], top)


def _with_own_scale(definition: Quantizer) -> Quantizer:
    """The gradient and the ONNX rule of an op whose scales are its input's largest elements."""
    if gives_values := definition.differentiable:
        definition.grad("x")(_straight_through)

    @to_onnx(definition, onnx_steps.SINGLE)
    def _(onnx: OnnxBuilder, op: OpView) -> tuple[Wire, Wire]:
        axis = getattr(op, "quant_axis", WHOLE_TENSOR)
        scale = onnx_steps.abs_max(onnx, op.x, axis)
        return _to_grid_in_onnx(gives_values, onnx, op, scale, axis), scale

    return definition


def _with_kept_scale(definition: Quantizer) -> Quantizer:
    """The same for an op that learns its scale in training, and the form in which it is saved."""
    if gives_values := definition.differentiable:
        definition.grad("x")(_straight_through)

    @to_onnx(definition, onnx_steps.SINGLE)
    def _(onnx: OnnxBuilder, op: OpView) -> tuple[Wire | None, ...]:
        onnx.require(op.is_test, "it is in training")
        out = _to_grid_in_onnx(gives_values, onnx, op, op.in_scale, WHOLE_TENSOR)
        return out, op.in_scale, *[None] * (len(definition.outputs) - 2)

    @definition.saved_as
    def _(build: Build, op: OpView) -> tuple[Operand, ...] | None:
        """Outside training Paddle does not set `out_scale`, so its readers get `in_scale`."""
        if not op.is_test:
            return None
        out, _, *others = build(definition, **vars(op))
        return out, op.in_scale, *others

    return definition


def _by_abs_max(name: str, to_grid: ToGrid) -> Quantizer:
    @op(name, "out out_scale", dtypes=QUANTIZABLE, differentiable=to_grid is levels.snap)
    def by_abs_max(x: Symbol, *, bit_length: int = 8, round_type: int = 1) -> tuple[Symbol, ...]:
        scale = observing.abs_max(x, WHOLE_TENSOR)
        return to_grid(x, scale, WHOLE_TENSOR, top_level(bit_length), round_type), scale

    return _with_own_scale(by_abs_max)


def _by_channel(name: str, to_grid: ToGrid, **fixed: bool) -> Quantizer:
    order = " ".join(["x bit_length round_type quant_axis", *fixed])

    @op(
        name,
        "out out_scale",
        legacy=LegacyForm(fixes=fixed),
        dtypes=QUANTIZABLE,
        differentiable=to_grid is levels.snap,
        api_order=order,
        fixes=fixed,
    )
    def by_channel(
        x: Symbol, *, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0
    ) -> tuple[Symbol, ...]:
        if quant_axis not in (0, 1):
            raise ValueError(f"quant_axis must be 0 or 1, but is {quant_axis}")
        scale = observing.abs_max(x, quant_axis)
        return to_grid(x, scale, quant_axis, top_level(bit_length), round_type), scale

    return _with_own_scale(by_channel)


def _by_moving_average(name: str, to_grid: ToGrid) -> Quantizer:
    @op(
        name,
        "out out_scale out_state out_accum",
        legacy=_KEEPS_ITS_SCALE,
        dtypes=QUANTIZABLE,
        differentiable=to_grid is levels.snap,
    )
    def by_moving_average(
        x: Symbol,
        in_scale: Symbol,
        in_accum: Symbol | None = None,
        in_state: Symbol | None = None,
        *,
        moving_rate: float = 0.9,
        bit_length: int = 8,
        is_test: bool = False,
        round_type: int = 1,
    ) -> tuple[Symbol, ...]:
        scale, state, accum = (
            (in_scale, unset(x), unset(x))
            if is_test
            else averaged(x, in_accum, in_state, moving_rate)
        )
        out = to_grid(x, scale, WHOLE_TENSOR, top_level(bit_length), round_type)
        return out, scale, state, accum

    return _with_kept_scale(by_moving_average)


quantize_op = _by_abs_max("fake_quantize_abs_max", levels.quantize)
snap_op = _by_abs_max("fake_quantize_dequantize_abs_max", levels.snap)
# With `is_test`, Paddle's op reads its scales from its own output, which no op here can.
quantize_channels_op = _by_channel(
    "fake_channel_wise_quantize_abs_max", levels.quantize, is_test=False
)
snap_channels_op = _by_channel("fake_channel_wise_quantize_dequantize_abs_max", levels.snap)
quantize_by_average_op = _by_moving_average("fake_quantize_moving_average_abs_max", levels.quantize)
snap_by_average_op = _by_moving_average(
    "fake_quantize_dequantize_moving_average_abs_max", levels.snap
)


@_with_kept_scale
@op(
    "fake_quantize_range_abs_max",
    "out out_scale out_scales",
    legacy=_KEEPS_ITS_SCALE,
    dtypes=QUANTIZABLE,
    differentiable=False,
)
def quantize_by_range_op(
    x: Symbol,
    in_scale: Symbol,
    iter: Symbol | None = None,
    *,
    window_size: int = 10000,
    bit_length: int = 8,
    is_test: bool = False,
    round_type: int = 1,
) -> tuple[Symbol, ...]:
    if is_test:
        scale, window = in_scale, unset(x)
    elif iter is None:
        raise ValueError("in training it needs the number of the step")
    else:
        peak = observing.abs_max(x, WHOLE_TENSOR)
        scale, window = observing.running_max(peak, in_scale, iter, window_size)
    return levels.quantize(x, scale, WHOLE_TENSOR, top_level(bit_length), round_type), scale, window


@op("moving_average_abs_max_scale", "out out_scale out_state out_accum", dtypes=QUANTIZABLE)
def observe_op(
    x: Symbol,
    in_accum: Symbol | None = None,
    in_state: Symbol | None = None,
    *,
    moving_rate: float = 0.9,
    is_test: bool = False,
) -> tuple[Symbol, ...]:
    dtypes.require(x.dtype, QUANTIZABLE)
    statistics = [unset(x)] * 3 if is_test else averaged(x, in_accum, in_state, moving_rate)
    return unary.identity(x), *statistics


observe_op.grad("x")(_straight_through)


@to_onnx(observe_op)
def _(onnx: OnnxBuilder, op: Pir.moving_average_abs_max_scale) -> tuple[Wire | None, ...]:
    onnx.require(op.is_test, "it is in training")
    return onnx("Identity", op.x), None, None, None


quantize_channels_op.record(Checkpoint("the channels may be axis 1", NewAttr("quant_axis", 0)))
observe_op.record(
    Checkpoint("it gives only its statistics"), Checkpoint("and its input again", NewOutput("Out"))
)

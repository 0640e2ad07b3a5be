"""quantize_linear and dequantize_linear. As in Paddle, neither reads its zero point.

The legacy ops take their top level from `bit_length`, and PIR's from `qmax`. Paddle 3 gave the
legacy ops that attribute too, for which 0 here means that a file does not have it.
"""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from minigraph.core.dtypes import DType, float32, int8
from minigraph.core.errors import unsupported_value
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import LegacyOp, legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.math import unary
from minigraph.kernels.quantization import levels, observing
from minigraph.kernels.quantization.levels import WHOLE_TENSOR, top_level
from minigraph.kernels.quantization.observing import unset
from minigraph.ops.quantization import onnx_steps
from minigraph.ops.quantization.statistics import averaged
from minigraph.tracing import Symbol

_PIR_RATE = 0.9
_FLOAT8_TOPS = (448, 57344)
"""For these, Paddle rounds to 8-bit floats."""


class _Mode(NamedTuple):
    axis: int
    top: int
    round_type: int
    is_test: bool
    only_observer: bool
    rate: float


def _quantize(
    x: Symbol, scale: Symbol, accum: Symbol | None, state: Symbol | None, mode: _Mode
) -> tuple[Symbol, ...]:
    if mode.top in _FLOAT8_TOPS:
        raise unsupported_value("qmax", mode.top, "8-bit floats are not implemented")
    new_state = new_accum = new_scale = unset(x)
    if not mode.is_test and mode.axis == WHOLE_TENSOR:
        new_scale, new_state, new_accum = averaged(x, accum, state, mode.rate)
    elif not mode.is_test:
        new_scale = observing.abs_max(x, mode.axis)
    y = levels.quantize(
        x, scale if mode.is_test else new_scale, mode.axis, mode.top, mode.round_type
    )
    return unary.identity(x) if mode.only_observer else y, new_state, new_accum, new_scale


def _dequantize(
    x: Symbol, scale: Symbol, accum: Symbol | None, state: Symbol | None, mode: _Mode
) -> tuple[Symbol, ...]:
    levels.require_rounding(mode.round_type)
    y = levels.dequantize(x, [scale], mode.axis, mode.top)
    return unary.identity(x) if mode.only_observer else y, unset(y), unset(y), unset(y)


def _define(
    name: str, lower: Callable[..., tuple[Symbol, ...]], dtypes: tuple[DType, ...]
) -> tuple[LegacyOp, PirOp]:
    @legacy_op(
        name,
        "Y OutState OutAccum OutScale",
        differentiable=False,
        dtypes=dtypes,
        api_order="X Scale ZeroPoint InAccum InState quant_axis bit_length qmin qmax round_type "
        "is_test only_observer",
    )
    def legacy(
        X: Symbol,
        Scale: Symbol,
        ZeroPoint: Symbol,
        InAccum: Symbol | None = None,
        InState: Symbol | None = None,
        *,
        quant_axis: int = 0,
        bit_length: int = 8,
        qmin: Annotated[int, Mark.UNSAVED] = 0,
        qmax: Annotated[int, Mark.UNSAVED] = 0,
        round_type: int = 0,
        is_test: bool = True,
        only_observer: bool = False,
        moving_rate: float = _PIR_RATE,
    ) -> tuple[Symbol, ...]:
        top = qmax or top_level(bit_length)
        mode = _Mode(quant_axis, top, round_type, is_test, only_observer, moving_rate)
        return lower(X, Scale, InAccum, InState, mode)

    @pir_op(f"pd_op.{name}", "y out_state out_accum out_scale", differentiable=False)
    def pir(
        x: Symbol,
        scale: Symbol | None,
        zero_point: Symbol,
        in_accum: Symbol | None = None,
        in_state: Symbol | None = None,
        *,
        quant_axis: int = 0,
        bit_length: int = 8,
        qmin: int = -128,
        qmax: int = 127,
        round_type: int = 0,
        is_test: bool = True,
        only_observer: bool = False,
    ) -> tuple[Symbol, ...]:
        if scale is None:
            raise ValueError("it needs a scale")
        mode = _Mode(quant_axis, qmax, round_type, is_test, only_observer, _PIR_RATE)
        return lower(x, scale, in_accum, in_state, mode)

    @to_pir(legacy, pir)
    def _(build: Build, op: Legacy.quantize_linear) -> tuple[Operand, ...]:
        is_averaging = (
            name == "quantize_linear" and not op.is_test and op.quant_axis == WHOLE_TENSOR
        )
        if is_averaging and np.float32(op.moving_rate) != np.float32(_PIR_RATE):
            raise unsupported_value("moving_rate", op.moving_rate, f"PIR's is {_PIR_RATE}")
        top = op.qmax or top_level(op.bit_length)
        operands = op.X, op.Scale, op.ZeroPoint, op.InAccum, op.InState
        return build(pir, *operands, qmin=op.qmin if op.qmax else -top - 1, qmax=top, **_shared(op))

    @to_legacy(pir)
    def _(build: Build, op: Pir.quantize_linear) -> tuple[Operand, ...]:
        operands = op.x, op.scale, op.zero_point, op.in_accum, op.in_state
        attributes = _shared(op) | ({} if op.qmax else {"bit_length": 1})
        return build(legacy, *operands, qmin=op.qmin, qmax=op.qmax, **attributes)

    @legacy.saved_as
    def _(build: Build, op: Legacy.quantize_linear) -> tuple[Operand, ...] | None:
        if not op.qmax:
            return None
        bit_length = op.qmax.bit_length() + 1
        if bit_length > 16 or op.qmax != top_level(bit_length):
            raise unsupported_value("qmax", op.qmax, "this format holds only a number of bits")
        return build(legacy, **vars(op) | {"bit_length": bit_length, "qmin": 0, "qmax": 0})

    return legacy, pir


def _shared(op: OpView) -> dict[str, object]:
    names = "quant_axis", "bit_length", "round_type", "is_test", "only_observer"
    return {name: getattr(op, name) for name in names}


legacy_quantize, pir_quantize = _define("quantize_linear", _quantize, levels.quantize.dtypes)
legacy_dequantize, pir_dequantize = _define(
    "dequantize_linear", _dequantize, levels.dequantize.dtypes
)


@to_onnx(pir_quantize, onnx_steps.SINGLE)
def _(onnx: OnnxBuilder, op: Pir.quantize_linear) -> tuple[Wire | None, ...]:
    onnx.require(op.is_test, "it is in training")
    assert op.scale is not None
    if op.only_observer:
        return onnx("Identity", op.x), None, None, None
    y = onnx_steps.quantized(onnx, op.x, op.scale, op.quant_axis, op.qmax, op.round_type)
    return y, None, None, None


@to_onnx(pir_dequantize, (int8, float32))
def _(onnx: OnnxBuilder, op: Pir.dequantize_linear) -> tuple[Wire | None, ...]:
    assert op.scale is not None
    if op.only_observer:
        return onnx("Identity", op.x), None, None, None
    onnx.require(op.scale.dtype is float32, f"its scale is {op.scale.dtype}")
    scale = onnx_steps.along(onnx, op.scale, op.x, op.quant_axis)
    return (
        onnx_steps.dequantized(onnx, onnx.cast(op.x, float32), [scale], op.qmax),
        None,
        None,
        None,
    )

"""Where Paddle's quantisation ops differ from ours, and what files get where they do not run."""

from functools import partial

from minigraph.core.dtypes import float32
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import ClientFault
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import LegacyOp
from minigraph.kernels.quantization.levels import WHOLE_TENSOR, top_level
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.provenance import may_vary
from minigraph.ops.quantization import spelled_out
from minigraph.ops.quantization.fake_quantize import (
    Quantizer,
    observe_op,
    quantize_by_average_op,
    quantize_by_range_op,
    quantize_channels_op,
    quantize_op,
    snap_by_average_op,
    snap_channels_op,
    snap_op,
)
from minigraph.ops.quantization.linear import (
    legacy_dequantize,
    legacy_quantize,
    pir_dequantize,
    pir_quantize,
)

_KEEP_A_SCALE = (quantize_by_average_op, snap_by_average_op, quantize_by_range_op)


def _linear(name: str, attributes: str) -> str:
    slots = "X=float32([1]), Scale=float32([4]), ZeroPoint=int32([0])"
    return f"legacy_op({name!r}, 'Y', {slots}, quant_axis=-1, {attributes})"


def _sets_no_average(op: CaseView) -> bool:
    is_by_channel = op.arguments.get("quant_axis", WHOLE_TENSOR) != WHOLE_TENSOR
    return bool(op.is_test or is_by_channel or op.op_type == "dequantize_linear")


_UNSET = Departure(
    "Outside training, a quantiser's `out_scale` is its `in_scale`, and other statistics are empty",
    "paddle._C_ops.fake_quantize_range_abs_max(float32([1]), float32([4]), None, 1, 8, True, 1)[1]",
    paddle2="AttributeError",
    paddle3="None",
    minigraph="float32 [4]",
    shows=(
        Symptom("differs", _sets_no_average, results="OutState OutAccum OutScales"),
        Symptom("differs", lambda op: op.is_test, results="OutScale"),
        # As an output, Paddle gives that one variable an axis.
        Symptom("refuses", says="'InScale' should have dimensions = 1"),
    ),
)
_NEEDS_AN_AVERAGE = Fault(
    "PIR's `quantize_linear` and its like fail without the operands that only training reads",
    "paddle._C_ops.moving_average_abs_max_scale(float32([1]), None, None, 0.9, True)[0]",
    paddle2="AttributeError",
    paddle3="ValueError",
    minigraph="float32 [1]",
    shows=(
        Symptom(
            "refuses",
            lambda op: op.InAccum is None or op.InState is None,
            routes="pir pir_translated",
            says="MetaTensor is not initialized",
        ),
    ),
)
_QUANTIZES_AGAIN = Fault(
    "PIR's `dequantize_linear` quantises",
    "paddle._C_ops.dequantize_linear(float32([127]), float32([254]), float32([0]), float32([0]), "
    "float32([0]), -1, 8, -128, 127, 0, True, False)[0]",
    paddle2="AttributeError",
    paddle3="float32 [64]",
    minigraph="float32 [254]",
    shows=(
        Symptom("differs", lambda op: not op.only_observer, routes="pir pir_translated"),
        Symptom(
            "refuses",
            lambda op: op.data_type is not float32,
            routes="pir pir_translated",
            says="quantize_linear",
        ),
    ),
)
_BY_QMAX = Changed(
    (3, 0),
    "`quantize_linear` and `dequantize_linear` take their top level from `qmax`",
    _linear("quantize_linear", "qmin=-8, qmax=7"),
    before="float32 [32]",
    after="float32 [2]",
    shows=(
        Symptom("differs", lambda op: op.qmax not in (0, top_level(op.bit_length)), results="Y"),
    ),
)
_IGNORES_BITS = Fault(
    "Without `qmax`, `quantize_linear` and `dequantize_linear` take any `bit_length` for 8",
    _linear("quantize_linear", "bit_length=4"),
    paddle2="float32 [2]",
    paddle3="float32 [32]",
    minigraph="float32 [2]",
    shows=(
        Symptom(
            "differs",
            lambda op: not op.qmax and op.bit_length != 8,
            routes="pir_translated",
            results="Y",
            since=(3, 0),
        ),
    ),
)
_NO_WINDOW = Departure(
    "In training, `fake_quantize_range_abs_max` keeps no window of earlier steps",
    "legacy_op('fake_quantize_range_abs_max', 'Out OutScale OutScales', X=float32([2]), "
    "InScale=float32([1]), Iter=int64([0]), window_size=4)[2]",
    paddle2="varies",
    paddle3="varies",
    minigraph="float32 [2, 0, 0, 0]",
    shows=(Symptom("differs", lambda op: op.window_size > 1, results="OutScales"),),
)
_NO_PEAK = Fault(
    "A quantiser that looks for the largest element crashes if there is none",
    "legacy_op('fake_quantize_abs_max', 'Out OutScale', X=float32([]))[1]",
    paddle2="crash",
    paddle3="crash",
    minigraph="float32 [0]",
    shows=(Symptom("crashes", lambda op: not op.X.size and not op.arguments.get("is_test")),),
)
_NAN_IS_THE_PEAK = Departure(
    "A nan anywhere makes a quantiser's scale nan, and not only one in first place",
    "legacy_op('fake_quantize_abs_max', 'Out OutScale', X=float32([1, nan]))[1]",
    paddle2="float32 [1]",
    paddle3="float32 [1]",
    minigraph="float32 [nan]",
    shows=(
        Symptom("differs", lambda op: (op.X != op.X).any() and not op.arguments.get("is_test")),
    ),
)
_FOLDS_WHAT_IS_UNSET = ClientFault(
    "Paddle's predictor fails on folding a quantiser of a weight, whose statistics are not set"
)

for _op in (quantize_op, snap_op, quantize_channels_op, snap_channels_op, observe_op):
    _op.record(_NO_PEAK, _NAN_IS_THE_PEAK)
for _op in _KEEP_A_SCALE:
    _op.record(_UNSET, _NO_PEAK, _NAN_IS_THE_PEAK)
for _legacy in (legacy_quantize, legacy_dequantize):
    _legacy.record(_UNSET, _NEEDS_AN_AVERAGE, _BY_QMAX, _IGNORES_BITS)
legacy_quantize.record(_NO_PEAK, _NAN_IS_THE_PEAK)
legacy_dequantize.record(_QUANTIZES_AGAIN)
quantize_by_range_op.record(_NO_WINDOW)
observe_op.record(
    _UNSET,
    _NEEDS_AN_AVERAGE,
    Fault(
        "`moving_average_abs_max_scale` has no gradient in PIR",
        "grad(legacy_op('moving_average_abs_max_scale', 'Out OutScale', X=float32([3]), "
        "is_test=True)[0])",
        paddle2="float32 [1]",
        paddle3="ValueError",
        minigraph="float32 [1]",
        shows=(
            Symptom(
                "refuses",
                kind="gradient",
                routes="pir pir_translated",
                says="has no grad op|straight_through_estimator_grad",
            ),
        ),
    ),
)


def _with_8_bits(definition: LegacyOp, build: Build, op: Legacy.quantize_linear) -> object:
    if op.qmax or op.bit_length == 8:
        return None
    return build(definition, **vars(op) | {"qmin": -128, "qmax": 127})


for _legacy in (legacy_quantize, legacy_dequantize):
    _legacy.read_as(_IGNORES_BITS, since=(3, 0))(partial(_with_8_bits, _legacy))


@quantize_by_range_op.legacy.miscomputed(_NO_WINDOW)
def _(op: Legacy.fake_quantize_range_abs_max) -> bool:
    """Paddle's op then depends on earlier runs."""
    return not op.is_test and op.InScale.is_stored


def _unset(build: Build, like: Operand, count: int) -> list[Operand]:
    return [in_pir_terms(build)("pd_op.full", (0,), 0, like.dtype)] * count


@pir_quantize.written_as(_NEEDS_AN_AVERAGE)
def _(build: Build, op: Pir.quantize_linear) -> object:
    """Even with those operands, the predictor would delete it, with the dequantiser after it."""
    assert op.scale is not None
    if not op.is_test:
        unread = {name: op.scale for name in ("in_accum", "in_state") if vars(op)[name] is None}
        return build(pir_quantize, **vars(op) | unread) if unread else None
    y = op.x
    if not op.only_observer:
        y = spelled_out.quantized(build, y, op.scale, op.quant_axis, op.qmax, op.round_type)
    return spelled_out.converted(build, y, op.x.dtype), *_unset(build, op.x, 3)


@pir_dequantize.written_as(_QUANTIZES_AGAIN)
def _(build: Build, op: Pir.dequantize_linear) -> object:
    assert op.scale is not None
    y = op.x
    if not op.only_observer:
        values = spelled_out.dequantized(build, y, op.scale, op.quant_axis, op.qmax)
        y = spelled_out.converted(build, values, op.scale.dtype)
    return y, *_unset(build, op.scale, 3)


@pir_dequantize.warns(_QUANTIZES_AGAIN)
def _(op: Pir.dequantize_linear) -> str:
    return (
        "It and `quantize_linear` are written as plain arithmetic, which gives the same results "
        "but which no engine will run in int8"
    )


@pir_dequantize.miscomputed(_QUANTIZES_AGAIN)
def _(op: Pir.dequantize_linear) -> bool:
    return not op.only_observer


def _left_out(build: Build, op: OpView) -> object:
    """Outside training it does nothing."""
    x = op.x if hasattr(op, "x") else op.X
    return (x, *_unset(build, x, 3)) if op.is_test else None


_SCALE_IS_LOST = ClientFault(
    "Paddle 3 cannot run it, so it is left out, and with it the scale that it observed"
)
for _observer in (observe_op, observe_op.legacy):
    _observer.saved_as(_left_out)
    _observer.miscomputed(_SCALE_IS_LOST)(lambda op: op.is_test)


def _of_a_weight(definition: Quantizer, build: Build, op: OpView) -> object:
    if not op.is_test or may_vary(op.x):
        return None
    top = top_level(op.bit_length)
    out = spelled_out.quantized(build, op.x, op.in_scale, WHOLE_TENSOR, top, op.round_type)
    if definition is snap_by_average_op:
        scale = spelled_out.converted(build, op.in_scale, float32)
        out = spelled_out.dequantized(build, out, scale, WHOLE_TENSOR, top)
    others = _unset(build, op.x, len(definition.outputs) - 2)
    return spelled_out.converted(build, out, op.x.dtype), op.in_scale, *others


for _op in _KEEP_A_SCALE:
    _op.written_as(_FOLDS_WHAT_IS_UNSET)(partial(_of_a_weight, _op))

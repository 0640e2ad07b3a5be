"""masked_fill, which only PIR has, and only since Paddle 3.1. Elsewhere it is a `where`."""

from minigraph.core import dtypes
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.kinds import Predicate
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import ClientFault
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir, PirBackward
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy
from minigraph.kernels.indexing import masks
from minigraph.ops.arguments import ScalarLike, require_tensor
from minigraph.ops.creation.full import full
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.manipulation.where import in_one_shape, where_op
from minigraph.ops.math.cast import cast_if_needed
from minigraph.tracing import Symbol

_UNKNOWN_TO_WHERE = (dtypes.uint8, dtypes.int8, dtypes.int16, dtypes.float16, dtypes.bfloat16)
"""Paddle has no CPU kernel of `where` for these, and a float32 holds each exactly."""


@pir_op("pd_op.masked_fill")
def pir_masked_fill(x: Symbol, mask: Predicate, value: Symbol) -> Symbol:
    return masks.masked_fill(x, mask, value)


def _has_spare_axes(op: Pir.masked_fill | PirBackward.masked_fill) -> bool:
    """A value of one element may have more axes than the result."""
    return op.value.ndim > max(op.x.ndim, op.mask.ndim)


@pir_masked_fill.gradient
def _(build: Build, op: PirBackward.masked_fill) -> Gradients:
    zero = build("pd_op.full", (), 0, op.x.dtype)
    kept = build(pir_masked_fill, op.out_grad, op.mask, zero)
    filled = build(pir_masked_fill, op.out_grad, build("pd_op.logical_not", op.mask), zero)
    if _has_spare_axes(op):
        filled = build("pd_op.unsqueeze", filled, [0] * (op.value.ndim - filled.ndim))
    return {
        "x": build("pd_op.expand_grad", op.x, kept),
        "value": build("pd_op.expand_grad", op.value, filled),
    }


@pir_masked_fill.written_as(ClientFault("Paddle 3.0 has no `masked_fill` op"), until=(3, 1))
@to_legacy(pir_masked_fill, where_op.legacy)
def _(build: Build, op: Pir.masked_fill) -> Operand:
    pir_masked_fill.lower(op.x.symbol, op.mask.symbol, op.value.symbol)  # for its errors
    pir, dtype = in_pir_terms(build), op.x.dtype
    choices = [pir("pd_op.reshape", op.value, ()) if _has_spare_axes(op) else op.value, op.x]
    if dtype in _UNKNOWN_TO_WHERE:
        choices = [pir("pd_op.cast", each, dtypes.float32) for each in choices]
    chosen = pir(where_op, *in_one_shape(pir, [op.mask, *choices]))
    return chosen if chosen.dtype is dtype else pir("pd_op.cast", chosen, dtype)


@export("paddle", method=True)
def masked_fill(x: Operand, mask: Operand, value: ScalarLike, name: str | None = None) -> Operand:
    """`value` where `mask` is not 0, and `x` elsewhere. `x` and `mask` broadcast."""
    if not isinstance(value, Operand):
        value = full([], value, require_tensor(x).dtype)
    mask = cast_if_needed(require_tensor(mask, "mask"), dtypes.bool_)
    return emit(pir_masked_fill, x, mask, value, name=name)


@to_onnx(pir_masked_fill, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.masked_fill) -> Wire:
    value = onnx("Reshape", op.value, []) if _has_spare_axes(op) else op.value
    return onnx("Where", op.mask, value, op.x)

"""shape. A saved `shape` op gives int32, and the API gives int64."""

from typing import Any

from minigraph.core import dtypes
from minigraph.kernels.manipulation import layout
from minigraph.ops.math.cast import legacy_cast
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    same_in_onnx,
    to_legacy,
    to_onnx,
)


@legacy_op("shape", differentiable=False)
def legacy_shape(Input: Symbol) -> Any:
    return layout.shape_of(Input, dtypes.int32)


@pir_op("pd_op.shape", differentiable=False)
def pir_shape(input: Symbol) -> Any:
    return layout.shape_of(input, dtypes.int32)


correspond(legacy_shape, pir_shape, input="Input")


@pir_op("pd_op.shape64", differentiable=False)
def pir_shape64(input: Symbol) -> Any:
    return layout.shape_of(input, dtypes.int64)


@to_legacy(pir_shape64)
def _(build: Build, op: OpView) -> Any:
    narrow = build(legacy_shape, op.input)
    return build(legacy_cast, narrow, in_dtype=dtypes.int32, out_dtype=dtypes.int64)


@api
def shape(input: Operand) -> Any:
    """The shape that `input` has when the program runs, as an int64 tensor."""
    return emit(pir_shape64, input)


same_in_onnx(pir_shape64, "Shape", ONNX_DTYPES)
to_onnx(pir_shape, ONNX_DTYPES)(lambda onnx, op: onnx.cast(onnx("Shape", op.input), dtypes.int32))

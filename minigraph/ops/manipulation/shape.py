"""shape and numel. A saved `shape` op gives int32, and the API gives int64."""

from minigraph.core import dtypes
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy
from minigraph.kernels.manipulation import layout
from minigraph.ops.math.cast import legacy_cast
from minigraph.tracing import Symbol


@op("shape", differentiable=False)
def shape_op(input: Symbol) -> Symbol:
    return layout.shape_of(input, dtypes.int32)


@pir_op("pd_op.shape64", differentiable=False)
def pir_shape64(input: Symbol) -> Symbol:
    return layout.shape_of(input, dtypes.int64)


@to_legacy(pir_shape64, shape_op.legacy)
def _(build: Build, op: Pir.shape64) -> Operand:
    narrow = build(shape_op.legacy, op.input)
    return build(legacy_cast, narrow, in_dtype=dtypes.int32, out_dtype=dtypes.int64)


@export("paddle")
def shape(input: Operand) -> Operand:
    """The shape that `input` has when the program runs, as an int64 tensor."""
    return emit(pir_shape64, input)


same_in_onnx(pir_shape64, "Shape", ONNX_DTYPES)


@to_onnx(shape_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.shape) -> Wire:
    return onnx.cast(onnx("Shape", op.input), dtypes.int32)


shape_op.record(
    Changed(
        (3, 0),
        "`shape` is int64",
        "paddle.shape(float32(counting(2, 3)))",
        before="int32 [2, 3]",
        after="int64 [2, 3]",
    )
)


@op("numel", "size", legacy=LegacyForm("size", "Out"), differentiable=False, x="Input")
def numel_op(x: Symbol) -> Symbol:
    return layout.count_of(x)


@export("paddle", method=True)
def numel(x: Operand, name: str | None = None) -> Operand:
    """How many elements `x` has when the program runs, as a 0-D int64 tensor."""
    return emit(numel_op, x, name=name)


same_in_onnx(numel_op, "Size", ONNX_DTYPES)

"""cast."""

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.correspondence import Link, correspond
from minigraph.ir.exports import export
from minigraph.ir.fields import LegacyBackward, Pir, PirBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.kernels.math import unary
from minigraph.ops.arguments import DTypeLike
from minigraph.tracing import Symbol


# Paddle 2.6's jit.load reads use_mkldnn.
@legacy_op("cast", api_order="X out_dtype", ignores={"use_mkldnn": False})
def legacy_cast(X: Symbol, *, in_dtype: DType, out_dtype: DType) -> Symbol:
    if in_dtype is not X.dtype:
        raise TypeError(f"in_dtype is {in_dtype}, but X is {X.dtype}")
    return unary.cast(X, out_dtype)


@legacy_cast.gradient
def _(build: Build, op: LegacyBackward.cast) -> Gradients:
    return {"X": build(legacy_cast, op.Out_GRAD, in_dtype=op.out_dtype, out_dtype=op.in_dtype)}


@pir_op("pd_op.cast")
def pir_cast(x: Symbol, *, dtype: DType) -> Symbol:
    return unary.cast(x, dtype)


@pir_cast.gradient
def _(build: Build, op: PirBackward.cast) -> Gradients:
    return {"x": build(pir_cast, op.out_grad, dtype=op.x.dtype)}


correspond(
    legacy_cast,
    pir_cast,
    x=Link(("X", "in_dtype"), lambda op: op.X, lambda build, x: {"X": x, "in_dtype": x.dtype}),
    dtype="out_dtype",
)


@export("paddle", method=True)
def cast(x: Operand, dtype: DTypeLike) -> Operand:
    """`x` as `dtype`. Floats truncate to integers, and complex numbers keep their real part."""
    return emit(pir_cast, x, dtype)


def cast_if_needed(x: Operand, dtype: DType) -> Operand:
    return x if x.dtype is dtype else cast(x, dtype)


def as_sizes(shape: object) -> object:
    """As in Paddle, a float tensor in a list of sizes is truncated."""
    if not isinstance(shape, list | tuple):
        return shape
    is_float = [isinstance(size, Operand) and size.dtype in dtypes.FLOATS for size in shape]
    return [cast(n, dtypes.int64) if f else n for n, f in zip(shape, is_float, strict=True)]


@to_onnx(pir_cast, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.cast) -> Wire:
    is_narrow = op.dtype in (dtypes.uint8, dtypes.int8, dtypes.int16)
    onnx.require(not (is_narrow and op.x.dtype.is_inexact), "ONNX does not say how it wraps")
    return onnx.cast(op.x, op.dtype)


legacy_cast.record(
    Changed(
        (3, 2),
        "`cast` to 16 bits rounds to nearest",
        "float32([0.1, 0.3, 70000]).astype('float16')",
        before="float16 [0.1, 0.2998, inf]",
        after="float16 [0.1, 0.3, inf]",
    )
)

"""What the reductions over axes share."""

from numbers import Integral

from minigraph.core import shapes
from minigraph.ir.common import kinds
from minigraph.ir.common.building import OpView
from minigraph.ir.common.operand import Operand
from minigraph.ir.correspondence import Link
from minigraph.ir.declaration import LegacyForm
from minigraph.ir.legacy.definition import LegacyOptions
from minigraph.ir.onnx_rules import OnnxBuilder, Wire
from minigraph.tracing import Ints

# PIR says "all axes" with an empty list; a legacy op has a flag that overrides its list.
AXES = Link(
    ("dim", "reduce_all"),
    read=lambda op: () if op.reduce_all else op.dim,
    write=lambda build, axis: {"dim": axis, "reduce_all": isinstance(axis, tuple) and not axis},
)
# Every legacy reduction carries both dtypes, though only reduce_sum has a use for them.
NO_DTYPES = LegacyOptions(ignores={"in_dtype": -1}, fixes={"out_dtype": -1})


def legacy_form(name: str) -> LegacyForm:
    return LegacyForm(name, ignores=NO_DTYPES["ignores"], fixes=NO_DTYPES["fixes"])


def listed(axis: object) -> object:
    """An API function's `axis`, as an op takes it."""
    return () if axis is None else [axis] if isinstance(axis, Integral) else axis


def constant_axes(axis: object) -> Ints:
    return kinds.accept("axis", kinds.ints, listed(axis))


def reduced_in_onnx(onnx: OnnxBuilder, type: str, x: Operand, axis: Ints, keepdim: bool) -> Wire:
    return onnx(type, x, shapes.reduction_axes(axis, x.ndim), keepdims=keepdim)


def in_onnx(type: str, onnx: OnnxBuilder, op: OpView) -> Wire:
    """For an op that leaves a 0-D tensor as it is."""
    onnx.require(getattr(op, "dtype", None) in (None, op.x.dtype), "it also casts")
    axis = () if getattr(op, "reduce_all", False) else onnx.fixed(op.axis, "axes")
    return reduced_in_onnx(onnx, type, op.x, axis, op.keepdim) if op.x.ndim else op.x

"""set_value in ONNX: the value is scattered to a slice of the elements' numbers."""

from minigraph.core import dtypes
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ops.indexing.onnx_scatter import ordinals, shaped_like
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.manipulation.set_value import pir_set_to_numbers, pir_set_value

Assignment = Pir.set_value | Pir.set_value_with_tensor


def _ends(onnx: OnnxBuilder, op: Assignment) -> Wire:
    """On an axis that goes, the end 0 is that of the index -1."""
    far = [FAR * (axis in op.decrease_axes) for axis in op.axes]
    if not isinstance(op.ends, Operand):
        return onnx.ints([end or instead for end, instead in zip(op.ends, far, strict=True)])
    ends = onnx.ints(op.ends)
    return onnx("Where", onnx("Equal", ends, [0]), far, ends)


def _assigned(onnx: OnnxBuilder, op: Assignment, value: Wire) -> Wire:
    if not (op.axes or op.decrease_axes or op.none_axes):
        return shaped_like(onnx, onnx("Expand", value, onnx("Shape", op.x)), op.x)
    steps = onnx.fixed(op.steps, "steps")
    onnx.require(min(steps, default=1) > 0, "ONNX clamps a backward slice otherwise")
    places = ordinals(onnx, op.x)
    if op.axes:
        places = onnx("Slice", places, onnx.ints(op.starts), _ends(onnx, op), op.axes, steps)
    if op.decrease_axes:
        places = onnx("Squeeze", places, op.decrease_axes)
    if op.none_axes:
        kept = [axis for axis in range(op.x.ndim) if axis not in op.decrease_axes]
        added = enumerate(sorted(op.none_axes))
        places = onnx("Unsqueeze", places, [n + sum(k < axis for k in kept) for n, axis in added])
    values = onnx("Expand", value, onnx("Shape", places))
    flat = (onnx("Reshape", each, [-1]) for each in (op.x, places, values))
    return shaped_like(onnx, onnx("ScatterElements", *flat), op.x)


@to_onnx(pir_set_value, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.set_value_with_tensor) -> Wire:
    return _assigned(onnx, op, op.values)


@to_onnx(pir_set_to_numbers, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.set_value) -> Wire:
    numbers = onnx.constant([dtypes.convert_number(n, op.x.dtype) for n in op.values], op.x.dtype)
    return _assigned(onnx, op, onnx("Reshape", numbers, op.shape))

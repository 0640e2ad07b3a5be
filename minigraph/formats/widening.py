"""An op whose dtype the target has no kernel for, as that op in float32 between two casts."""

from collections.abc import Mapping

from minigraph.core.dtypes import DType, bfloat16, bool_, float16, float32, int8, int16, uint8
from minigraph.formats.paddle_kernels import is_lost
from minigraph.ir import legacy
from minigraph.ir.common.building import Build
from minigraph.ir.common.definition import Definition, as_returned, as_tuple
from minigraph.ir.common.history import Release
from minigraph.ir.common.operand import Operand, map_operands, operands_in

_KEEP_ELEMENTS = {
    *["concat", "expand_v2", "flatten_contiguous_range", "gather", "pad", "pad3d", "pixel_shuffle"],
    *["reshape2", "shape", "slice", "split", "squeeze2", "stack", "strided_slice", "tile"],
    *[
        "transpose2",
        "unsqueeze2",
        "reduce_max",
        "arg_max",
        "abs",
        "equal",
        "not_equal",
        "less_than",
    ],
    *["less_equal", "greater_than", "greater_equal", "elementwise_max", "elementwise_min"],
    *["index_select", "masked_select", "take_along_axis", "where"],
    *["roll", "size"],
}
"""These only move or compare elements, and a float32 holds any small integer."""


def widened(
    build: Build, op: Definition, args: Mapping[str, object], source: Release, target: Release
) -> object:
    """None if the op needs no such thing, or would give another answer."""
    data = [x for name in op.signature.differentiable for x in operands_in(args[name])]
    if not data or any(x.is_vector for x in data) or not is_lost(op, data[0].dtype, source, target):
        return None
    narrow = data[0].dtype
    keeps_elements = any(form.name in _KEEP_ELEMENTS for form in (op, *op.counterparts))
    # A 16-bit float is computed in float32 anyway.
    if narrow not in (float16, bfloat16, *((bool_, uint8, int8, int16) * keeps_elements)):
        return None

    def cast(x: Operand, old: DType, new: DType) -> Operand:
        if x.dtype is not old:
            return x
        if isinstance(op, legacy.LegacyOp):
            return build("cast", x, in_dtype=old, out_dtype=new)
        return build("pd_op.cast", x, new)

    wide = {name: float32 if arg is narrow else arg for name, arg in args.items()}
    wide |= map_operands(
        lambda x: cast(x, narrow, float32),
        {name: args[name] for name in op.signature.differentiable},
    )
    results = dict(zip(op.outputs, as_tuple(build(op, **wide)), strict=True))
    unread = {"XShape": results.pop("XShape")} if "XShape" in results else {}
    narrowed = map_operands(lambda y: cast(y, float32, narrow), results) | unread
    return as_returned(list(narrowed.values()))

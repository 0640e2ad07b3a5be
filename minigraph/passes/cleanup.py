"""Passes that take away what inference does not need."""

from collections.abc import Hashable

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.types import HostArray
from minigraph.ir.pir import Operation, Value, builtin
from minigraph.ir.pir.graph import as_value
from minigraph.kernels.engines import Subgraph
from minigraph.kernels.precision import scalar
from minigraph.passes.capability import EQ
from minigraph.passes.registry import register
from minigraph.passes.rewriter import NearMiss, Rewriter, parts_of, require

_STRUCTURE = (builtin.data, builtin.parameter, builtin.set_parameter)
_SMALL = 1024


@register("dead_code_elimination_pass", stage=0, capability=[])
def erase_unused(op: Operation, rewriter: Rewriter) -> None:
    if rewriter.is_dead(op):
        rewriter.erase(op)


@register(
    "delete_dropout_op_pass", roots=["pd_op.dropout"], stage=10, capability=[[EQ("dropout", 0)]]
)
def remove_dropout(op: Operation, rewriter: Rewriter) -> None:
    (out, mask), x = op.values, op.inputs()["x"]
    require(op.attributes["is_test"], "it is in training")
    require(not rewriter.is_used(mask), "its mask is used")
    if op.attributes["mode"] != "upscale_in_train":
        p = rewriter.require_constant(op.inputs()["p"], "its probability is not a constant")
        like = np.empty(0, x.dtype.numpy)
        x = rewriter.build("pd_op.scale", x, float(scalar(1, like) - scalar(p.item(), like)))
    rewriter.replace(op, {out: x})


@register("constant_folding_pass", stage=20, capability=[])
def fold(op: Operation, rewriter: Rewriter) -> None:
    sources = [part for operand in op.operands for part in parts_of(operand)]
    if (
        op.definition in _STRUCTURE
        or op.regions
        or not sources
        or any(v.is_vector for v in (*sources, *op.values))
    ):
        return
    arrays = {v: array for v in sources if (array := rewriter.constant(v)) is not None}
    if arrays.keys() != set(sources) or op.name() == "pd_op.assign":
        return
    require(not op.definition.signature.is_random, "it is random")
    room = max(sum(array.size for array in arrays.values()), _SMALL)
    fits = all(0 <= shapes.size(value.type.shape) <= room for value in op.values)
    require(fits, "its result would be larger than its operands, or of unknown size")
    try:
        results = zip(op.values, rewriter.evaluate(op, arrays), strict=True)
    except ValueError as error:  # which matters only if its branch is taken
        raise NearMiss(f"it would fail: {error}") from None
    rewriter.replace(
        op, {v: _materialize(v, array, rewriter) for v, array in results if rewriter.is_used(v)}
    )


def _materialize(value: Value, array: HostArray, rewriter: Rewriter) -> Value:
    """Sizes stay in the graph, where shape inference can see them."""
    if value.dtype not in dtypes.INDICES or None in (value.symbol.known or [None]):
        return rewriter.new_weight("folded", array)
    elements = array.ravel().tolist()
    if array.ndim == 1:
        return as_value(rewriter.build("pd_op.full_int_array", elements, value.dtype))
    return as_value(rewriter.build("pd_op.assign_value", array.shape, value.dtype, elements))


@register("common_subexpression_elimination_pass", stage=30, capability=[])
def merge_duplicates(op: Operation, rewriter: Rewriter) -> None:
    if op.definition in _STRUCTURE or op.regions:
        return
    twin = rewriter.memo.setdefault(_key(op, rewriter), op)
    if twin is op:
        return
    require(not op.definition.signature.is_random, "it is random, and draws numbers of its own")
    require(op.origin.role == twin.origin.role, "its twin belongs to another part of training")
    stops = [[bool(value.stops) for value in each.values] for each in (op, twin)]
    require(stops[0] == stops[1], "its twin has another stop_gradient")
    rewriter.replace(op, dict(zip(op.values, twin.values, strict=True)))


def _key(op: Operation, rewriter: Rewriter) -> Hashable:
    operands = (
        (_key(v.producer, rewriter), [*map(id, v.producer.values)].index(id(v)))
        if v is not None and v.producer in rewriter.helpers
        else id(v)
        for v in op.operands
    )
    # By their text, since 0.0 == -0.0 and 1 == 1.0.
    attributes = [a if isinstance(a, Subgraph) else repr(a) for a in op.attributes.values()]
    return (
        op.definition,
        op.origin.stream if op in rewriter.helpers else None,
        *operands,
        *attributes,
    )

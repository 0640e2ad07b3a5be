"""Ops that move elements, with the arguments for which oneDNN fails."""

from minigraph.core.dtypes import float64
from minigraph.formats.predictor.overwriting import ONEDNN_DTYPES
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation.integers import from_the_front, in_pir_terms, known
from minigraph.ops.predictor.avoiding import avoids, between_casts, on
from minigraph.ops.provenance import (
    may_be_empty,
    number_in,
)


@avoids("crashes on a transpose with a negative axis", "transpose", dtypes=ONEDNN_DTYPES)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, perm = vars(op).values()
    return build(definition, x, from_the_front(perm, x.ndim)) if min(perm, default=0) < 0 else None


@avoids("crashes on pad", "pad")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    pir = in_pir_terms(build)
    value = number_in(op.pad_value) if isinstance(op.pad_value, Operand) else op.pad_value
    widths = [0, 0] * (5 - x.ndim) + list(op.paddings)
    if value is None or x.ndim > 5 or any(widths[:4]):
        return between_casts(float64, definition, build, op, x)
    added = list(range(5 - x.ndim))
    volume = pir("pd_op.unsqueeze", x, added) if added else x
    padded = pir("pd_op.pad3d", volume, widths[8:] + widths[6:8] + widths[4:6], pad_value=value)
    return pir("pd_op.squeeze", padded, added) if added else padded


@avoids("fails on squeezing an empty tensor", "squeeze", since=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    return between_casts(float64, definition, build, op, x) if may_be_empty(x) else None


@avoids("cannot both add axes and keep sizes in an expand", "expand", until=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    sizes = known(op.expand_shapes_tensor or op.shape if op.Shape is None else op.Shape)
    if not x.ndim < len(sizes) <= 6 or all(size is not None and size > 0 for size in sizes):
        return None
    added = list(range(len(sizes) - x.ndim))
    return on(definition, build, op, in_pir_terms(build)("pd_op.unsqueeze", x, added))

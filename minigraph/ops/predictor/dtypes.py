"""Dtypes for which the predictor picks a kernel that does not exist."""

from minigraph.core.dtypes import bfloat16, float16, float32, float64, int16
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import ClientFault
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.predictor.avoiding import avoids, between_casts, on
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN
from minigraph.ops.vision.prior_box import prior_box_op


@avoids("fails in float16", "nearest_interp bilinear_interp pad3d", dtypes=[float16])
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    return between_casts(float32, definition, build, op, x)


@avoids("has no kernel for the shape of a 16-bit float", "shape", dtypes=[float16, bfloat16])
@avoids("has no kernel for its int64 shape", "shape64", until=(3, 1), dtypes=[float16, bfloat16])
@avoids("has no kernel for the shape of an int16", "shape shape64", dtypes=[int16])
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    return build(definition, in_pir_terms(build)("pd_op.cast", x, float32))


@avoids("cannot sum into another dtype", "sum")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    dtype = op.dtype if definition.ir == "PIR" else op.out_dtype
    if dtype in (None, x.dtype):
        return None
    named = {} if definition.ir == "PIR" else {"in_dtype": dtype}
    return on(definition, build, op, in_pir_terms(build)("pd_op.cast", x, dtype), **named)


@prior_box_op.legacy.warns(ClientFault("Paddle's predictor cannot run it in float64"))
def _(op: OpView) -> str | None:
    return WITHOUT_ONEDNN if op.Input.dtype is float64 else None

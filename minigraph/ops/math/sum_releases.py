"""Sums of 16-bit floats, for the releases in which a running total stalls."""

from functools import partial

from minigraph.core.dtypes import bfloat16, float16, float32
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.add_n import ADDS_IN_FLOAT32, add_n_op
from minigraph.ops.math.reduce import legacy_reduce_sum, pir_sum
from minigraph.ops.math.reduce_history import SUMS_IN_FLOAT32
from minigraph.ops.provenance import parts_of


def _sum(definition: Definition, build: Build, op: OpView) -> Operand | None:
    [name, *_], cast = definition.signature.inputs, partial(in_pir_terms(build), "pd_op.cast")
    x, into = getattr(op, name), op.dtype if definition is pir_sum else op.out_dtype
    if x.dtype not in (float16, bfloat16) or into not in (None, x.dtype):
        return None
    args = {key: None if arg is x.dtype else arg for key, arg in vars(op).items()}
    return cast(build(definition, **args | {name: cast(x, float32)}), x.dtype)


def _add_n(definition: Definition, build: Build, op: OpView) -> Operand | None:
    terms, cast = parts_of(*vars(op).values()), partial(in_pir_terms(build), "pd_op.cast")
    if len(terms) < 3 or terms[0].dtype not in (float16, bfloat16):
        return None
    return cast(build(definition, [cast(term, float32) for term in terms]), terms[0].dtype)


for _form in pir_sum, legacy_reduce_sum:
    _form.written_as(SUMS_IN_FLOAT32)(partial(_sum, _form))
for _op in add_n_op, add_n_op.legacy:
    _op.written_as(ADDS_IN_FLOAT32)(partial(_add_n, _op))

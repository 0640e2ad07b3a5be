"""Arithmetic that oneDNN gets wrong."""

from functools import partial

from minigraph.core.dtypes import float32, int8, int32, uint8
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import ClientFault
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.matmul import matmul_op
from minigraph.ops.predictor.avoiding import avoids, on
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN, copied, may_grow
from minigraph.ops.provenance import (
    kind_of,
    maker_of,
    may_be_empty,
    number_in,
    parts_of,
)


@avoids("divides the divisor by a smaller dividend", "divide")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    y: Operand = op.y if definition.ir == "PIR" else op.Y
    axis = {"axis": op.axis} if getattr(op, "axis", -1) != -1 else {}
    if not (x.ndim < y.ndim if axis else may_grow(x.shape, y.shape)):
        return None
    ones = in_pir_terms(build)("pd_op.full_like", y, 1.0, y.dtype)
    multiply = "pd_op.multiply" if definition.ir == "PIR" else "elementwise_mul"
    return build(definition, build(multiply, x, ones, **axis), y)


@avoids("cannot divide two tensors that have no dimensions", "divide", until=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if x.ndim or op.Y.ndim:
        return None
    reshape = partial(in_pir_terms(build), "pd_op.reshape")
    return reshape(build(definition, reshape(x, [1]), reshape(op.Y, [1])), ())


@avoids("saturates a sum of bytes, which should wrap", "add", dtypes=[int8, uint8])
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    cast, terms = partial(in_pir_terms(build), "pd_op.cast"), definition.signature.inputs
    wide = {name: cast(getattr(op, name), int32) for name in terms}
    return cast(build(definition, **vars(op) | wide), x.dtype)


@avoids("cannot add up tensors that have no dimensions", "add_n")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if x.ndim:
        return None
    reshape = partial(in_pir_terms(build), "pd_op.reshape")
    terms = [reshape(term, [1]) for term in parts_of(getattr(op, definition.signature.inputs[0]))]
    return reshape(build(definition, terms), ())


@avoids("fails on scaling an empty tensor", "scale", since=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """Paddle 2's export ends each output with a scale by 1."""
    factor = op.scale if getattr(op, "ScaleTensor", None) is None else op.ScaleTensor
    is_copy = not op.bias and (number_in(factor) if isinstance(factor, Operand) else factor) == 1
    is_cut = kind_of(maker_of(x)) in ("slice", "strided_slice") and OPEN in x.shape
    return copied(build, x) if is_copy and (is_cut or may_be_empty(x)) else None


@avoids("gives the product of two vectors a dimension", "matmul")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, y, *_ = vars(op).values()
    if max(x.ndim, y.ndim) > 1:
        return None
    pir = in_pir_terms(build)
    factors = pir("pd_op.unsqueeze", x, [0]), pir("pd_op.unsqueeze", y, [1]), False, False
    changed = dict(zip(vars(op), factors, strict=False))
    return pir("pd_op.squeeze", build(definition, **vars(op) | changed), [0, 1])


_ONE_COLUMN = "reads past a transposed factor whose rows have one element"


def _transposed_row_length(op: OpView) -> int | None:
    y: Operand = op.y
    has_rows = op.transpose_y and y.ndim > 1 and y.shape[-2] != 1
    return y.shape[-1] if has_rows and y.dtype is float32 else None


@avoids(_ONE_COLUMN, "matmul", since=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if _transposed_row_length(op) != 1:
        return None
    row = build("pd_op.unsqueeze", build("pd_op.squeeze", op.y, [op.y.ndim - 1]), [op.y.ndim - 2])
    return build(definition, x, row, op.transpose_x, False)


@matmul_op.warns(ClientFault(f"Paddle's predictor silently {_ONE_COLUMN}"), since=(3, 0))
def _(op: OpView) -> str | None:
    """A transpose of its own would change how longer rows are rounded."""
    return WITHOUT_ONEDNN if _transposed_row_length(op) == OPEN else None


@avoids(
    "confuses two products of the same operands",
    "matmul matmul_with_flatten conv2d depthwise_conv2d conv2d_transpose",
    until=(3, 0),
)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """It caches a kernel, with what is fused into it, under their names."""
    _, weight, *_ = vars(op).values()
    return on(definition, build, op, copied(build, x)) if x.is_shared and weight.is_shared else None

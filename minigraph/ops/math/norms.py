"""p_norm, frobenius_norm, and `norm`, which scales to unit length. And the functions on them."""

import math
from collections.abc import Sequence

from minigraph.core import dtypes, shapes
from minigraph.core.errors import require_default, unsupported
from minigraph.ir.common import kinds
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import norms
from minigraph.ops.arguments import DTypeLike, require_tensor
from minigraph.ops.creation.full import full
from minigraph.ops.math.binary import divide, maximum
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.math.extremes import pir_max, pir_min
from minigraph.ops.math.reducing import constant_axes, legacy_form, reduced_in_onnx
from minigraph.tracing import Ints, Symbol

_EPSILON = 1e-12
"""Added to the divisor in a norm's gradient."""


@op("p_norm", dtypes=norms.norm.dtypes)
def p_norm_op(
    x: Symbol,
    *,
    porder: float = 2.0,
    axis: int = -1,
    epsilon: float = _EPSILON,
    keepdim: bool = False,
    asvector: bool = False,
) -> Symbol:
    return norms.norm(x, porder, () if asvector else (axis,), keepdim)


@p_norm_op.grad("x")
def _(
    x: Symbol,
    out: Symbol,
    out_grad: Symbol,
    porder: float,
    axis: int,
    epsilon: float,
    asvector: bool,
) -> Symbol:
    return norms.norm_grad(x, out, out_grad, porder, () if asvector else (axis,), epsilon)


@op(
    "frobenius_norm",
    legacy=legacy_form("frobenius_norm"),
    dtypes=norms.norm.dtypes,
    axis=Spelled("dim", (0,)),
)
def frobenius_norm_op(
    x: Symbol, axis: IntArray = (), *, keep_dim: bool = False, reduce_all: bool = False
) -> Symbol:
    return norms.norm(x, 2, () if reduce_all else axis, keep_dim)


@frobenius_norm_op.grad("x")
def _(x: Symbol, out: Symbol, out_grad: Symbol, axis: Ints, reduce_all: bool) -> Symbol:
    return norms.norm_grad(x, out, out_grad, 2, () if reduce_all else axis, _EPSILON)


@op("norm", "out norm", dtypes=norms.unit_vectors.dtypes)
def norm_op(
    x: Symbol, *, axis: int, epsilon: float = 1e-10, is_test: bool = False
) -> tuple[Symbol, ...]:
    return norms.unit_vectors(x, axis, epsilon)


@norm_op.grad("x")
def _(x: Symbol, out_grad: Symbol, axis: int, epsilon: float) -> Symbol:
    return norms.unit_vectors_grad(x, out_grad, axis, epsilon)


def _real(x: Operand, dtype: DTypeLike | None = None) -> Operand:
    """What has the norms of `x`, once that is cast."""
    x = cast_if_needed(require_tensor(x), x.dtype if dtype is None else dtypes.as_dtype(dtype))
    return abs(x) if x.dtype in dtypes.COMPLEXES else x


@export("linalg")
def vector_norm(
    x: Operand,
    p: float = 2.0,
    axis: int | Sequence[int] | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: None = None,
) -> Operand:
    """sum(abs(x) ** p) ** (1 / p) over `axis`, or its limit. For p = 0, it counts what is not 0."""
    require_default("out", out, None)
    x, order = _real(x, dtype), kinds.accept("p", kinds.real, p)
    if not (axes := constant_axes(axis)):
        return emit(p_norm_op, x, order, keepdim=keepdim, asvector=True, name=name)
    first, *others = shapes.reduction_axes(axes, x.ndim) or axes
    for other in reversed(others):  # a norm of norms is the norm of all, and counts add up
        x, order = emit(p_norm_op, x, order, other, keepdim=keepdim), order or 1.0
    return emit(p_norm_op, x, order, first, keepdim=keepdim, name=name)


@export("linalg")
def matrix_norm(
    x: Operand,
    p: float | str = "fro",
    axis: Sequence[int] = (-2, -1),
    keepdim: bool = False,
    name: str | None = None,
) -> Operand:
    """The Frobenius norm, or the extreme sum of magnitudes in a column (±1) or in a row (±inf)."""
    x, axes = _real(x), constant_axes(axis)
    if len(axes) != 2 or len(shapes.reduction_axes(axes, x.ndim)) != 2:
        raise ValueError(f"a matrix norm takes two axes, but got {list(axes)}")
    if p == "fro":
        return emit(frobenius_norm_op, x, axes, keepdim, name=name)
    if p in ("nuc", 2, -2):
        raise unsupported(f"the matrix norm of order {p!r}", "it needs singular values")
    if isinstance(p, str) or abs(p) not in (1, math.inf):
        raise ValueError(f"a matrix norm's order is 'fro', 'nuc', ±1, ±2 or ±inf, but got {p!r}")
    summed, searched = (each % x.ndim for each in (axes if abs(p) == 1 else axes[::-1]))
    sums = emit(p_norm_op, x, 1.0, summed, keepdim=keepdim)
    left = searched - (summed < searched and not keepdim)
    return emit(pir_max if p > 0 else pir_min, sums, [left], keepdim, name=name)


@export("paddle", "linalg", method=True)
def norm(
    x: Operand,
    p: float | str | None = None,
    axis: int | Sequence[int] | None = None,
    keepdim: bool = False,
    out: None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """`matrix_norm` over two axes, and otherwise `vector_norm`. By default the order is 2."""
    require_default("out", out, None)
    x, axes = _real(x, dtype), constant_axes(axis)
    if p in (None, "fro") and len(axes) != 2:
        return vector_norm(x, 2.0, axes, keepdim, name)
    if isinstance(p, str) or len(axes) == 2:
        return matrix_norm(x, 2 if p is None else p, axes or range(x.ndim), keepdim, name)
    return vector_norm(x, kinds.accept("p", kinds.real, p), axes, keepdim, name)


@export("nn.functional")
def normalize(
    x: Operand,
    p: float = 2,
    axis: int = 1,
    epsilon: float = 1e-12,
    out: None = None,
    name: str | None = None,
) -> Operand:
    """`x` over its `p`-norm along `axis`, or over `epsilon` if that is larger."""
    require_default("out", out, None)
    lengths = emit(p_norm_op, x, p, axis, epsilon, keepdim=True)
    return divide(x, maximum(lengths, full([1], epsilon, x.dtype)), name)


@to_onnx(p_norm_op, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.p_norm) -> Wire:
    axes = shapes.reduction_axes(() if op.asvector else (op.axis,), op.x.ndim)
    if math.isinf(op.porder):
        onnx.require(0 not in op.x.shape, "it is empty")
        type = "ReduceMax" if op.porder > 0 else "ReduceMin"
        return onnx(type, onnx("Abs", op.x), axes, keepdims=op.keepdim)
    onnx.require(op.porder in (1, 2), "its order is not 1, 2 or infinite")
    return onnx(f"ReduceL{int(op.porder)}", op.x, axes, keepdims=op.keepdim)


@to_onnx(frobenius_norm_op, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.frobenius_norm) -> Wire:
    axes = () if op.reduce_all else onnx.fixed(op.axis, "axes")
    return reduced_in_onnx(onnx, "ReduceL2", op.x, axes, op.keep_dim)


@to_onnx(norm_op, (dtypes.float32, dtypes.float64), ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.norm) -> tuple[Wire, Wire]:
    squares = reduced_in_onnx(onnx, "ReduceSumSquare", op.x, (op.axis,), True)
    lengths = onnx("Sqrt", onnx("Add", squares, op.epsilon))
    return onnx("Div", op.x, lengths), lengths

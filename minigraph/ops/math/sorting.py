"""Sorting, and what relies on it: topk, argsort and searchsorted."""

from typing import Annotated, NamedTuple

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.building import Build
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark
from minigraph.ir.context import emit, named
from minigraph.ir.correspondence import correspond
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_pir
from minigraph.kernels.math import sorting
from minigraph.ops.arguments import overridden, require_tensor
from minigraph.ops.manipulation.integers import integer
from minigraph.tracing import Symbol


@op("topk", "out indices", legacy="top_k_v2", dtypes=sorting.top.dtypes, k="K|k")
def topk_op(
    x: Symbol,
    k: Annotated[Scalar, Mark.INTEGERS] = 1,
    *,
    axis: int = -1,
    largest: bool = True,
    sorted: bool = True,
) -> tuple[Symbol, ...]:
    return sorting.top(x, integer("k", k), axis, largest)  # in order, as sorted=False allows too


@topk_op.grad("x")
def topk_grad_op(x: Symbol, indices: Symbol, out_grad: Symbol, axis: int) -> Symbol:
    return sorting.unsort(x, indices, out_grad, axis)


class Top(NamedTuple):
    values: Operand
    indices: Operand


@export("paddle", method=True)
def topk(
    x: Operand,
    k: int | Operand,
    axis: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    name: str | None = None,
    *,
    out: None = None,
) -> tuple[Operand, Operand]:
    """The `k` largest or least along `axis`, in order, and their indices. A nan is the largest."""
    require_default("out", out, None)
    along = -1 if axis is None else axis
    return Top(*emit(topk_op, x, integer("k", k), along, largest, sorted, name=name))


@legacy_op("top_k", "Out Indices", dtypes=sorting.top.dtypes, retired=True, api_order="X K|k")
def legacy_top_k(X: Symbol, K: Symbol | None = None, *, k: int = 1) -> tuple[Symbol, ...]:
    """It comes back from PIR as top_k_v2."""
    return sorting.top(X, integer("k", overridden(k, K)), -1, True)


@legacy_top_k.gradient_op("X")
def legacy_top_k_grad(X: Symbol, Indices: Symbol, Out_GRAD: Symbol) -> Symbol:
    return sorting.unsort(X, Indices, Out_GRAD, -1)


@to_pir(legacy_top_k, topk_op)
def _(build: Build, op: Legacy.top_k) -> tuple[Operand, ...]:
    return build(topk_op, op.X, op.k if op.K is None else op.K)


@to_pir(legacy_top_k_grad)
def _(build: Build, op: Legacy.top_k_grad) -> Operand:
    return build(topk_grad_op, op.X, op.Indices, op.Out_GRAD)


@legacy_op("argsort", "Out Indices", dtypes=sorting.sort.dtypes)
def legacy_argsort(
    X: Symbol,
    *,
    axis: int = -1,
    descending: bool = False,
    stable: Annotated[bool, Mark.UNSAVED] = False,
) -> tuple[Symbol, ...]:
    return sorting.sort(X, axis, descending)


@legacy_argsort.gradient_op("X")
def _(X: Symbol, Indices: Symbol, Out_GRAD: Symbol, *, axis: int = -1) -> Symbol:
    return sorting.unsort(X, Indices, Out_GRAD, axis)


@pir_op("pd_op.argsort", "out indices")
def pir_argsort(
    x: Symbol, *, axis: int = -1, descending: bool = False, stable: bool = False
) -> tuple[Symbol, ...]:
    return sorting.sort(x, axis, descending)  # stably, as stable=False allows too


@pir_argsort.gradient_op("x")
def _(x: Symbol, indices: Symbol, out_grad: Symbol, *, axis: int = -1) -> Symbol:
    return sorting.unsort(x, indices, out_grad, axis)


correspond(
    legacy_argsort, pir_argsort, x="X", axis="axis", descending="descending", stable="stable"
)


@export("paddle", method=True)
def argsort(
    x: Operand,
    axis: int = -1,
    descending: bool = False,
    stable: bool = False,
    name: str | None = None,
) -> Operand:
    """The indices that sort `x` along `axis`. Only `stable` makes Paddle keep ties in order too."""
    return named(emit(pir_argsort, x, axis, descending, stable)[1], name)


@export("paddle", method=True)
def sort(
    x: Operand,
    axis: int = -1,
    descending: bool = False,
    stable: bool = False,
    name: str | None = None,
) -> Operand:
    """`x` in order along `axis`. A nan is the largest."""
    return emit(pir_argsort, x, axis, descending, stable, name=name)[0]


@op("searchsorted", dtypes=sorting.search.dtypes, differentiable=False)
def searchsorted_op(
    sorted_sequence: Symbol, values: Symbol, *, out_int32: bool = False, right: bool = False
) -> Symbol:
    dtype = dtypes.int32 if out_int32 else dtypes.int64
    return sorting.search(sorted_sequence, values, right, dtype)


@export("paddle")
def searchsorted(
    sorted_sequence: Operand,
    values: Operand,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
    *,
    side: str | None = None,
    out: None = None,
    sorter: None = None,
) -> Operand:
    """Where each value belongs in its row of the sequence: left of its equals, or `right`."""
    require_default("out", out, None)
    require_default("sorter", sorter, None)
    if side not in (None, "left", "right"):
        raise ValueError(f"side must be 'left' or 'right', but is {side!r}")
    is_right = right or side == "right"
    return emit(searchsorted_op, sorted_sequence, values, out_int32, is_right, name=name)


@export("paddle", method=True)
def bucketize(
    x: Operand,
    sorted_sequence: Operand,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
) -> Operand:
    """`searchsorted` of `x` in a 1-D sequence."""
    if require_tensor(sorted_sequence, "sorted_sequence").ndim != 1:
        raise ValueError(f"the sorted sequence must be 1-D, but is {sorted_sequence.type}")
    return emit(searchsorted_op, sorted_sequence, x, out_int32, right, name=name)


@to_onnx(topk_op, ONNX_NUMBERS, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.topk) -> tuple[Wire, ...]:
    k = onnx.ints(op.k if isinstance(op.k, Operand) else [int(op.k)])
    return tuple(onnx("TopK", op.x, k, axis=op.axis, largest=op.largest, outputs=2))


@to_onnx(pir_argsort, ONNX_NUMBERS, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.argsort) -> tuple[Wire, ...]:
    axis = op.axis % op.x.ndim
    size = onnx("Shape", op.x, start=axis, end=axis + 1)
    return tuple(onnx("TopK", op.x, size, axis=axis, largest=op.descending, outputs=2))

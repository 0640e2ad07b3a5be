"""Running sums and products: cumsum and cumprod."""

from typing import Annotated

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed, Checkpoint, Fault, NewAttr, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark
from minigraph.ir.context import emit
from minigraph.ir.correspondence import correspond
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.kernels.math import cumulative
from minigraph.ops.arguments import DTypeLike, require_tensor
from minigraph.ops.manipulation.integers import FAR, in_pir_terms, integer
from minigraph.ops.manipulation.views import flatten
from minigraph.ops.math.cast import cast_if_needed
from minigraph.tracing import Symbol


@op("cumsum", dtypes=cumulative.sums.dtypes)
def cumsum_op(
    x: Symbol,
    axis: Annotated[Scalar, Mark.INTEGERS] = -1,
    *,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Symbol:
    return cumulative.sums(x, integer("axis", axis), flatten, exclusive, reverse)


@cumsum_op.grad("x")
def _(x: Symbol, out_grad: Symbol, axis: int, exclusive: bool, reverse: bool) -> Symbol:
    return cumulative.sums_grad(x, out_grad, axis, exclusive, reverse)


@export("paddle", method=True)
def cumsum(
    x: Operand,
    axis: int | Operand | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """Running sums along `axis`, or of the flattened `x`. By default integers sum as int64."""
    require_default("out", out, None)
    own = dtypes.int64 if require_tensor(x).dtype in dtypes.INTEGERS else x.dtype
    terms = cast_if_needed(x, own if dtype is None else dtypes.as_dtype(dtype))
    along = -1 if axis is None else integer("axis", axis)
    return emit(cumsum_op, terms, along, axis is None, name=name)


@to_onnx(cumsum_op, ONNX_NUMBERS, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.cumsum) -> Wire:
    terms = onnx("Reshape", op.x, [-1]) if op.flatten else op.x
    axis = onnx.scalar(op.axis, dtypes.int64)
    return onnx("CumSum", terms, axis, exclusive=op.exclusive, reverse=op.reverse)


cumsum_op.record(
    Checkpoint("the input may be flattened first", NewAttr("flatten", False)),
    Changed(
        (3, 2),
        "`cumsum` makes int64 of narrower integers",
        "paddle.cumsum(int32([3, 4]))",
        before="int32 [3, 7]",
        after="int64 [3, 7]",
    ),
    Fault(
        "The exclusive `cumsum` of a single element is that element",
        "legacy_op('cumsum', X=float32([3]), exclusive=True)",
        paddle2="float32 [3]",
        paddle3="float32 [3]",
        minigraph="float32 [0]",
        shows=(Symptom("differs", lambda op: op.exclusive and op.X.size == 1),),
    ),
)

_Unsaved = Annotated[bool, Mark.UNSAVED]


@legacy_op("cumprod", dtypes=cumulative.products.dtypes)
def legacy_cumprod(
    X: Symbol, *, dim: int, exclusive: _Unsaved = False, reverse: _Unsaved = False
) -> Symbol:
    return cumulative.products(X, dim, exclusive, reverse)


@legacy_cumprod.gradient_op("X")
def _(
    X: Symbol, Out_GRAD: Symbol, *, dim: int, exclusive: bool = False, reverse: bool = False
) -> Symbol:
    return cumulative.products_grad(X, Out_GRAD, dim, exclusive, reverse)


@pir_op("pd_op.cumprod")
def pir_cumprod(x: Symbol, *, dim: int, exclusive: bool = False, reverse: bool = False) -> Symbol:
    return cumulative.products(x, dim, exclusive, reverse)


@pir_cumprod.gradient_op("x")
def _(
    x: Symbol, out_grad: Symbol, *, dim: int, exclusive: bool = False, reverse: bool = False
) -> Symbol:
    return cumulative.products_grad(x, out_grad, dim, exclusive, reverse)


correspond(legacy_cumprod, pir_cumprod, x="X", dim="dim", exclusive="exclusive", reverse="reverse")


@legacy_cumprod.saved_as
def _(build: Build, op: Legacy.cumprod) -> Operand | None:
    """Paddle 2's op only runs forwards, and counts each element in."""
    if not (op.exclusive or op.reverse):
        return None
    if not op.X.ndim:
        return build("fill_any_like", op.X, value=1.0) if op.exclusive else op.X
    in_pir, axes = in_pir_terms(build), [op.dim % op.X.ndim]

    def turned(x: Operand) -> Operand:
        return in_pir("pd_op.strided_slice", x, [-1], [-FAR], [-1], axes=axes) if op.reverse else x

    factors = turned(op.X)
    if op.exclusive:
        first = in_pir("pd_op.slice", factors, [0], [1], axes=axes)
        padded = in_pir("pd_op.concat", [in_pir("pd_op.full_like", first, 1), factors], *axes)
        factors = in_pir("pd_op.slice", padded, [0], [-1], axes=axes)
    return turned(build(legacy_cumprod, factors, dim=op.dim))


@export("paddle", method=True)
def cumprod(
    x: Operand,
    dim: int | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """Running products along `dim`, or of the flattened `x`, which is first cast to `dtype`."""
    require_default("out", out, None)
    factors = flatten(x) if dim is None else require_tensor(x)
    if dtype is not None:
        factors = cast_if_needed(factors, dtypes.as_dtype(dtype))
    return emit(pir_cumprod, factors, -1 if dim is None else dim, name=name)


legacy_cumprod.record(
    Changed(
        (3, 0),
        "The `cumprod` op may be exclusive, or run in reverse",
        "legacy_op('cumprod', X=float32([2, 3]), dim=0, exclusive=True, reverse=True)",
        before="float32 [2, 6]",
        after="float32 [3, 1]",
        shows=(Symptom("differs", lambda op: op.exclusive or op.reverse),),
    ),
    Changed(
        (3, 0),
        "The gradient of a complex `cumprod` is right",
        "grad(paddle.cumprod(complex64([1 + 1j, 2 + 1j, 1 + 2j]), 0))",
        before="complex64 [(-1+2j), (-1+1j), (3-9j)]",
        after="complex64 [(5-17j), (-1-11j), (3-9j)]",
        shows=(Symptom("differs", lambda op: op.data_type in dtypes.COMPLEXES, kind="gradient"),),
    ),
)

"""reshape, squeeze, unsqueeze and flatten: the same elements in another shape.

Their legacy ops have a second output, XShape, from which the gradient op learns the input's shape.
A PIR gradient op takes the input itself.
"""

from minigraph.core import shapes
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed, Departure, Fault, Symptom
from minigraph.ir.common.kinds import IntArray, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.correspondence import correspond
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import LegacyOp, legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.ir.rules import ShapeOf, to_legacy, to_pir
from minigraph.kernels.manipulation import layout
from minigraph.ops.arguments import IntsLike, overridden, require_one_shape
from minigraph.ops.manipulation.integers import LIST_BEFORE_TENSOR, OVERRIDDEN_IS_UNREAD
from minigraph.ops.math.cast import as_sizes
from minigraph.tracing import Ints, Symbol


def _define_legacy_gradient(
    legacy: LegacyOp, pir_grad: PirOp[..., Symbol]
) -> LegacyOp[..., Symbol]:
    @legacy.gradient_op("X")
    def legacy_grad(XShape: Symbol, Out_GRAD: Symbol) -> Symbol:
        return layout.restore_xshape(XShape, Out_GRAD)

    @to_pir(legacy_grad)
    def _(build: Build, op: Legacy.unsqueeze2_grad) -> Operand:
        if not isinstance(op.XShape, ShapeOf):
            raise NotImplementedError("its XShape does not come straight from the forward op")
        return build(pir_grad, op.XShape.value, op.Out_GRAD)

    return legacy_grad


def _define_gradients(legacy: LegacyOp, pir: PirOp, **identity: object) -> PirOp[..., Symbol]:
    """`identity` is what makes the legacy op accept any input, so that it can supply an XShape."""

    @pir.gradient_op("x")
    def pir_grad(x: Symbol, out_grad: Symbol) -> Symbol:
        return layout.restore_shape(x, out_grad)

    legacy_grad = _define_legacy_gradient(legacy, pir_grad)

    @to_legacy(pir_grad)
    def _(build: Build, op: Pir.unsqueeze_grad) -> Operand:
        _unused, xshape = build(legacy, op.x, **identity)
        return build(legacy_grad, xshape, op.out_grad)

    return pir_grad


@legacy_op("unsqueeze2", "Out XShape", api_order="X AxesTensor|AxesTensorList|axes")
def legacy_unsqueeze(
    X: Symbol, AxesTensor: Symbol | None = None, AxesTensorList: Symbols = (), *, axes: Ints = ()
) -> tuple[Symbol, ...]:
    return layout.unsqueeze(X, overridden(axes, AxesTensor, AxesTensorList)), layout.xshape(X)


@pir_op("pd_op.unsqueeze")
def pir_unsqueeze(x: Symbol, axis: IntArray) -> Symbol:
    return layout.unsqueeze(x, axis)


pir_unsqueeze_grad = _define_gradients(legacy_unsqueeze, pir_unsqueeze, axes=())
correspond(legacy_unsqueeze, pir_unsqueeze, x="X", axis="AxesTensor|AxesTensorList|axes")


@export("paddle", method=True)
def unsqueeze(x: Operand, axis: IntsLike, name: str | None = None) -> Operand:
    """Insert dimensions of size 1, one axis after another: (3, 4) with [2, 0] is (1, 3, 4, 1)."""
    return emit(pir_unsqueeze, x, axis, name=name)


@op("squeeze", legacy=LegacyForm("squeeze2", "Out XShape"), axis="axes")
def squeeze_op(x: Symbol, axis: IntArray = ()) -> Symbol:
    return layout.squeeze(x, axis)


_define_gradients(squeeze_op.legacy, squeeze_op, axes=())


@export("paddle", method=True)
def squeeze(x: Operand, axis: IntsLike | None = None, name: str | None = None) -> Operand:
    """Remove those of the named dimensions, or of all, whose size is 1."""
    return emit(squeeze_op, x, () if axis is None else axis, name=name)


@op("reshape", legacy=LegacyForm("reshape2", "Out XShape"), shape="ShapeTensor[]|Shape|shape")
def reshape_op(x: Symbol, shape: IntArray) -> Symbol:
    return layout.reshape(x, shape)


_define_gradients(reshape_op.legacy, reshape_op, shape=(-1,))


@export("paddle", method=True)
def reshape(x: Operand, shape: IntsLike, name: str | None = None) -> Operand:
    """In `shape`, one -1 is inferred, and a 0 copies that dimension of `x` unless `x` is empty."""
    require_one_shape(shape, name)
    return emit(reshape_op, x, as_sizes(shape), name=name)


@op("flatten", legacy=LegacyForm("flatten_contiguous_range", "Out XShape"))
def flatten_op(x: Symbol, *, start_axis: int = 1, stop_axis: int = 1) -> Symbol:
    return layout.flatten(x, start_axis, stop_axis)


flatten_grad_op = _define_gradients(flatten_op.legacy, flatten_op, start_axis=0, stop_axis=0)


@export("paddle", method=True)
def flatten(
    x: Operand, start_axis: int = 0, stop_axis: int = -1, name: str | None = None
) -> Operand:
    """Merge the dimensions from `start_axis` to `stop_axis`, both included."""
    return emit(flatten_op, x, start_axis, stop_axis, name=name)


@legacy_op("flatten2", "Out XShape", retired=True)
def legacy_flatten2(X: Symbol, *, axis: int = 1) -> tuple[Symbol, ...]:
    """A matrix whose rows are the dimensions before `axis`. Of a 0-D tensor it makes a vector."""
    return layout.flatten_to_matrix(X, axis), layout.xshape(X)


_define_legacy_gradient(legacy_flatten2, flatten_grad_op)


@to_pir(legacy_flatten2, flatten_op)
def _(build: Build, op: Legacy.flatten2) -> tuple[Operand, ShapeOf]:
    # Not a reshape, whose target could infer only one of two open sizes.
    x, axis = op.X, op.axis
    if not x.ndim:
        return build(flatten_op, x, 0, 0), ShapeOf(x)
    if axis == x.ndim:
        x = build(pir_unsqueeze, x, -1)
    if axis == 0:
        x, axis = build(pir_unsqueeze, x, 0), 1
    return build(flatten_op, build(flatten_op, x, axis, -1), 0, axis - 1), ShapeOf(op.X)


@to_onnx(reshape_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.reshape) -> Wire:
    return onnx("Reshape", op.x, onnx.ints(op.shape))


@to_onnx(pir_unsqueeze, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.unsqueeze) -> Wire:
    marks = shapes.unsqueezed((OPEN,) * op.x.ndim, onnx.fixed(op.axis, "axes"))
    added = [axis for axis, mark in enumerate(marks) if mark == 1]
    return onnx("Unsqueeze", op.x, added) if added else op.x


@to_onnx(squeeze_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.squeeze) -> Wire:
    named = {shapes.normalize_axis(axis, op.x.ndim) for axis in onnx.fixed(op.axis, "axes")}
    onnx.require(named or OPEN not in op.x.shape, "the rank of its result is open")
    dims = enumerate(op.x.shape)
    gone = [axis for axis, dim in dims if dim in (1, OPEN) and (axis in named or not named)]
    return onnx("Squeeze", op.x, gone) if gone else op.x


@to_onnx(flatten_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.flatten) -> Wire:
    start = shapes.normalize_axis(op.start_axis, op.x.ndim)
    stop = shapes.normalize_axis(op.stop_axis, op.x.ndim) + 1
    rest = list(shapes.flattened(op.x.shape, op.start_axis, op.stop_axis)[start:])
    if OPEN not in rest[1:]:
        return onnx("Reshape", op.x, [0] * start + rest)
    shape = onnx("Concat", [0] * start + rest[:1], onnx("Shape", op.x, start=stop), axis=0)
    return onnx("Reshape", op.x, shape)


_LOST_GRADIENT = Fault(
    "With open sizes, translation to PIR makes the gradient of a reshaping op one stray number",
    "grad(legacy_op('reshape2', 'Out XShape', X=float32([1, 2], is_open=True), shape=[-1, 1])[0])",
    paddle2="float32 [1, 2]",
    paddle3="varies",
    minigraph="float32 [1, 2]",
    shows=(
        Symptom("differs", lambda op: op.has_open_sizes, kind="gradient", routes="pir_translated"),
    ),
)
legacy_unsqueeze.record(
    _LOST_GRADIENT,
    Changed(
        (3, 0),
        "`unsqueeze` takes a NumPy integer as its axis",
        "paddle.unsqueeze(float32([1, 2]), np.int64(0))",
        before="TypeError",
        after="float32 1x2 [1, 2]",
    ),
    LIST_BEFORE_TENSOR,
)
squeeze_op.record(
    _LOST_GRADIENT,
    Fault(
        "The legacy `squeeze2` with tensors for its axes has no gradient",
        "grad(legacy_op('squeeze2', 'Out XShape', X=float32([1]), attrs={'axes': int32([0])})[0])",
        paddle2="float32 [1]",
        paddle3="RuntimeError",
        minigraph="float32 [1]",
        shows=(
            Symptom(
                "refuses",
                routes="pir_translated",
                says="Attribute axes with constant value is not found|_set_int32s_attr",
            ),
        ),
    ),
)
reshape_op.record(
    _LOST_GRADIENT,
    OVERRIDDEN_IS_UNREAD,
    Departure(
        "`reshape` of an empty tensor infers a -1 beside any 0",
        "paddle.reshape(float32(np.ones((2, 0, 3))), [0, 0, -1])",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 2x0x3 []",
        shows=(
            Symptom("refuses", lambda op: not op.X.size, says="is ambiguous|don't multiply up"),
        ),
    ),
)
legacy_flatten2.record(
    Fault(
        "Translation to PIR refuses `flatten2`",
        "legacy_op('flatten2', 'Out XShape', X=float32([[[1, 2]]]))[0]",
        paddle2="float32 1x2 [1, 2]",
        paddle3="SystemError",
        minigraph="float32 1x2 [1, 2]",
        shows=(
            Symptom("refuses", routes="pir_translated", says="should have corresponding OpInfo"),
        ),
    )
)
flatten_op.record(
    _LOST_GRADIENT,
    Departure(
        "`flatten` takes complex numbers",
        "paddle.flatten(complex64([[1j]]))",
        paddle2="TypeError",
        paddle3="RuntimeError",
        minigraph="complex64 [1j]",
    ),
    Departure(
        "The axes of the legacy `flatten_contiguous_range` keep the defaults of Paddle 2",
        "legacy_op('flatten_contiguous_range', 'Out XShape', X=float32([[1, 2]]))[0]",
        paddle2="float32 1x2 [1, 2]",
        paddle3="ValueError",
        minigraph="float32 1x2 [1, 2]",
        shows=(Symptom("refuses", routes="pir_translated", says=r"_axis\) is not set correctly"),),
    ),
)

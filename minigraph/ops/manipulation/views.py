"""reshape, squeeze, unsqueeze and flatten: the same elements in another shape.

Their legacy ops have a second output, XShape, from which the gradient op learns the input's shape.
A PIR gradient op takes the input itself.
"""

from typing import Any

from minigraph.core import shapes
from minigraph.core.types import OPEN
from minigraph.ir.rules import ShapeOf
from minigraph.kernels.manipulation import layout
from minigraph.ops.math.cast import as_sizes
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    IntArray,
    Ints,
    LegacyOp,
    OnnxBuilder,
    Operand,
    OpView,
    PirOp,
    Symbol,
    Symbols,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_one_shape,
    to_legacy,
    to_onnx,
    to_pir,
)


def _define_legacy_gradient(legacy: LegacyOp, pir_grad: PirOp) -> Any:
    @legacy.gradient_op("X")
    def legacy_grad(XShape: Symbol, Out_GRAD: Symbol) -> Any:
        return layout.restore_xshape(XShape, Out_GRAD)

    @to_pir(legacy_grad)
    def _(build: Build, op: OpView) -> Any:
        if not isinstance(op.XShape, ShapeOf):
            raise NotImplementedError("its XShape does not come straight from the forward op")
        return build(pir_grad, op.XShape.value, op.Out_GRAD)

    return legacy_grad


def _define_gradients(legacy: LegacyOp, pir: PirOp, identity: dict[str, Any]) -> None:
    """`identity` is what makes the legacy op accept any input, so that it can supply an XShape."""

    @pir.gradient_op("x")
    def pir_grad(x: Symbol, out_grad: Symbol) -> Any:
        return layout.restore_shape(x, out_grad)

    legacy_grad = _define_legacy_gradient(legacy, pir_grad)

    @to_legacy(pir_grad)
    def _(build: Build, op: OpView) -> Any:
        _unused, xshape = build(legacy, op.x, **identity)
        return build(legacy_grad, xshape, op.out_grad)


@legacy_op("unsqueeze2", "Out XShape", api_order="X AxesTensor|AxesTensorList|axes")
def legacy_unsqueeze(
    X: Symbol, AxesTensor: Symbol | None = None, AxesTensorList: Symbols = (), *, axes: Ints = ()
) -> Any:
    return layout.unsqueeze(X, AxesTensor or AxesTensorList or axes), layout.xshape(X)


@pir_op("pd_op.unsqueeze")
def pir_unsqueeze(x: Symbol, axis: IntArray) -> Any:
    return layout.unsqueeze(x, axis)


_define_gradients(legacy_unsqueeze, pir_unsqueeze, {"axes": ()})
correspond(legacy_unsqueeze, pir_unsqueeze, x="X", axis="AxesTensor|AxesTensorList|axes")


@api
def unsqueeze(x: Operand, axis: object, name: str | None = None) -> Any:
    """Insert dimensions of size 1, one axis after another: (3, 4) with [2, 0] is (1, 3, 4, 1)."""
    return emit(pir_unsqueeze, x, axis, name=name)


@legacy_op("squeeze2", "Out XShape")
def legacy_squeeze(X: Symbol, *, axes: IntArray = ()) -> Any:
    return layout.squeeze(X, axes), layout.xshape(X)


@pir_op("pd_op.squeeze")
def pir_squeeze(x: Symbol, axis: IntArray = ()) -> Any:
    return layout.squeeze(x, axis)


_define_gradients(legacy_squeeze, pir_squeeze, {"axes": ()})
correspond(legacy_squeeze, pir_squeeze, x="X", axis="axes")


@api
def squeeze(x: Operand, axis: object = None, name: str | None = None) -> Any:
    """Remove those of the named dimensions, or of all, whose size is 1."""
    return emit(pir_squeeze, x, () if axis is None else axis, name=name)


@legacy_op("reshape2", "Out XShape", api_order="X ShapeTensor|Shape|shape")
def legacy_reshape(
    X: Symbol, Shape: Symbol | None = None, ShapeTensor: Symbols = (), *, shape: Ints = ()
) -> Any:
    return layout.reshape(X, ShapeTensor or Shape or shape), layout.xshape(X)


@pir_op("pd_op.reshape")
def pir_reshape(x: Symbol, shape: IntArray) -> Any:
    return layout.reshape(x, shape)


_define_gradients(legacy_reshape, pir_reshape, {"shape": (-1,)})
correspond(legacy_reshape, pir_reshape, x="X", shape="ShapeTensor|Shape|shape")


@api
def reshape(x: Operand, shape: object, name: str | None = None) -> Any:
    """In `shape`, one -1 is inferred, and a 0 copies that dimension of `x` unless `x` is empty."""
    require_one_shape(shape, name)
    return emit(pir_reshape, x, as_sizes(shape), name=name)


@legacy_op("flatten_contiguous_range", "Out XShape")
def legacy_flatten(X: Symbol, *, start_axis: int = 1, stop_axis: int = 1) -> Any:
    return layout.flatten(X, start_axis, stop_axis), layout.xshape(X)


@pir_op("pd_op.flatten")
def pir_flatten(x: Symbol, *, start_axis: int = 1, stop_axis: int = 1) -> Any:
    return layout.flatten(x, start_axis, stop_axis)


_define_gradients(legacy_flatten, pir_flatten, {"start_axis": 0, "stop_axis": 0})
correspond(legacy_flatten, pir_flatten, x="X", start_axis="start_axis", stop_axis="stop_axis")


@api
def flatten(x: Operand, start_axis: int = 0, stop_axis: int = -1, name: str | None = None) -> Any:
    """Merge the dimensions from `start_axis` to `stop_axis`, both included."""
    return emit(pir_flatten, x, start_axis, stop_axis, name=name)


@legacy_op("flatten2", "Out XShape", retired=True)
def legacy_flatten2(X: Symbol, *, axis: int = 1) -> Any:
    """A matrix whose rows are the dimensions before `axis`. Of a 0-D tensor it makes a vector."""
    return layout.flatten_to_matrix(X, axis), layout.xshape(X)


_define_legacy_gradient(legacy_flatten2, pir_flatten.grad_op)


@to_pir(legacy_flatten2)
def _(build: Build, op: OpView) -> Any:
    # Not a reshape, whose target could infer only one of two open sizes.
    x, axis = op.X, op.axis
    if not x.ndim:
        return build(pir_flatten, x, 0, 0), ShapeOf(x)
    if axis == x.ndim:
        x = build(pir_unsqueeze, x, -1)
    if axis == 0:
        x, axis = build(pir_unsqueeze, x, 0), 1
    return build(pir_flatten, build(pir_flatten, x, axis, -1), 0, axis - 1), ShapeOf(op.X)


to_onnx(pir_reshape, ONNX_DTYPES)(lambda onnx, op: onnx("Reshape", op.x, onnx.ints(op.shape)))


@to_onnx(pir_unsqueeze, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    marks = shapes.unsqueezed((OPEN,) * op.x.ndim, onnx.fixed(op.axis, "axes"))
    added = [axis for axis, mark in enumerate(marks) if mark == 1]
    return onnx("Unsqueeze", op.x, added) if added else op.x


@to_onnx(pir_squeeze, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    named = {shapes.normalize_axis(axis, op.x.ndim) for axis in onnx.fixed(op.axis, "axes")}
    onnx.require(named or OPEN not in op.x.shape, "the rank of its result is open")
    dims = enumerate(op.x.shape)
    gone = [axis for axis, dim in dims if dim in (1, OPEN) and (axis in named or not named)]
    return onnx("Squeeze", op.x, gone) if gone else op.x


@to_onnx(pir_flatten, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    start = shapes.normalize_axis(op.start_axis, op.x.ndim)
    stop = shapes.normalize_axis(op.stop_axis, op.x.ndim) + 1
    rest = list(shapes.flattened(op.x.shape, op.start_axis, op.stop_axis)[start:])
    if OPEN not in rest[1:]:
        return onnx("Reshape", op.x, [0] * start + rest)
    shape = onnx("Concat", [0] * start + rest[:1], onnx("Shape", op.x, start=stop), axis=0)
    return onnx("Reshape", op.x, shape)

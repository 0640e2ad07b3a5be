"""Matrix products: matmul_v2, the older matmul with its alpha, and the flattening mul."""

from typing import Any

from minigraph.kernels.math import linalg, unary
from minigraph.ops.math.promotion import promoted
from minigraph.ops.math.scale import pir_scale
from minigraph.ops.toolkit import (
    ONNX_NUMBERS,
    Build,
    NewAttr,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    survives_narrowing,
    to_onnx,
    to_pir,
)


def _matmul_grads(*args: object) -> Any:
    return linalg.matmul_x_grad(*args), linalg.matmul_y_grad(*args)


@legacy_op("matmul_v2")
def legacy_matmul_v2(X: Symbol, Y: Symbol, *, trans_x: bool = False, trans_y: bool = False) -> Any:
    return linalg.matmul(X, Y, trans_x, trans_y)


@legacy_matmul_v2.gradient_op("X", "Y")
def _(
    X: Symbol, Y: Symbol, Out_GRAD: Symbol, *, trans_x: bool = False, trans_y: bool = False
) -> Any:
    return _matmul_grads(X, Y, Out_GRAD, trans_x, trans_y)


@pir_op("pd_op.matmul")
def pir_matmul(
    x: Symbol, y: Symbol, *, transpose_x: bool = False, transpose_y: bool = False
) -> Any:
    return linalg.matmul(x, y, transpose_x, transpose_y)


@pir_matmul.gradient_op("x", "y")
def pir_matmul_grad(
    x: Symbol, y: Symbol, out_grad: Symbol, *, transpose_x: bool = False, transpose_y: bool = False
) -> Any:
    return _matmul_grads(x, y, out_grad, transpose_x, transpose_y)


correspond(legacy_matmul_v2, pir_matmul, x="X", y="Y", transpose_x="trans_x", transpose_y="trans_y")


@api
def matmul(
    x: Operand,
    y: Operand,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
) -> Any:
    """NumPy's matmul, after transposing the last two axes where asked."""
    return emit(pir_matmul, *promoted(x, y), transpose_x, transpose_y, name=name)


@legacy_op("matmul", legacy_only="alpha", retired=True)
def legacy_matmul(
    X: Symbol,
    Y: Symbol,
    *,
    transpose_X: bool = False,
    transpose_Y: bool = False,
    alpha: float = 1.0,
) -> Any:
    """It comes back from PIR as matmul_v2 and scale."""
    return unary.scale(linalg.matmul(X, Y, transpose_X, transpose_Y), alpha, 0.0, True)


legacy_matmul.stored(fixed={"head_number": 1})
legacy_matmul.checkpoint("for oneDNN", NewAttr("fused_reshape_Y", []))


@legacy_matmul.saved_as
def _(build: Build, op: OpView) -> Any:
    if survives_narrowing(op.alpha, op.X.dtype):
        return None
    product = build(legacy_matmul_v2, op.X, op.Y, op.transpose_X, op.transpose_Y)
    alpha = build("fill_constant", dtype=op.X.dtype, str_value=repr(op.alpha))
    return build("elementwise_mul", product, alpha)


@legacy_matmul.gradient_op("X", "Y")
def legacy_matmul_grad(
    X: Symbol,
    Y: Symbol,
    Out_GRAD: Symbol,
    *,
    transpose_X: bool = False,
    transpose_Y: bool = False,
    alpha: float = 1.0,
) -> Any:
    return _matmul_grads(X, Y, unary.scale(Out_GRAD, alpha, 0.0, True), transpose_X, transpose_Y)


def _times_alpha(build: Build, value: Operand, alpha: float) -> Any:
    return value if alpha == 1 else build(pir_scale, value, alpha)


@to_pir(legacy_matmul)
def _(build: Build, op: OpView) -> Any:
    return _times_alpha(
        build, build(pir_matmul, op.X, op.Y, op.transpose_X, op.transpose_Y), op.alpha
    )


@to_pir(legacy_matmul_grad)
def _(build: Build, op: OpView) -> Any:
    out_grad = _times_alpha(build, op.Out_GRAD, op.alpha)
    return build(pir_matmul_grad, op.X, op.Y, out_grad, op.transpose_X, op.transpose_Y)


def _flat_grads(x: Symbol, y: Symbol, out_grad: Symbol, x_dims: int, y_dims: int) -> Any:
    return (
        linalg.flat_matmul_x_grad(x, y, out_grad, x_dims, y_dims),
        linalg.flat_matmul_y_grad(x, y, out_grad, x_dims),
    )


@legacy_op("mul")
def legacy_mul(X: Symbol, Y: Symbol, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Any:
    return linalg.flat_matmul(X, Y, x_num_col_dims, y_num_col_dims)


legacy_mul.stored(fixed={"scale_x": 1.0, "scale_y": [1.0], "scale_out": 1.0})


@legacy_mul.gradient_op("X", "Y")
def _(
    X: Symbol, Y: Symbol, Out_GRAD: Symbol, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1
) -> Any:
    return _flat_grads(X, Y, Out_GRAD, x_num_col_dims, y_num_col_dims)


@pir_op("pd_op.matmul_with_flatten")
def pir_matmul_with_flatten(
    x: Symbol, y: Symbol, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1
) -> Any:
    return linalg.flat_matmul(x, y, x_num_col_dims, y_num_col_dims)


@pir_matmul_with_flatten.gradient_op("x", "y")
def _(
    x: Symbol, y: Symbol, out_grad: Symbol, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1
) -> Any:
    return _flat_grads(x, y, out_grad, x_num_col_dims, y_num_col_dims)


correspond(
    legacy_mul,
    pir_matmul_with_flatten,
    x="X",
    y="Y",
    x_num_col_dims="x_num_col_dims",
    y_num_col_dims="y_num_col_dims",
)


@to_onnx(pir_matmul, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    """A vector goes in as a matrix: ONNX Runtime is wrong about one times a transposed tensor."""
    factors, added = [], list[int]()
    for x, is_transposed, axis in ((op.x, op.transpose_x, -2), (op.y, op.transpose_y, -1)):
        if x.ndim == 1:
            x, added = onnx("Unsqueeze", x, [axis]), [*added, axis]
        elif is_transposed:
            x = onnx("Transpose", x, perm=[*range(x.ndim - 2), x.ndim - 1, x.ndim - 2])
        factors.append(x)
    product = onnx("MatMul", *factors)
    return onnx("Squeeze", product, added) if added else product


@to_onnx(pir_matmul_with_flatten)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    rows, inner = op.x_num_col_dims, op.y_num_col_dims
    product = onnx("MatMul", onnx("Flatten", op.x, axis=rows), onnx("Flatten", op.y, axis=inner))
    if rows == op.y.ndim - inner == 1:
        return product
    shape = onnx("Concat", onnx("Shape", op.x, end=rows), onnx("Shape", op.y, start=inner), axis=0)
    return onnx("Reshape", product, shape)

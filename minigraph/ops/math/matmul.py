"""Matrix products: matmul_v2, the older matmul with its alpha, and the flattening mul."""

from math import prod

import numpy as np

from minigraph.core.dtypes import INDICES
from minigraph.core.types import OPEN, Shape
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import CaseView, Changed, Checkpoint, Fault, NewAttr, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.ir.rules import to_pir
from minigraph.kernels.math import linalg, unary
from minigraph.ops.manipulation.arithmetic import Arithmetic
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.promotion import promoted
from minigraph.ops.math.scale import scale_op
from minigraph.tracing import Symbol


@op(
    "matmul",
    legacy="matmul_v2",
    dtypes=linalg.matmul.dtypes,
    transpose_x="trans_x",
    transpose_y="trans_y",
)
def matmul_op(
    x: Symbol, y: Symbol, *, transpose_x: bool = False, transpose_y: bool = False
) -> Symbol:
    return linalg.matmul(x, y, transpose_x, transpose_y)


@matmul_op.grad("x", "y")
def matmul_grad_op(
    x: Symbol, y: Symbol, out_grad: Symbol, transpose_x: bool, transpose_y: bool
) -> tuple[Symbol, ...]:
    args = x, y, out_grad, transpose_x, transpose_y
    return linalg.matmul_x_grad(*args), linalg.matmul_y_grad(*args)


@export("paddle", method=True)
def matmul(
    x: Operand,
    y: Operand,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
) -> Operand:
    """NumPy's matmul, after transposing the last two axes where asked."""
    return emit(matmul_op, *promoted(x, y), transpose_x, transpose_y, name=name)


@legacy_op(
    "matmul",
    dtypes=linalg.matmul.dtypes,
    legacy_only="alpha",
    retired=True,
    fixes={"head_number": 1},
)
def legacy_matmul(
    X: Symbol,
    Y: Symbol,
    *,
    transpose_X: bool = False,
    transpose_Y: bool = False,
    alpha: float = 1.0,
) -> Symbol:
    """It comes back from PIR as matmul_v2 and scale."""
    return unary.scale(linalg.matmul(X, Y, transpose_X, transpose_Y), alpha, 0.0, True)


legacy_matmul.record(Checkpoint("for oneDNN", NewAttr("fused_reshape_Y", [])))


def _as_matmul_v2(build: Build, op: Legacy.matmul) -> Operand:
    product = build(matmul_op.legacy, op.X, op.Y, op.transpose_X, op.transpose_Y)
    if op.alpha == 1:
        return product
    alpha = build("fill_constant", shape=(), dtype=op.X.dtype, str_value=repr(op.alpha))
    return build("elementwise_mul", product, alpha)


@legacy_matmul.saved_as
def _(build: Build, op: Legacy.matmul) -> Operand | None:
    return None if survives_narrowing(op.alpha, op.X.dtype) else _as_matmul_v2(build, op)


@legacy_matmul.gradient_op("X", "Y")
def legacy_matmul_grad(
    X: Symbol,
    Y: Symbol,
    Out_GRAD: Symbol,
    *,
    transpose_X: bool = False,
    transpose_Y: bool = False,
    alpha: float = 1.0,
) -> tuple[Symbol, ...]:
    scaled = unary.scale(Out_GRAD, alpha, 0.0, True)
    return matmul_grad_op.lower(X, Y, scaled, transpose_X, transpose_Y)


def _times_alpha(build: Build, value: Operand, alpha: float) -> Operand:
    return value if alpha == 1 else build(scale_op, value, alpha)


@to_pir(legacy_matmul, matmul_op)
def _(build: Build, op: Legacy.matmul) -> Operand:
    return _times_alpha(
        build, build(matmul_op, op.X, op.Y, op.transpose_X, op.transpose_Y), op.alpha
    )


@to_pir(legacy_matmul_grad)
def _(build: Build, op: Legacy.matmul_grad) -> tuple[Operand, ...]:
    out_grad = _times_alpha(build, op.Out_GRAD, op.alpha)
    return build(matmul_grad_op, op.X, op.Y, out_grad, op.transpose_X, op.transpose_Y)


@op(
    "matmul_with_flatten",
    legacy=LegacyForm("mul", fixes={"scale_x": 1.0, "scale_y": [1.0], "scale_out": 1.0}),
    dtypes=linalg.flat_matmul.dtypes,
)
def flat_matmul_op(
    x: Symbol, y: Symbol, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1
) -> Symbol:
    return linalg.flat_matmul(x, y, x_num_col_dims, y_num_col_dims)


@flat_matmul_op.grad("x", "y")
def _(
    x: Symbol, y: Symbol, out_grad: Symbol, x_num_col_dims: int, y_num_col_dims: int
) -> tuple[Symbol, ...]:
    return (
        linalg.flat_matmul_x_grad(x, y, out_grad, x_num_col_dims, y_num_col_dims),
        linalg.flat_matmul_y_grad(x, y, out_grad, x_num_col_dims),
    )


@to_onnx(matmul_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.matmul) -> Wire:
    """A vector goes in as a matrix: ONNX Runtime is wrong about one times a transposed tensor."""
    factors, added = list[Wire](), list[int]()
    for x, is_transposed, axis in ((op.x, op.transpose_x, -2), (op.y, op.transpose_y, -1)):
        if x.ndim == 1:
            factors.append(onnx("Unsqueeze", x, [axis]))
            added.append(axis)
        elif is_transposed:
            factors.append(onnx("Transpose", x, perm=[*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]))
        else:
            factors.append(x)
    product = onnx("MatMul", *factors)
    return onnx("Squeeze", product, added) if added else product


@to_onnx(flat_matmul_op)
def _(onnx: OnnxBuilder, op: Pir.matmul_with_flatten) -> Wire:
    rows, inner = op.x_num_col_dims, op.y_num_col_dims
    product = onnx("MatMul", onnx("Flatten", op.x, axis=rows), onnx("Flatten", op.y, axis=inner))
    if rows == op.y.ndim - inner == 1:
        return product
    shape = onnx("Concat", onnx("Shape", op.x, end=rows), onnx("Shape", op.y, start=inner), axis=0)
    return onnx("Reshape", product, shape)


def _older_transposes_a_vector(op: CaseView | OpView) -> bool:
    return bool((op.transpose_X and op.X.ndim == 1) or (op.transpose_Y and op.Y.ndim == 1))


def _transposes_a_vector(op: CaseView) -> bool:
    if op.op_type == "matmul":
        return _older_transposes_a_vector(op)
    return bool((op.trans_x and op.X.ndim == 1) or (op.trans_y and op.Y.ndim == 1))


def _batches_differ(x: Shape, y: Shape) -> bool:
    return min(len(x), len(y)) > 2 and tuple(x[:-2]) != tuple(y[:-2])


def _outgrows_a_float(op: CaseView) -> bool:
    """Whether a sum of products might."""
    if op.data_type not in INDICES:
        return False
    x, y = (np.abs(factor.astype(float)) for factor in (op.X, op.Y))
    return bool(x.sum() * y.max(initial=0) >= 2**24)


_NO_GRADIENT = Fault(
    "`matmul` has no gradient for a transposed vector, or for some batches of unequal rank",
    "grad(paddle.matmul(float32([1, 2]), float32(counting(2, 2)), True))",
    paddle2="RuntimeError",
    paddle3="RuntimeError",
    minigraph="float32 [5, 11]; float32 2x2 [1, 2, 2, 4]",
    shows=(
        Symptom("refuses", _transposes_a_vector, kind="gradient", says="is out of bound"),
        Symptom(
            "refuses",
            lambda op: op.X.ndim != op.Y.ndim and min(op.X.ndim, op.Y.ndim) > 2,
            kind="gradient",
            says="dimension size should be equal to",
        ),
    ),
)
_THROUGH_FLOATS = Fault(
    "An integer `matmul` passes through float32",
    "paddle.matmul(int32([2**24, 1]), int32([1, 1]))",
    paddle2="TypeError",
    paddle3="int32 16777216",
    minigraph="int32 16777217",
    shows=(Symptom("differs", _outgrows_a_float),),
)
_BROADCAST_BATCHES = Changed(
    (3, 0),
    "The older `matmul` broadcasts two batches, where it paired them off in order",
    "legacy_op('matmul', X=float32(counting(2, 1, 1, 1)), Y=float32(counting(2, 1, 1)))",
    before="float32 2x1x1x1 [1, 4]",
    after="float32 2x2x1x1 [1, 2, 2, 4]",
    shows=(Symptom("differs refuses", lambda op: _batches_differ(op.X.shape, op.Y.shape)),),
)
_UNTURNED_VECTOR = Changed(
    (3, 0),
    "The older `matmul` leaves a vector as it is, where it transposed a row or a column",
    "legacy_op('matmul', X=(x := float32([1, 2])), Y=x, transpose_X=True, transpose_Y=True)",
    before="float32 2x2 [1, 2, 2, 4]",
    after="float32 5",
    shows=(Symptom("differs refuses", _older_transposes_a_vector),),
)
matmul_op.record(_NO_GRADIENT, _THROUGH_FLOATS)
legacy_matmul.record(
    _NO_GRADIENT,
    _THROUGH_FLOATS,
    _BROADCAST_BATCHES,
    _UNTURNED_VECTOR,
    Fault(
        "The translator refuses the gradient of the older `matmul`",
        "grad(legacy_op('matmul', X=float32([[2]]), Y=float32([[3]])))",
        paddle2="float32 1x1 [3]; float32 1x1 [2]",
        paddle3="ValueError",
        minigraph="float32 1x1 [3]; float32 1x1 [2]",
        shows=(
            Symptom(
                "refuses",
                kind="gradient",
                routes="pir_translated",
                says="not found when parsing op matmul_grad",
            ),
        ),
    ),
)
flat_matmul_op.record(
    Fault(
        "`mul` takes a Y with no elements for one that was never set",
        "legacy_op('mul', X=float32(counting(1, 0)), Y=float32(counting(0, 1)))",
        paddle2="RuntimeError",
        paddle3="RuntimeError",
        minigraph="float32 1x1 [0]",
        shows=(Symptom("refuses", lambda op: not op.Y.size, says="Y has not been initialized"),),
    ),
    Fault(
        "`mul` multiplies open sizes as if they were -1, and finds that the inner sizes differ",
        "legacy_op('mul', X=float32([[[2]]], is_open=True), Y=float32([[3]], is_open=True))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1 [6]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says="X1's width must be equal"),),
    ),
    Fault(
        "The translator refuses a `mul` that flattens a tensor with several open sizes",
        "legacy_op('mul', X=float32([[[2]]], is_open=True), Y=float32([[3]], is_open=True), "
        "x_num_col_dims=2)",
        paddle2="float32 1x1x1 [6]",
        paddle3="ValueError",
        minigraph="float32 1x1x1 [6]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.has_open_sizes,
                routes="pir_translated",
                says="Only one dimension value of 'shape'",
            ),
        ),
    ),
)


@legacy_matmul.read_as(_UNTURNED_VECTOR)
def _(build: Build, op: Legacy.matmul) -> Operand | None:
    if not _older_transposes_a_vector(op):
        return None
    x = build("unsqueeze2", op.X, axes=[0])[0] if op.X.ndim == 1 else op.X
    y = build("unsqueeze2", op.Y, axes=[1])[0] if op.Y.ndim == 1 else op.Y
    product = build(legacy_matmul, **vars(op) | {"X": x, "Y": y})
    vectors = ((op.X, -2), (op.Y, -1))
    ones = [axis for vector, axis in vectors if vector.ndim == product.shape[axis] == 1]
    return build("squeeze2", product, axes=ones)[0] if ones else product


@legacy_matmul.read_as(_BROADCAST_BATCHES)
def _(build: Build, op: Legacy.matmul) -> Operand | None:
    """Paddle 2 refuses two batches of different lengths, which are left to broadcast."""
    x, y = batches = op.X.shape[:-2], op.Y.shape[:-2]
    is_open = OPEN in (*x, *y)
    is_alike = len(x) == len(y) and all(a == b or OPEN in (a, b) for a, b in zip(x, y, strict=True))
    if not all(batches) or is_alike or not (is_open or prod(x) == prod(y)):
        return None
    size = Arithmetic(build).size
    shape = [
        *(size(op.X, axis) for axis in range(len(x))),
        *(size(op.Y, len(y) + n) for n in (0, 1)),
    ]
    paired = in_pir_terms(build)("pd_op.reshape", op.Y, shape)
    return build(legacy_matmul, **vars(op) | {"Y": paired})


@legacy_matmul.written_as(_UNTURNED_VECTOR)
def _(build: Build, op: Legacy.matmul) -> Operand | None:
    return _as_matmul_v2(build, op) if _older_transposes_a_vector(op) else None


@legacy_matmul.written_as(_BROADCAST_BATCHES)
def _(build: Build, op: Legacy.matmul) -> Operand | None:
    return _as_matmul_v2(build, op) if _batches_differ(op.X.shape, op.Y.shape) else None

"""Products that take operands of set ranks: bmm, mv, dot and addmm."""

from minigraph.core.errors import require_default
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.kernels.math import products
from minigraph.ops.math.matmul import matmul_grad_op
from minigraph.tracing import Symbol


@op("bmm", dtypes=products.ranked_matmul.dtypes)
def bmm_op(x: Symbol, y: Symbol) -> Symbol:
    return products.ranked_matmul(x, y, 3, 3)


@bmm_op.grad("x", "y")
def _(x: Symbol, y: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return matmul_grad_op.lower(x, y, out_grad, False, False)


@export("paddle", method=True)
def bmm(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The products of two equally long batches of matrices."""
    require_default("out", out, None)
    return emit(bmm_op, x, y, name=name)


@op("mv", dtypes=products.ranked_matmul.dtypes)
def mv_op(x: Symbol, vec: Symbol) -> Symbol:
    return products.ranked_matmul(x, vec, 2, 1)


@mv_op.grad("x", "vec")
def _(x: Symbol, vec: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return matmul_grad_op.lower(x, vec, out_grad, False, False)


@export("paddle", method=True)
def mv(x: Operand, vec: Operand, name: str | None = None) -> Operand:
    """A matrix times a vector."""
    return emit(mv_op, x, vec, name=name)


@op("dot", dtypes=products.dot.dtypes)
def dot_op(x: Symbol, y: Symbol) -> Symbol:
    return products.dot(x, y)


@dot_op.grad("x", "y")
def _(x: Symbol, y: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return products.dot_grad(x, y, out_grad), products.dot_grad(y, x, out_grad)


@export("paddle", method=True)
def dot(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The inner product of two vectors, or of each pair of rows. Neither is conjugated."""
    require_default("out", out, None)
    return emit(dot_op, x, y, name=name)


@op("addmm", dtypes=products.addmm.dtypes, beta="Beta", alpha="Alpha")
def addmm_op(
    input: Symbol, x: Symbol, y: Symbol, *, beta: float = 1.0, alpha: float = 1.0
) -> Symbol:
    return products.addmm(input, x, y, beta, alpha)


@addmm_op.grad("input", "x", "y")
def _(
    input: Symbol, x: Symbol, y: Symbol, out_grad: Symbol, beta: float, alpha: float
) -> tuple[Symbol, ...]:
    return products.addmm_grad(input, x, y, out_grad, beta, alpha)


@export("paddle", method=True)
def addmm(
    input: Operand,
    x: Operand,
    y: Operand,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> Operand:
    """beta * input + alpha * x @ y, for matrices x and y."""
    return emit(addmm_op, input, x, y, beta, alpha, name=name)


same_in_onnx(bmm_op, "MatMul")


@to_onnx(mv_op)
def _(onnx: OnnxBuilder, op: Pir.mv) -> Wire:
    return onnx("Squeeze", onnx("MatMul", op.x, onnx("Unsqueeze", op.vec, [1])), [1])


@to_onnx(dot_op)
def _(onnx: OnnxBuilder, op: Pir.dot) -> Wire:
    return onnx("ReduceSum", onnx("Mul", op.x, op.y), [op.x.ndim - 1], keepdims=0)


@to_onnx(addmm_op)
def _(onnx: OnnxBuilder, op: Pir.addmm) -> Wire:
    term = [op.input] if op.beta else []
    return onnx("Gemm", op.x, op.y, *term, alpha=float(op.alpha), beta=float(op.beta))

"""Products that take operands of set ranks: bmm, mv, dot and addmm."""

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS, INDICES, INEXACT
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.math.reduction import total
from minigraph.kernels.precision import conjugate, narrow, scalar, widen
from minigraph.tracing import Array, Backend, Rule, Shaped, Symbol, kernel


def _product_shape(x: Shape, y: Shape, x_rank: int, y_rank: int) -> Shape:
    if (len(x), len(y)) != (x_rank, y_rank):
        raise ValueError(
            f"the factors must be {x_rank}-D and {y_rank}-D, "
            f"but their shapes are {list(x)} and {list(y)}"
        )
    if not shapes.compatible(x[:-2], y[:-2]):
        raise ValueError(f"the batches differ in size: {x[0]} and {y[0]}")
    return shapes.common([x[:-2], y[:-2]]) + shapes.matrix_product(x[-2:], y[-2:], False, False)


def _infer_ranked(x: Symbol, y: Symbol, x_rank: int, y_rank: int) -> TensorType:
    return TensorType(same_dtype((x, y), FLOATS), _product_shape(x.shape, y.shape, x_rank, y_rank))


@kernel(Rule(_infer_ranked, FLOATS))
def ranked_matmul(xp: Backend, x: Array, y: Array, x_rank: int, y_rank: int) -> Array:
    """It broadcasts nothing."""
    _product_shape(x.shape, y.shape, x_rank, y_rank)
    return narrow(xp.matmul(canonical(xp, x), canonical(xp, y)), x)


def _dot_shape(x: Shape, y: Shape) -> Shape:
    if len(x) not in (1, 2):
        raise ValueError(f"the factors must be 1-D or 2-D, but x has the shape {list(x)}")
    return shapes.common([x, y])[:-1]


def _infer_dot(x: Symbol, y: Symbol) -> TensorType:
    return TensorType(same_dtype((x, y), INDICES + INEXACT), _dot_shape(x.shape, y.shape))


@kernel(Rule(_infer_dot, INDICES + INEXACT))
def dot(xp: Backend, x: Array, y: Array) -> Array:
    _dot_shape(x.shape, y.shape)
    return narrow(total(xp, widen(x) * widen(y), (-1,), False), x)


@kernel(like_first(INEXACT))
def dot_grad(xp: Backend, x: Shaped, other: Array, out_grad: Array) -> Array:
    return narrow(conjugate(widen(other)) * widen(out_grad)[..., None], x)


def _addmm_shape(term: Shape, x: Shape, y: Shape) -> Shape:
    product = _product_shape(x, y, 2, 2)
    pairs = zip(reversed(term), reversed(product), strict=False)
    if len(term) not in (1, 2) or any(n not in (1, m, OPEN) and m != OPEN for n, m in pairs):
        raise ValueError(
            f"the input must be 1-D or 2-D and broadcast to the product's shape {list(product)}, "
            f"but has the shape {list(term)}"
        )
    return product


def _infer_addmm(term: Symbol, x: Symbol, y: Symbol, beta: float, alpha: float) -> TensorType:
    return TensorType(same_dtype((term, x, y), FLOATS), _addmm_shape(term.shape, x.shape, y.shape))


@kernel(Rule(_infer_addmm, FLOATS))
def addmm(xp: Backend, term: Array, x: Array, y: Array, beta: float, alpha: float) -> Array:
    """As in BLAS, a `beta` of 0 leaves the term unread."""
    _addmm_shape(term.shape, x.shape, y.shape)
    product = xp.matmul(canonical(xp, x), canonical(xp, y)) * scalar(alpha, x)
    return narrow(product + widen(term) * scalar(beta, x) if beta else product, x)


@kernel(lambda term, x, y, *_: (term.type, x.type, y.type))
def addmm_grad(
    xp: Backend, term: Shaped, x: Array, y: Array, out_grad: Array, beta: float, alpha: float
) -> tuple[Array, Array, Array]:
    grad = canonical(xp, out_grad)
    return (
        narrow(unbroadcast(xp, grad, term.shape) * scalar(beta, x), x),
        narrow(xp.matmul(grad, canonical(xp, y).T) * scalar(alpha, x), x),
        narrow(xp.matmul(canonical(xp, x).T, grad) * scalar(alpha, x), x),
    )

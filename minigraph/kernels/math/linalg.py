"""Matrix products and their gradients."""

from functools import lru_cache

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS, INDICES, INEXACT
from minigraph.core.types import TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.inference import like_first, same_dtype, type_of_second
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.precision import conjugate, narrow
from minigraph.tracing import Array, Backend, Rule, Symbol, kernel

_product_shape = lru_cache(maxsize=1024)(shapes.matrix_product)


def _transposed(x: Array, wanted: bool = True) -> Array:
    return x.swapaxes(-1, -2) if wanted else x


def _as_matrices(
    xp: Backend, x: Array, y: Array, transpose_x: bool, transpose_y: bool
) -> tuple[Array, Array]:
    """The two factors as they are multiplied, with a vector as one row or one column."""
    x, y = canonical(xp, x), canonical(xp, y)
    left = x.reshape((1, x.size)) if x.ndim == 1 else _transposed(x, transpose_x)
    right = y.reshape((y.size, 1)) if y.ndim == 1 else _transposed(y, transpose_y)
    return left, right


def _as_product(xp: Backend, out_grad: Array, left: Array, right: Array) -> Array:
    shape = shapes.matrix_product(left.shape, right.shape, False, False)
    return canonical(xp, out_grad).reshape(shape)


def _to_operand(xp: Backend, gradient: Array, factor: Array, x: Array, transposed: bool) -> Array:
    """Undo the broadcast and the transposition that made `factor` of `x`."""
    gradient = _transposed(unbroadcast(xp, gradient, factor.shape), transposed and x.ndim > 1)
    return narrow(xp.asarray(gradient, order="C").reshape(x.shape), x)


def _infer_matmul(x: Symbol, y: Symbol, transpose_x: bool, transpose_y: bool) -> TensorType:
    dtype = same_dtype((x, y), INDICES + INEXACT)
    return TensorType(dtype, shapes.matrix_product(x.shape, y.shape, transpose_x, transpose_y))


@kernel(Rule(_infer_matmul, INDICES + INEXACT))
def matmul(xp: Backend, x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> Array:
    shape = _product_shape(x.shape, y.shape, transpose_x, transpose_y)
    return narrow(xp.matmul(*_as_matrices(xp, x, y, transpose_x, transpose_y)).reshape(shape), x)


@kernel(like_first(INEXACT))
def matmul_x_grad(
    xp: Backend, x: Array, y: Array, out_grad: Array, transpose_x: bool, transpose_y: bool
) -> Array:
    left, right = _as_matrices(xp, x, y, transpose_x, transpose_y)
    gradient = xp.matmul(_as_product(xp, out_grad, left, right), _transposed(conjugate(right)))
    return _to_operand(xp, gradient, left, x, transpose_x)


@kernel(type_of_second)
def matmul_y_grad(
    xp: Backend, x: Array, y: Array, out_grad: Array, transpose_x: bool, transpose_y: bool
) -> Array:
    left, right = _as_matrices(xp, x, y, transpose_x, transpose_y)
    gradient = xp.matmul(_transposed(conjugate(left)), _as_product(xp, out_grad, left, right))
    return _to_operand(xp, gradient, right, y, transpose_y)


def _flat(xp: Backend, x: Array, row_dims: int) -> Array:
    return canonical(xp, x).reshape(shapes.as_matrix(x.shape, row_dims))


def _infer_flat_matmul(x: Symbol, y: Symbol, x_dims: int, y_dims: int) -> TensorType:
    dtype = same_dtype((x, y), FLOATS)
    left, right = shapes.as_matrix(x.shape, x_dims), shapes.as_matrix(y.shape, y_dims)
    shapes.matrix_product(left, right, False, False)
    return TensorType(dtype, x.shape[:x_dims] + y.shape[y_dims:])


@kernel(Rule(_infer_flat_matmul, FLOATS))
def flat_matmul(xp: Backend, x: Array, y: Array, x_dims: int, y_dims: int) -> Array:
    product = xp.matmul(_flat(xp, x, x_dims), _flat(xp, y, y_dims))
    return narrow(product.reshape(x.shape[:x_dims] + y.shape[y_dims:]), x)


@kernel(like_first(FLOATS))
def flat_matmul_x_grad(
    xp: Backend, x: Array, y: Array, out_grad: Array, x_dims: int, y_dims: int
) -> Array:
    gradient = xp.matmul(_flat(xp, out_grad, x_dims), _transposed(_flat(xp, y, y_dims)))
    return narrow(gradient.reshape(x.shape), x)


@kernel(type_of_second)
def flat_matmul_y_grad(xp: Backend, x: Array, y: Array, out_grad: Array, x_dims: int) -> Array:
    gradient = xp.matmul(_transposed(_flat(xp, x, x_dims)), _flat(xp, out_grad, x_dims))
    return narrow(gradient.reshape(y.shape), y)

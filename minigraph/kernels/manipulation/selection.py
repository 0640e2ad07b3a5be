"""Choosing each element from one of two tensors."""

from minigraph.core import dtypes, shapes
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import narrow, select, widen
from minigraph.tracing import Array, Backend, Symbol, kernel


def _one_shape(*given: Shape) -> Shape:
    if not all(shapes.compatible(a, b) for a in given for b in given):
        raise ValueError(f"the inputs must have one shape, but have {list(map(list, given))}")
    return tuple(map(max, *given))  # a known size is greater than an open one


def _infer_where(x: Symbol, y: Symbol, condition: Symbol) -> TensorType:
    dtypes.require(condition.dtype, (dtypes.bool_,), "the condition")
    return TensorType(same_dtype((x, y), dtypes.ALL), _one_shape(condition.shape, x.shape, y.shape))


@kernel(_infer_where)
def where(xp: Backend, x: Array, y: Array, condition: Array) -> Array:
    _one_shape(condition.shape, x.shape, y.shape)
    return narrow(xp.where(condition, widen(x), widen(y)), x)


@kernel(lambda out_grad, condition: (out_grad.type, out_grad.type), dtypes=dtypes.INEXACT)
def where_grad(xp: Backend, out_grad: Array, condition: Array) -> tuple[Array, ...]:
    parts = (select(xp, chosen, widen(out_grad)) for chosen in (condition, ~condition))
    return tuple(narrow(part, out_grad) for part in parts)

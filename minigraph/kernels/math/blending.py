"""Linear interpolation between two tensors."""

from functools import reduce

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import TensorType
from minigraph.kernels.inference import same_dtype, type_of_first
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _infer(*operands: Symbol) -> TensorType:
    shape = reduce(shapes.broadcast, [operand.shape for operand in operands])
    return TensorType(same_dtype(operands, FLOATS), shape)


@kernel(_infer, dtypes=FLOATS)
def lerp(xp: Backend, x: Array, y: Array, weight: Array) -> Array:
    return narrow(widen(x) + widen(weight) * (widen(y) - widen(x)), x)


@kernel(type_of_first)
def lerp_x_grad(xp: Backend, x: Shaped, weight: Array, grad: Array) -> Array:
    return narrow(unbroadcast(xp, (1 - widen(weight)) * widen(grad), x.shape), x)


@kernel(type_of_first)
def lerp_y_grad(xp: Backend, y: Shaped, weight: Array, grad: Array) -> Array:
    return narrow(unbroadcast(xp, widen(weight) * widen(grad), y.shape), y)


@kernel(type_of_first)
def lerp_weight_grad(xp: Backend, weight: Shaped, x: Array, y: Array, grad: Array) -> Array:
    return narrow(unbroadcast(xp, (widen(y) - widen(x)) * widen(grad), weight.shape), weight)

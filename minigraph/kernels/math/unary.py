"""Functions of one tensor, applied to each element."""

from minigraph.core import dtypes
from minigraph.core.dtypes import FLOATS, INDICES, INEXACT, Category, DType
from minigraph.core.types import TensorType
from minigraph.kernels.inference import like_first, type_of_first
from minigraph.kernels.math.elementwise import power, power_base_gradient
from minigraph.kernels.precision import is_complex, narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, Known, Symbol, kernel


@kernel(type_of_first, fold=lambda x: x.known)
def identity(xp: Backend, x: Array) -> Array:
    return x  # safe to share, since no kernel writes to an argument


def convert(x: Array, dtype: DType) -> Array:
    if x.dtype == dtype.numpy:
        return x
    if dtype is dtypes.bool_:
        return widen(x) != 0
    if is_complex(x) and dtype.category is not Category.COMPLEX:
        x = x.real
    through = x.astype("float32", copy=False) if dtype is dtypes.bfloat16 else widen(x)
    if dtype is dtypes.uint8 and through.dtype.kind == "f":
        through = through.astype("int32")  # so that -1.0 wraps to 255; CUDA would clamp it to 0
    return through.astype(dtype.numpy, order="C")


def _fold_cast(x: Symbol, dtype: DType) -> Known | None:
    if x.known is None or x.dtype not in INDICES or dtype not in INDICES:
        return None
    bound = 2 ** (dtype.bits - 1)
    return x.known if all(n is None or -bound <= n < bound for n in x.known) else None


@kernel(lambda x, dtype: TensorType(dtype, x.shape), fold=_fold_cast)
def cast(xp: Backend, x: Array, dtype: DType) -> Array:
    return convert(x, dtype)


def _infer_with_numbers(x: Symbol, *numbers: object) -> TensorType:
    if x.dtype.category is not Category.COMPLEX and any(isinstance(n, complex) for n in numbers):
        raise TypeError(f"a complex number cannot be applied to a {x.dtype} tensor")
    return x.type


@kernel(_infer_with_numbers, dtypes=dtypes.ALL)
def scale(xp: Backend, x: Array, factor: complex, bias: complex, bias_after_scale: bool) -> Array:
    # Neutral steps are left out: adding 0 loses the sign of -0.0, and 1 * (inf + 0j) has a nan.
    factor, bias, result = scalar(factor, x), scalar(bias, x), widen(x)
    if bias != 0 and not bias_after_scale:
        result = result + bias
    if factor != 1:
        result = result * factor
    if bias != 0 and bias_after_scale:
        result = result + bias
    return narrow(result, x)


def _exponent(xp: Backend, x: Array, exponent: complex) -> Array:
    number = scalar(exponent, x)
    return xp.full((), number, dtype=number.dtype)


@kernel(_infer_with_numbers, dtypes=INDICES + INEXACT)
def pow_scalar(xp: Backend, x: Array, exponent: complex) -> Array:
    return narrow(power(xp, widen(x), _exponent(xp, x, exponent)), x)


@kernel(like_first(INEXACT))
def pow_scalar_grad(xp: Backend, x: Array, out_grad: Array, exponent: complex) -> Array:
    return narrow(power_base_gradient(xp, widen(x), _exponent(xp, x, exponent), widen(out_grad)), x)


@kernel(like_first(FLOATS))
def relu(xp: Backend, x: Array) -> Array:
    return narrow(xp.fmax(widen(x), scalar(0, x)), x)  # nan gives 0, as in Paddle


@kernel(like_first(FLOATS))
def relu_grad(xp: Backend, out: Array, out_grad: Array) -> Array:
    return narrow(select(xp, widen(out) > 0, widen(out_grad)), out)


@kernel(like_first(FLOATS))
def leaky_relu(xp: Backend, x: Array, slope: float) -> Array:
    wide = widen(x)
    return narrow(xp.where(wide < 0, wide * scalar(slope, x), wide), x)


@kernel(like_first(FLOATS))
def leaky_relu_grad(xp: Backend, x: Array, out_grad: Array, slope: float) -> Array:
    wide, grad = widen(x), widen(out_grad)
    return narrow(xp.where(wide < 0, grad * scalar(slope, x), select(xp, wide >= 0, grad)), x)

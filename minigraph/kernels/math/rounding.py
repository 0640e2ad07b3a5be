"""Step functions: rounding to whole numbers or to decimal places, and the sign."""

from minigraph.core.dtypes import FLOATS, INDICES, INEXACT, INTEGERS, DType
from minigraph.kernels.formulas import function_of
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import is_complex, is_integer, narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, UnaryKernel, kernel


def _to_whole(function: str, supported: tuple[DType, ...]) -> UnaryKernel:
    return function_of(supported, lambda xp, x: x if is_integer(x) else getattr(xp, function)(x))


floor = _to_whole("floor", INTEGERS + FLOATS)
ceil = _to_whole("ceil", INTEGERS + FLOATS)
trunc = _to_whole("trunc", INDICES + FLOATS)


def power_of_ten(decimals: int) -> float:
    """10 ** |decimals|, or inf if no float holds it."""
    return float(f"1e{abs(decimals)}")


def _to_places(xp: Backend, x: Array, decimals: int) -> Array:
    if not decimals:
        return xp.rint(x)
    unit = scalar(power_of_ten(decimals), x)
    return xp.rint(x * unit) / unit if decimals > 0 else xp.rint(x / unit) * unit


@kernel(like_first(INDICES + INEXACT))
def round_to_even(xp: Backend, x: Array, decimals: int) -> Array:
    if is_integer(x):
        return x  # whatever `decimals` is, as in Paddle
    if not is_complex(x):
        return narrow(_to_places(xp, widen(x), decimals), x)
    result = xp.empty(x.shape, x.dtype)
    result.real[...] = _to_places(xp, x.real, decimals)
    result.imag[...] = _to_places(xp, x.imag, decimals)
    return result


def round_away(xp: Backend, x: Array) -> Array:
    """As C rounds: a tie goes away from 0. Adding a half first would round twice."""
    whole = xp.trunc(x)
    return xp.where(xp.abs(x - whole) >= 0.5, whole + xp.sign(x), whole)


def _sign(xp: Backend, x: Array) -> Array:
    if is_complex(x):
        return select(xp, x != 0, x / xp.abs(x))
    return xp.where(x == x, xp.sign(x), x)  # CuPy's sign may lose a nan


sign = function_of(INTEGERS + INEXACT, _sign)

"""The circular and hyperbolic functions and their inverses, each with its gradient."""

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import FLOATS, INDICES, INEXACT
from minigraph.core.types import TensorType
from minigraph.kernels.canonical import canonical, dense
from minigraph.kernels.formulas import chained, function_of
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import is_complex, is_integer, narrow, widen
from minigraph.tracing import Array, Backend, Symbol, kernel


def _arcsine_slope(xp: Backend, x: Array) -> Array:
    return 1 / xp.sqrt((1 - x) * (1 + x))


def _asinh_slope(xp: Backend, x: Array) -> Array:
    return 1 / (xp.sqrt(x * x + 1) if is_complex(x) else xp.hypot(x, 1))


sin = function_of(INEXACT, lambda xp, x: xp.sin(x))
sin_grad = chained(lambda xp, x: xp.cos(x))

cos = function_of(INEXACT, lambda xp, x: xp.cos(x))
cos_grad = chained(lambda xp, x: -xp.sin(x))

tan = function_of(INEXACT, lambda xp, x: xp.tan(x))
tan_grad = chained(lambda xp, x: 1 / xp.square(xp.cos(x)))

asin = function_of(INEXACT, lambda xp, x: xp.arcsin(x))
asin_grad = chained(_arcsine_slope)

acos = function_of(INEXACT, lambda xp, x: xp.arccos(x))
acos_grad = chained(lambda xp, x: -_arcsine_slope(xp, x))

atan = function_of(INEXACT, lambda xp, x: xp.arctan(x))
atan_grad = chained(lambda xp, x: 1 / (x * x + 1))

sinh = function_of(INEXACT, lambda xp, x: xp.sinh(x))
sinh_grad = chained(lambda xp, x: xp.cosh(x))

cosh = function_of(INEXACT, lambda xp, x: xp.cosh(x))
cosh_grad = chained(lambda xp, x: xp.sinh(x))

asinh = function_of(INEXACT, lambda xp, x: xp.arcsinh(x))
asinh_grad = chained(_asinh_slope)

acosh = function_of(INEXACT, lambda xp, x: xp.arccosh(x))
# The root of the product would have the wrong sign left of the imaginary axis.
acosh_grad = chained(lambda xp, x: 1 / (xp.sqrt(x - 1) * xp.sqrt(x + 1)))

atanh = function_of(INEXACT, lambda xp, x: xp.arctanh(x))
atanh_grad = chained(lambda xp, x: 1 / ((1 - x) * (1 + x)))


def _infer_angle(rise: Symbol, run: Symbol) -> TensorType:
    dtype = same_dtype((rise, run), INDICES + FLOATS)
    if not shapes.compatible(rise.shape, run.shape):
        raise ValueError(f"inputs must have one shape, but got {rise.type} and {run.type}")
    shape = tuple(map(max, rise.shape, run.shape))  # a known size wins over an open one
    return TensorType(dtypes.float64 if dtype in INDICES else dtype, shape)


@kernel(_infer_angle, dtypes=INDICES + FLOATS)
def atan2(xp: Backend, rise: Array, run: Array) -> Array:
    if is_integer(rise):
        return xp.arctan2(*(dense(xp, side.astype("float64")) for side in (rise, run)))
    return narrow(xp.arctan2(canonical(xp, rise), canonical(xp, run)), rise)


@kernel(lambda rise, run, out_grad: (rise.type, run.type), dtypes=FLOATS)
def atan2_grad(xp: Backend, rise: Array, run: Array, out_grad: Array) -> tuple[Array, Array]:
    y, x = widen(rise), widen(run)
    share = widen(out_grad) / (x * x + y * y)
    return narrow(share * x, rise), narrow(-share * y, run)

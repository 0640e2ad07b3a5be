"""The standard normal distribution, for which NumPy has no function."""

import math
from collections.abc import Sequence

from numpy.polynomial.chebyshev import cheb2poly

from minigraph.tracing import Array, Backend

FAR = 40
"""From here on the density and the tail are 0, even in double precision."""

# The Chebyshev series of (a + 5) exp(a² / 2) P(N > a) in u = (a - 5) / (a + 5). That function
# only falls from 2.5 to 0.4 over all a >= 0, so the tail keeps its relative precision far out.
_SERIES = (
    1.0849974311281507, -0.9451212330235238, 0.3395428248397067, -0.10080114900127923,
    0.02434161739194819, -0.004578067753083765, 0.000596263479387259, -3.0034572403998e-05,
    -6.958208028973e-06, 1.661622275075e-06, -4.2905912775e-08, -3.7784726684e-08,
    4.656555405e-09, 7.26731898e-10, -1.87607096e-10, -1.3548475e-11, 6.754835e-12,
    2.83898e-13, -2.4705e-13, -9.045e-15, 9.451e-15, 4.82e-16, -3.75e-16, -3.2e-17,
)  # fmt: skip
_DOUBLE, _SINGLE = cheb2poly(_SERIES).tolist(), cheb2poly(_SERIES[:10]).tolist()

_NEAR = 0.5
# Taylor's series of erf(x) / x in x², which has converged for |x| < _NEAR.
_TAYLOR = [2 / math.sqrt(math.pi) * (-1) ** n / math.factorial(n) / (2 * n + 1) for n in range(12)]


def density(xp: Backend, x: Array) -> Array:
    return xp.exp(x * x * -0.5) / math.sqrt(2 * math.pi)


def _polynomial(u: Array, coefficients: Sequence[float]) -> Array:
    *lower, total = coefficients
    for coefficient in reversed(lower):
        total *= u
        total += coefficient
    return total


def tail(xp: Backend, a: Array) -> Array:
    """P(N > a), or erfc(a / √2) / 2, for a finite a >= 0."""
    series = _DOUBLE if a.dtype == "float64" else _SINGLE
    return xp.exp(a * a * -0.5) * _polynomial((a - 5) / (a + 5), series) / (a + 5)


def erf(xp: Backend, x: Array) -> Array:
    """From the tail, except near 0, where that would cancel."""
    distance = xp.clip(xp.abs(x), 0, FAR)
    far = xp.copysign(1 - 2 * tail(xp, distance * math.sqrt(2)), x)
    return xp.where(distance < _NEAR, x * _polynomial(distance * distance, _TAYLOR), far)

"""Tensors drawn from a distribution."""

import math

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import Category, DType
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import TensorType
from minigraph.kernels.math.unary import convert
from minigraph.kernels.philox import random_bits
from minigraph.tracing import Array, Backend, Ints, kernel


def _infer(shape: MaybeInts, dtype: DType, *_: object) -> TensorType:
    return TensorType(dtype, shapes.declared(shape))


def _real_count(shape: Ints, dtype: DType) -> int:
    return math.prod(shapes.declared(shape)) * (2 if dtype.category is Category.COMPLEX else 1)


def _rounded(dtype: DType, *numbers: float) -> list[float]:
    precision = np.float64 if dtype in (dtypes.float64, dtypes.complex128) else np.float32
    return [float(precision(number)) for number in numbers]


def _assemble(reals: Array, shape: Ints, dtype: DType) -> Array:
    if dtype.category is Category.COMPLEX:
        reals = reals.view(np.complex128)
    return convert(reals, dtype).reshape(shape)


@kernel(_infer, dtypes=dtypes.INEXACT)
def uniform(xp: Backend, shape: Ints, dtype: DType, low: float, high: float, stream: Ints) -> Array:
    low, high = _rounded(dtype, low, high)
    # 24 bits, so that no float32 in [0, 1) rounds up to 1.
    unit = (random_bits(xp, stream, _real_count(shape, dtype)) >> 8).astype(np.float64) * 2.0**-24
    return _assemble(unit * (high - low) + low, shape, dtype)


@kernel(_infer, dtypes=dtypes.INEXACT)
def gaussian(
    xp: Backend, shape: Ints, dtype: DType, mean: float, std: float, stream: Ints
) -> Array:
    mean, std = _rounded(dtype, mean, std)
    if dtype.category is Category.COMPLEX:
        std /= math.sqrt(2)  # the two parts share the variance
    # Box-Muller, from two words in (0, 1) for each number.
    bits = random_bits(xp, stream, 2 * _real_count(shape, dtype))
    unit = (bits.astype(np.float64) + 0.5) * 2.0**-32
    normal = xp.sqrt(-2 * xp.log(unit[0::2])) * xp.cos(2 * math.pi * unit[1::2])
    return _assemble(normal * std + mean, shape, dtype)

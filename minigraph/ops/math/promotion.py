"""Bringing two operands of an API function to one dtype. The ops themselves never promote."""

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import Category, DType
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.ops.arguments import require_tensor
from minigraph.ops.creation.assign import constant
from minigraph.ops.creation.full import full
from minigraph.ops.math.cast import cast_if_needed


def is_number(value: object) -> bool:
    return isinstance(value, (int, float, complex, np.generic))


def with_number(x: Operand, value: object) -> tuple[Operand, complex]:
    """`x` in the dtype that it shares with a Python number, and that number."""
    number = kinds.number(value)
    if isinstance(number, bool):  # an integer, as in Paddle: a true tensor plus True is 2
        number = int(number)
    dtype = dtypes.or_default(None) if isinstance(number, float) else dtypes.of_number(number)
    if dtype.category <= x.dtype.category:
        dtype = x.dtype
    dtypes.convert_number(number, dtype)  # raises rather than wrap around
    return cast_if_needed(x, dtype), number


def promoted(x: object, y: object) -> tuple[Operand, Operand]:
    """Two tensors of one dtype, from a tensor and another tensor, an array or a number."""
    if not isinstance(x, Operand):
        if not isinstance(y, Operand):
            require_tensor(x)
        return promoted(y, x)[::-1]
    if isinstance(y, Operand) and not y.is_vector and x.dtype is y.dtype:
        return x, y
    if is_number(y):
        x, number = with_number(x, y)
        return x, full((), number, x.dtype)
    other = constant(y) if isinstance(y, np.ndarray) else require_tensor(y, "the other operand")
    dtype = _common_dtype(x, other)
    return cast_if_needed(x, dtype), cast_if_needed(other, dtype)


def _common_dtype(x: Operand, y: Operand) -> DType:
    if x.dtype is y.dtype or (x.ndim and y.ndim):
        return dtypes.promote(x.dtype, y.dtype)
    if x.ndim or y.ndim:  # a 0-D tensor counts as a scalar
        strong, weak = (x, y) if x.ndim else (y, x)
        return dtypes.promote_weakly(strong.dtype, weak.dtype)
    low, high = sorted((x.dtype, y.dtype), key=lambda dtype: (dtype.category, dtype.bits))
    if low.category >= Category.FLOAT:
        return dtypes.promote(low, high)
    return dtypes.int16 if {low, high} == {dtypes.uint8, dtypes.int8} else high

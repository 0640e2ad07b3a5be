"""How a kernel declares its dtypes. Each op's table holds the op to its own."""

import pytest

from minigraph.core.dtypes import ALL, FLOATS, DType, bool_, float32, int32
from minigraph.core.types import TensorType
from minigraph.kernels.inference import broadcasting, like_first, type_of_first
from minigraph.kernels.manipulation.rearranging import pixel_shuffle
from minigraph.tracing import Array, Arrays, Symbol, kernel


def symbol(dtype, *shape):
    return Symbol(TensorType(dtype, shape))


def test_dtypes_come_from_the_rule_and_default_to_all():
    def first(xp, x: Array, y: Array):
        return x

    assert kernel(like_first(FLOATS))(first).dtypes == FLOATS
    assert kernel(broadcasting((bool_,)))(first).dtypes == (bool_,)
    assert kernel(type_of_first)(first).dtypes == ALL


def test_declared_dtypes_are_checked_on_the_first_array_or_else_on_dtype():
    @kernel(lambda count, parts: parts[0].type, dtypes=(float32,))
    def head(xp, count: int, parts: Arrays):
        return parts[0]

    @kernel(lambda dtype: TensorType(dtype, ()), dtypes=(float32,))
    def zero(xp, dtype: DType):
        return xp.zeros((), dtype.numpy)

    assert head(1, [symbol(float32)]).type == zero(float32).type
    with pytest.raises(TypeError, match="the input is int32, but must be one of float32"):
        head(1, [symbol(int32)])
    with pytest.raises(TypeError, match="dtype is int32, but must be one of float32"):
        zero(int32)


def test_a_kernel_takes_keywords():
    x = symbol(float32, 1, 4, 1, 1)
    assert pixel_shuffle(x, data_format="NCHW", factor=2).call.args == (x, 2, "NCHW")
    with pytest.raises(TypeError, match="factor"):
        pixel_shuffle(x, data_format="NCHW")

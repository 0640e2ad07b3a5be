"""The older spellings of places, scopes and dtypes."""

from minigraph.core import dtypes
from minigraph.core.places import CPUPlace, CUDAPlace
from minigraph.framework import is_compiled_with_cuda
from minigraph.kernels.devices import device_for
from minigraph.passes import PassVersionChecker
from minigraph.runtime.scope import Scope

__all__ = [
    "CPUPlace",
    "CUDAPlace",
    "DataType",
    "PassVersionChecker",
    "Scope",
    "VarDesc",
    "is_bfloat16_supported",
    "is_compiled_with_cuda",
    "is_float16_supported",
]


class VarDesc:
    class VarType:
        BOOL, UINT8, INT8 = dtypes.bool_, dtypes.uint8, dtypes.int8
        INT16, INT32, INT64 = dtypes.int16, dtypes.int32, dtypes.int64
        FP16, BF16, FP32, FP64 = dtypes.float16, dtypes.bfloat16, dtypes.float32, dtypes.float64
        COMPLEX64, COMPLEX128 = dtypes.complex64, dtypes.complex128


class DataType(VarDesc.VarType):
    FLOAT16, BFLOAT16, FLOAT32, FLOAT64 = dtypes.FLOATS


def is_float16_supported(place: object) -> bool:
    """True of every place that exists, as kernels compute the 16-bit floats in float32."""
    return device_for(place) is not None


is_bfloat16_supported = is_float16_supported

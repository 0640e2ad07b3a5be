"""Paddle's tests carry bfloat16 as the uint16 with the same bits."""

import numpy as np
from numpy.typing import ArrayLike

from minigraph.core import dtypes
from minigraph.core.types import HostArray


def convert_float_to_uint16(values: ArrayLike) -> HostArray:
    """The top half of each float32. Like Paddle's, it truncates rather than rounds."""
    return np.asarray(np.asarray(values, dtype=np.float32).view(np.uint32) >> 16, dtype=np.uint16)


def convert_uint16_to_float(values: ArrayLike) -> HostArray:
    """float32, from bfloat16's bits or from a fetched bfloat16 array."""
    return as_array(values).astype(np.float32)


def as_array(values: ArrayLike) -> HostArray:
    array = np.asarray(values)
    return array.view(dtypes.bfloat16.numpy) if array.dtype == np.uint16 else array

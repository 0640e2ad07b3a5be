"""The stand-in for `cupy.cuda.MemoryPointer`."""

import numpy as np
from numpy.typing import NDArray

from minigraph.testing.standin import graphs, traffic

_HOST_ALIGNMENT, _DEVICE_ALIGNMENT = 16, 256


class MemoryPointer:
    def __init__(self, memory: NDArray[np.generic], allocation: NDArray[np.generic]) -> None:
        self._memory, self._allocation = memory, allocation

    @property
    def ptr(self) -> int:
        """Not the host's address, but one at which each allocation is as aligned as CUDA's."""
        start = self._allocation.ctypes.data // _HOST_ALIGNMENT
        return self._memory.ctypes.data + start * (_DEVICE_ALIGNMENT - _HOST_ALIGNMENT)

    def copy_from_device_async(self, src: "MemoryPointer", size: int) -> None:
        target, source = self._bytes(size), src._bytes(size)
        traffic.current().copies.append(size)
        graphs.perform(lambda: np.copyto(target, source))

    def _bytes(self, size: int) -> NDArray[np.uint8]:
        if not self._memory.flags.c_contiguous or size > self._memory.nbytes:
            raise ValueError(f"a memcpy of {size} bytes needs a dense array at least as large")
        return self._memory.reshape(-1).view(np.uint8)[:size]

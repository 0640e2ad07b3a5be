"""The stand-ins for `cupy.RawModule` and its kernels.

CuPy passes a kernel whatever bytes it is given. These refuse a launch that a GPU would get wrong.
"""

import ctypes

import numpy as np
from numpy.typing import NDArray

from minigraph.testing.standin import graphs, traffic
from minigraph.testing.standin.array import DeviceArray, memory_of
from minigraph.testing.standin.compiler import build

_MOST_THREADS_PER_BLOCK = 1024
_WIDEST_LOAD = 16


class _Fenced:
    """A copy of an array, as misaligned, between margins that show a write outside it."""

    _MARGIN, _PAINT = 1 << 14, 0x5A

    def __init__(self, array: DeviceArray) -> None:
        self._original = memory_of(array).reshape(-1).view(np.uint8)
        self._bytes = np.full(self._original.size + 2 * self._MARGIN, self._PAINT, np.uint8)
        start = self._MARGIN + (array.data.ptr - self._bytes.ctypes.data) % _WIDEST_LOAD
        self._inside = slice(start, start + self._original.size)
        self._bytes[self._inside] = self._original
        self.pointer = np.array(self._bytes.ctypes.data + start, np.uintp)

    def is_breached(self) -> bool:
        margins = self._bytes[: self._inside.start], self._bytes[self._inside.stop :]
        return any((margin != self._PAINT).any() for margin in margins)

    def write_back(self) -> None:
        if self._original.flags.writeable:
            self._original[:] = self._bytes[self._inside]


def _spelled(argument: object) -> str:
    """An argument's type, as launcher.h spells a parameter's."""
    if isinstance(argument, DeviceArray):
        is_dense = memory_of(argument).flags.c_contiguous
        return f"{argument.dtype.name}*" if is_dense else "a strided array"
    if isinstance(argument, np.generic):
        return argument.dtype.name
    return f"a host {type(argument).__name__}"


class RawKernel:
    def __init__(self, library: ctypes.CDLL, name: str) -> None:
        if not hasattr(library, f"launch_{name}"):
            raise ValueError(f"the module has no kernel {name!r}")
        self.name = name
        self._launch = library[f"launch_{name}"]
        describe = library[f"signature_of_{name}"]
        describe.restype = ctypes.c_char_p
        self._parameters: list[str] = describe().decode().split()

    def __call__(self, grid: tuple[int], block: tuple[int], args: tuple[object, ...]) -> None:
        self._check(grid, block, args)
        graphs.perform(lambda: self._run(grid, block, args))

    def _run(self, grid: tuple[int], block: tuple[int], args: tuple[object, ...]) -> None:
        arrays = {i: _Fenced(arg) for i, arg in enumerate(args) if isinstance(arg, DeviceArray)}
        values: list[NDArray[np.generic]] = [
            arrays[i].pointer if i in arrays else np.array(arg) for i, arg in enumerate(args)
        ]
        addresses = (ctypes.c_void_p * len(values))(*(value.ctypes.data for value in values))
        self._launch(ctypes.c_uint(*grid), ctypes.c_uint(*block), addresses)
        traffic.current().launches.append(self.name)
        for position, array in arrays.items():
            if array.is_breached():
                raise RuntimeError(f"{self.name} wrote outside its argument {position}")
            array.write_back()

    def _check(self, grid: tuple[int], block: tuple[int], args: tuple[object, ...]) -> None:
        if len(grid) != 1 or len(block) != 1:
            raise ValueError(f"the stand-in runs 1-D grids only, not {grid} blocks of {block}")
        if min(*grid, *block) < 1 or block[0] > _MOST_THREADS_PER_BLOCK:
            raise ValueError(f"CUDA cannot launch {grid} blocks of {block} threads")
        given = [_spelled(arg) for arg in args]
        if given != self._parameters:
            raise TypeError(
                f"{self.name} takes ({', '.join(self._parameters)}), but got ({', '.join(given)})"
            )


class RawModule:
    def __init__(self, *, code: str, options: tuple[str, ...] = ()) -> None:
        if not isinstance(options, tuple):
            raise TypeError(f"options must be a tuple, but is a {type(options).__name__}")
        self._library = build(code, options)

    def get_function(self, name: str) -> RawKernel:
        return RawKernel(self._library, name)

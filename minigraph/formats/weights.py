"""Tensors as a .pdiparams holds them: one after another, by the order of their names.

Each is a u32 version, a u64 count of LoD levels with each level's u64 size and bytes, a second
u32 version, an i32 size and a TensorDesc of that size, and the elements. All is little-endian.
"""

import io
import math
import struct
from collections import deque
from collections.abc import Iterator, Mapping

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from minigraph.core import dtypes, shapes
from minigraph.core.types import HostArray, TensorType
from minigraph.formats import limits
from minigraph.formats.model import Weights
from minigraph.formats.schema import TensorDesc

_DTYPES = {dtype.code: dtype for dtype in dtypes.ALL}
_COMPRESSED = (dtypes.int8, dtypes.int16, dtypes.float16)
"""Paddle's quantisers narrow the weights, and leave the graph declaring float32."""
_LONGEST_DESCRIPTION = 4096
_PIECE = 2**24


def encode(weights: Weights) -> bytes:
    pieces: list[bytes | memoryview] = []
    for _, array in sorted(weights.items()):
        desc = TensorDesc(data_type=dtypes.as_dtype(array.dtype).code, dims=array.shape)
        described = desc.SerializeToString()
        pieces += [struct.pack("<IQIi", 0, 0, 0, len(described)), described, _bytes_of(array).data]
    return b"".join(pieces)


def _bytes_of(array: HostArray) -> NDArray[np.uint8]:
    return array.ravel().view(np.uint8)


def decode(stream: "Stream", declared: Mapping[str, TensorType]) -> Weights:
    weights = {name: _tensor(stream, name, type) for name, type in sorted(declared.items())}
    if stream.left:
        raise ValueError(
            f"it has {stream.left:,} bytes beyond the graph's {len(declared)} parameter(s), "
            "so it belongs to another model"
        )
    return weights


class Stream:
    def __init__(self, file: io.BufferedIOBase, size: int) -> None:
        self.file, self.left = file, size

    def take(self, count: int, name: str) -> NDArray[np.uint8]:
        """Allocates only what the file really has."""
        self._claim(count, name)
        buffer = np.empty(count, np.uint8)
        for start in range(0, count, _PIECE):  # an archive's reader copies what it is asked for
            piece = buffer[start : start + _PIECE]
            if self.file.readinto(piece.data) < len(piece):
                raise ValueError(f"it is truncated, in the parameter {name!r}")
        return buffer

    def _claim(self, count: int, name: str) -> None:
        if count > self.left:
            raise ValueError(
                f"it ends {count - self.left:,} byte(s) short, in the parameter {name!r}: "
                "it is truncated, or belongs to another model"
            )
        self.left -= count

    def elements(self, type: TensorType, name: str) -> HostArray:
        return self.take(_size(type), name).view(type.dtype.numpy).reshape(type.shape)

    def _pieces(self, type: TensorType, name: str) -> Iterator[tuple[int, NDArray[np.uint8]]]:
        size = _size(type)
        for start in range(0, size, _PIECE):
            left = size - start
            yield start, self.take(left if left > self.left else min(left, _PIECE), name)

    def numbers(self, layout: str, name: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout), name).tobytes())


class Skimming(Stream):
    """Checks a file as well, but keeps no elements: each weight is zeros that take no memory."""

    def elements(self, type: TensorType, name: str) -> HostArray:
        deque(self._pieces(type, name), maxlen=0)
        return np.broadcast_to(np.zeros((), type.dtype.numpy), type.shape)


class Sharing(Stream):
    """Gives the `known` array in place of one that has its name and every bit of it."""

    def __init__(self, content: bytes, known: Weights) -> None:
        super().__init__(io.BytesIO(content), len(content))
        self._known = known

    def elements(self, type: TensorType, name: str) -> HostArray:
        known, position, left = self._known.get(name), self.file.tell(), self.left
        if known is not None and (known.dtype, known.shape) == (type.dtype.numpy, type.shape):
            pieces, expected = self._pieces(type, name), _bytes_of(known)
            if all(np.array_equal(piece, expected[at : at + _PIECE]) for at, piece in pieces):
                return known
            self.file.seek(position)
            self.left = left
        return super().elements(type, name)


def _size(type: TensorType) -> int:
    return math.prod(type.shape) * type.dtype.bits // 8


def _tensor(stream: Stream, name: str, declared: TensorType) -> HostArray:
    damaged = ValueError(f"it is damaged at the parameter {name!r}, or does not hold parameters")
    version, levels = stream.numbers("<IQ", name)
    if version or levels > limits.NESTING:
        raise damaged
    for _ in range(levels):
        [size] = stream.numbers("<Q", name)
        stream.take(size, name)
    version, size = stream.numbers("<Ii", name)
    if version or not 0 < size <= _LONGEST_DESCRIPTION:
        raise damaged
    try:
        desc = TensorDesc.FromString(stream.take(size, name).tobytes())
    except DecodeError:
        raise damaged from None
    if desc.data_type not in _DTYPES or min(desc.dims, default=0) < 0:
        raise damaged
    found = TensorType(_DTYPES[desc.data_type], tuple(desc.dims))
    if len(declared.shape) == 1 and found.shape in ((), (1, *declared.shape)):
        found = found._replace(shape=(math.prod(found.shape),))  # as a quantiser stores some scales
    is_compressed = declared.dtype is dtypes.float32 and found.dtype in _COMPRESSED
    fits = found.dtype is declared.dtype or is_compressed
    if not (fits and shapes.compatible(found.shape, declared.shape)):
        raise ValueError(
            f"it has {found} where the graph's parameter {name!r} is {declared}, "
            "so it belongs to another model"
        )
    return stream.elements(found, name)

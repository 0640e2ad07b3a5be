"""The static type of a tensor."""

from typing import NamedTuple

from minigraph.core.dtypes import DType

Shape = tuple[int, ...]

OPEN = -1
"""A dimension whose size is known only when the program runs."""


class TensorType(NamedTuple):
    dtype: DType
    shape: Shape

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join(map(str, self.shape))}]"

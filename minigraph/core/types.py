"""The static type of a tensor, and the aliases that every layer uses."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from minigraph.core.dtypes import DType

Shape = tuple[int, ...]

HostArray = NDArray[Any]
"""A NumPy array, whose dtype is known only at run time."""

Json = Mapping[str, "Json"] | Sequence["Json"] | str | float | None
JsonObject = dict[str, Json]

OPEN = -1
"""A dimension whose size is known only when the program runs."""


class TensorType(NamedTuple):
    dtype: DType
    shape: Shape

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join(map(str, self.shape))}]"

"""The static type of a tensor, and the aliases that every layer uses."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from minigraph.core.dtypes import DType

Shape = tuple[int, ...]

HostArray = NDArray[Any]
"""A NumPy array, whose dtype is known only at run time."""

Json = Mapping[str, "Json"] | Sequence["Json"] | str | float | None
JsonObject = dict[str, Json]

OPEN = -1
"""A dimension whose size is known only when the program runs."""


class _Fields(NamedTuple):
    dtype: DType
    shape: Shape


_new_tuple = tuple.__new__


class TensorType(_Fields):
    __slots__ = ()

    # It takes the place of the named tuple's own constructor, so the check adds no call.
    def __new__(cls, dtype: DType, shape: Shape) -> Self:
        if not isinstance(dtype, DType):
            raise TypeError(
                "TensorType takes a dtype and then a shape, as in TensorType(x.dtype, x.shape), "
                f"but got {dtype!r} and then {shape!r}"
            )
        return _new_tuple(cls, (dtype, shape))

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join(map(str, self.shape))}]"

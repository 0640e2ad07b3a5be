"""What a seed is made of."""

from dataclasses import dataclass

MOST_RESULTS = 8
"""A kernel's later results get no mutant, so no list need be longer."""


@dataclass(frozen=True)
class Data:
    """A tensor to feed."""

    shape: tuple[int, ...]
    dtype: str | None = None
    """None for the dtype that is being probed."""
    fill: float | tuple[float, ...] | None = None
    """Several are repeated in turn. None for random values."""
    written: tuple[int, ...] = ()
    """The lengths of the tensor arrays that hold it, from the innermost out."""


Arguments = dict[str, object]
PROBED_DTYPE = object()
"""As an attribute's value."""


def of(*shape: int) -> Data:
    return Data(shape)


def ints(fill: int, *shape: int) -> Data:
    return Data(shape, "int32", fill)


PICTURES, ONE, MATRIX = of(2, 4, 5, 6), of(1), of(2, 3)
AT = Data((1,), "int64", 0)
ARRAY = Data((2, 3), written=(MOST_RESULTS,))
NESTED_ARRAY = Data((2, 3), written=(MOST_RESULTS, 1))

"""Building a loop whose variables may change size."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from minigraph.core.array_types import all_joined
from minigraph.core.types import TensorType
from minigraph.ir.common.transaction import atomic

T = TypeVar("T")


class _Wider(Exception):
    pass


def until_settled(attempt: Callable[[], T], again: type[Exception] = _Wider) -> T:
    """An attempt that raises `again` has shown what the next must allow for, and is undone."""
    while True:
        try:
            return atomic(attempt)()
        except again:
            continue


def require_room(types: list[TensorType], results: Sequence[Any]) -> None:
    """Opens in `types` each size that `results` have changed, and asks for another attempt."""
    wider = all_joined(types, [result.type for result in results], is_loop=True)
    if wider != types:
        types[:] = wider
        raise _Wider

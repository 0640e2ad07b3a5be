"""Building a loop whose variables may change size."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from minigraph.core.array_types import all_joined
from minigraph.core.types import TensorType
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.transaction import atomic

T = TypeVar("T")


class _Wider(Exception):
    """The body has changed a size that its loop variable fixes."""


def until_settled(attempt: Callable[[], T], again: type[Exception] = _Wider) -> T:
    """Call `attempt` until it does not raise `again`, rolling back each call that does."""
    while True:
        try:
            return atomic(attempt)()
        except again:
            continue


def widen_to_fit(types: list[TensorType], results: Sequence[Operand]) -> None:
    """If `results` change a size, open it in `types` and make `until_settled` try again."""
    wider = all_joined(types, [result.type for result in results], is_loop=True)
    if wider != types:
        types[:] = wider
        raise _Wider

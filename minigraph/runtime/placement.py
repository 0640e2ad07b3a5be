"""Which calls of a GPU plan stay on the host: those that only work out shapes, axes and scalars."""

from minigraph.core.dtypes import Category
from minigraph.tracing import Call, Passing, Symbol


def host_calls(calls: list[Call], fed: set[Symbol]) -> set[Call]:
    """The calls whose results are wanted as numbers, and which need nothing from the device."""
    possible: set[Call] = set()
    for call in calls:
        sources = _arrays_read(call)
        is_on_host = all(tensor in fed or tensor.call in possible for tensor in sources)
        if is_on_host and all(map(_could_be_a_shape, (*sources, *call.results))):
            possible.add(call)

    chosen: set[Call] = set()
    wanted: set[Call | None] = set()
    for call in reversed(calls):
        if call.kernel.on_host or (call in wanted and call in possible):
            chosen.add(call)
            wanted.update(tensor.call for tensor in _arrays_read(call))
        wanted.update(tensor.call for tensor, passing in call.inputs if passing.is_by_value)
    return chosen


def _arrays_read(call: Call) -> list[Symbol]:
    return [t for t, passing in call.inputs if passing in (Passing.ARRAY, Passing.ARRAYS)]


def _could_be_a_shape(tensor: Symbol) -> bool:
    # Integer arithmetic is exact, so no result depends on where it was done.
    return tensor.dtype.category is Category.INTEGER and tensor.ndim <= 1

"""Which of a program's inputs are ids, and how many rows their tables have."""

from collections.abc import Iterator

from minigraph.kernels.indexing import along_axis, pooling, slabs
from minigraph.kernels.manipulation import joining, layout, lookup, rearranging, slicing
from minigraph.kernels.math import unary
from minigraph.kernels.nn import softmax
from minigraph.runtime.trace import Trace
from minigraph.tracing import Call, Passing, Symbol, static_argument, tensors_in

_DATA_MOVEMENT = {
    layout.reshape,
    layout.squeeze,
    layout.unsqueeze,
    layout.flatten,
    layout.stack,
    slicing.sliced,
    joining.concat,
    joining.split,
    rearranging.transpose,
    rearranging.expand,
    unary.identity,
    unary.cast,
    lookup.gather,
}
"""These only move or select the elements of their first argument."""


def index_limits(trace: Trace) -> dict[str, int]:
    """For an input that indexes several tables, the height of the shortest."""
    limits: dict[str, int] = {}
    for call, sources in _calls_with_sources(trace):
        for ids, height in _lookups(call):
            for name in sources.get(ids, ()) if height and height > 0 else ():
                limits[name] = min(limits.get(name, height), height)
    return limits


def segment_ids(trace: Trace) -> set[str]:
    """The inputs that must ascend."""
    return {
        name
        for call, sources in _calls_with_sources(trace)
        if call.kernel is pooling.segments
        for name in sources.get(call.args[1], ())
    }


def _calls_with_sources(trace: Trace) -> Iterator[tuple[Call, dict[Symbol, set[str]]]]:
    """Each call, with the inputs whose elements each tensor so far holds."""
    sources = {tensor: {name} for name, tensor in trace.feeds.items()}
    for call in sorted(trace.calls, key=lambda call: call.order):
        if call.kernel in _DATA_MOVEMENT:
            names = {name for x in tensors_in(call.args[0]) for name in sources.get(x, ())}
            sources |= dict.fromkeys(call.results, names)
        yield call, sources


def _lookups(call: Call) -> Iterator[tuple[Symbol, int]]:
    def number(position: int) -> int:
        known: int = static_argument(call.args[position], Passing.SCALAR, "a number")
        return known

    if call.kernel is lookup.embedding:
        yield call.args[1], call.args[0].shape[0]
    elif call.kernel is lookup.one_hot:
        yield call.args[0], number(1)
    elif call.kernel is lookup.gather and number(2) is not None:
        yield call.args[1], call.args[0].shape[number(2)]
    elif call.kernel in (along_axis.take, along_axis.put, slabs.index_add):
        yield call.args[1], call.args[0].shape[number(call.kernel.names.index("axis"))]
    elif call.kernel is along_axis.sample:
        yield call.args[1], call.args[0].shape[1]
    elif call.kernel is slabs.scatter:
        yield call.args[1], call.args[0].shape[0]
    elif call.kernel in (softmax.cross_entropy, softmax.log_loss):
        yield call.args[1], call.args[0].shape[number(4)]

"""The most memory that an inference holds, and the most that it may, in bytes."""

import tracemalloc
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from minigraph import CPUPlace, static
from minigraph.core.array_types import is_array
from minigraph.ir import pir
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.pir.builtin import combine
from minigraph.static.isolation import isolated
from minigraph.tracing import Array


def peak(prefix: Path, feed: Mapping[str, Array], ir: type[BaseProgram]) -> int:
    """The weights, the feed, and the most that a warm run allocates."""
    with isolated(ir):
        executor = static.Executor(CPUPlace())
        program, _, fetches = static.load_inference_model(prefix, executor)
        executor.run(program, feed, fetches)
        tracemalloc.start()
        executor.run(program, feed, fetches)
        _, allocated = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return _total(static.global_scope().arrays) + _total(feed) + allocated


def limit(prefix: Path, feed: Mapping[str, Array]) -> int:
    """Twice the weights, plus the largest set of live values."""
    with isolated(pir.Program):
        executor = static.Executor(CPUPlace())
        program, _, fetches = static.load_inference_model(prefix, executor)
        values = [
            value
            for op in program.global_block().operations
            for value in op.values
            if not (value.is_vector or value.is_stored or is_array(value.dtype))
        ]
        arrays = dict(zip(values, executor.run(program, feed, values), strict=True))
        live = _largest_live_set(program.global_block(), arrays, set(fetches))
        return 2 * _total(static.global_scope().arrays) + live


def _total(arrays: Mapping[str, Array]) -> int:
    return sum(array.nbytes for array in arrays.values())


def _largest_live_set(
    block: pir.Block, arrays: Mapping[pir.Value, Array], fetches: set[pir.Value]
) -> int:
    """From the program's own order and use lists, so that no plan can raise its limit."""
    positions = {op: position for position, op in enumerate(block.operations)}

    def last_use(value: pir.Value) -> int:
        users = [use.owner.outermost() for use in value.uses]
        ends = [last_use(u.values[0]) if u.definition is combine else positions[u] for u in users]
        return len(positions) if value in fetches else max(ends, default=0)

    live = np.zeros(len(positions), np.int64)
    for value, array in arrays.items():
        live[positions[value.producer] : last_use(value) + 1] += array.nbytes
    return int(live.max())

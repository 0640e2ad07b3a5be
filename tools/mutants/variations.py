"""The calls that probe an op: its seeds in other shapes and dtypes, and with other arguments."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from minigraph.core import dtypes
from minigraph.ir.common import kinds
from minigraph.ir.common.signature import Parameter
from minigraph.ir.legacy import LegacyOp
from tools.mutants.seeds import seeds_of
from tools.mutants.seeds.data import PROBED_DTYPE, Arguments, Data

_DTYPES = ("float64", "float32", "float16", "complex128", "int64", "bool")
_LONG = 4096
"""A running sum of this many ones stalls in float16."""
_SMALL = 24
"""A larger seed, made long, would be slow."""
_NUMBERS = (0.0, 0.3, -2.0)
_OPTIONAL = (Data((1,)), Data((1,), "int32", 1), Data((2,), "int32", 1), Data((1,), "bool", 1))
_OTHERS: dict[kinds.Kind, tuple[object, ...]] = {
    kinds.boolean: (False, True),
    kinds.integer: (0, -1),
    kinds.real: _NUMBERS,
    kinds.number: _NUMBERS,
    kinds.scalar: _NUMBERS,
    kinds.ints: ([],),
    kinds.int_array: ([],),
    kinds.optional_tensor: _OPTIONAL,
    kinds.tensors: tuple([Data((1,), "int32", 1)] * count for count in (1, 2)),
    kinds.optional_dtype: _DTYPES,
    dtypes.as_dtype: _DTYPES,
}
"""What each kind of argument is also tried with."""


def variations(op: LegacyOp) -> list[Arguments]:
    """The op refuses many of them, which shows where it cannot go."""
    found = []
    for seed in seeds_of(op):
        for call in [seed, *_other_arguments(op, seed)]:
            found += [_in_dtype(dtype, call) for dtype in ("float64", "float16", "int64")]
            found += [_in_dtype("float64", other) for other in _other_shapes(call)]
        for call in [seed, *_other_shapes(seed)]:
            found += [_in_dtype(dtype, call) for dtype in _DTYPES]
        if all(math.prod(shape) <= _SMALL for shape in _shapes(seed)):
            found += [_in_dtype("float16", call) for call in _resized(seed, _LONG)]
    return list({repr(call): call for call in found}.values())


def _other_arguments(op: LegacyOp, seed: Arguments) -> Iterator[Arguments]:
    def others(p: Parameter) -> list[object]:
        current = seed.get(p.name, p.default)
        return [] if _tensors(current) else [v for v in _OTHERS.get(p.kind, ()) if v != current]

    return (seed | {p.name: v} for p in op.signature.parameters.values() for v in others(p))


def _other_shapes(call: Arguments) -> Iterator[Arguments]:
    """Each size as 0; every tensor as 1-D; and every tensor, or one argument's, as 0-D."""
    yield from _resized(call, 0)
    yield _mapped(lambda data: replace(data, shape=data.shape[-1:] and (3,)), call)
    zero_d = _mapped(lambda data: replace(data, shape=()), call)
    yield zero_d
    yield from (call | {name: value} for name, value in zero_d.items())


def _resized(call: Arguments, new: int) -> Iterator[Arguments]:
    def resized(old: int, data: Data) -> Data:
        return replace(data, shape=tuple(new if size == old else size for size in data.shape))

    for old in sorted({size for shape in _shapes(call) for size in shape} - {1}):
        yield _mapped(partial(resized, old), call)


def _in_dtype(dtype: str, call: Arguments) -> Arguments:
    typed = _mapped(lambda data: replace(data, dtype=data.dtype or dtype), call)
    return {name: dtype if value is PROBED_DTYPE else value for name, value in typed.items()}


def _shapes(call: Arguments) -> list[tuple[int, ...]]:
    return [data.shape for value in call.values() for data in _tensors(value)]


def _tensors(value: object) -> list[Data]:
    return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, Data)]


def _mapped(change: Callable[[Data], Data], call: Arguments) -> Arguments:
    def changed(value: object) -> object:
        if isinstance(value, list):
            return list(map(changed, value))
        return change(value) if isinstance(value, Data) else value

    return {name: changed(value) for name, value in call.items()}

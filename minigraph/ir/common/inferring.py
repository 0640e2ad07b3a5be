"""An op's result types, worked out once for each combination of attributes and operand types."""

from collections.abc import Hashable, Mapping

from minigraph.core.dtypes import DType
from minigraph.core.types import TensorType
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, map_operands
from minigraph.tracing import Symbol

Result = Symbol | list[Symbol]
"""What an op gives for one of its outputs."""

_EXACT = {bool, int, str, type(None), DType}
_NUMBERS = {bool, int, float}
_MOST_KEPT = 10_000
_seen: dict[Hashable, tuple[Result, ...]] = {}


def inferred(
    definition: Definition, args: Mapping[str, object], stream: int | None
) -> tuple[Result, ...]:
    """One for each output. Ops may share a symbol, as none ever changes."""
    key = _cache_key(definition, args)
    if seen := _seen.get(key):
        return seen
    results = tuple(map(_detached, definition.apply(map_operands(_symbol, args), stream)))
    if key and list not in map(type, results):
        if len(_seen) >= _MOST_KEPT:
            _seen.clear()
        _seen[key] = results
    return results


def _cache_key(definition: Definition, args: Mapping[str, object]) -> Hashable:
    """All that decides the types, or None for an op with a list or a region.

    Numbers go by their text, which tells 0.0 from -0.0, and 1 from 1.0.
    """
    key: list[object] = [definition, definition.lower]
    for arg in args.values():
        if (kind := type(arg)) in _EXACT:
            key += kind, arg
        elif isinstance(arg, Operand):
            if type(symbol := arg.symbol) is not Symbol:
                return None
            key += symbol.type, symbol.known and repr(symbol.known)
        elif kind is float or (isinstance(arg, tuple) and _NUMBERS.issuperset(map(type, arg))):
            key += kind, repr(arg)
        elif kind is list and not arg:
            key += list, None
        else:
            return None
    return tuple(key)


def _symbol(operand: Operand) -> Result | TensorType:
    """A legacy variable that has none raises when it is asked for its type."""
    return operand.type if operand.symbol is None else operand.symbol


def _detached(result: Result) -> Result:
    return [part.detached() for part in result] if isinstance(result, list) else result.detached()

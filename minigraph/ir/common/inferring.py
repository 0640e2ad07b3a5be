"""An op's result types, worked out once for each combination of attributes and operand types."""

from collections.abc import Hashable, Mapping

from minigraph.core.dtypes import DType
from minigraph.core.types import TensorType
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, map_operands
from minigraph.tracing import Symbol

Result = Symbol | list[Symbol]
"""What an op gives for one of its outputs."""

_ATOMS = {bool, int, float, str, type(None), DType}


class Inferrer:
    def __init__(self) -> None:
        self._seen: dict[Hashable, tuple[Result, ...]] = {}

    def results(
        self, definition: Definition, args: Mapping[str, object], stream: int | None
    ) -> tuple[Result, ...]:
        """One for each output. Ops may share a symbol, as none ever changes."""
        key = _cache_key(definition, args)
        if seen := self._seen.get(key):
            return seen
        results = tuple(map(_detached, definition.apply(map_operands(_symbol, args), stream)))
        # Known elements could be a 0.0 where this op's is -0.0, which a key does not tell apart.
        if key and not any(isinstance(each, list) or each.known for each in results):
            self._seen[key] = results
        return results


def _cache_key(definition: Definition, args: Mapping[str, object]) -> Hashable:
    """All that decides the types, or None for an op with a list or a region."""
    key: list[object] = [definition]
    for arg in args.values():
        if isinstance(arg, Operand):
            if arg.is_vector or arg.symbol is None:
                return None
            key += arg.symbol.type, arg.symbol.known
        elif type(arg) in _ATOMS:
            key += type(arg), arg
        elif type(arg) is tuple and _ATOMS.issuperset(map(type, arg)):
            key += tuple(map(type, arg)), arg
        elif arg == []:
            key.append(list)
        else:
            return None
    return tuple(key)


def _symbol(operand: Operand) -> Result | TensorType:
    """A legacy variable that has none raises when it is asked for its type."""
    return operand.type if operand.symbol is None else operand.symbol


def _detached(result: Result) -> Result:
    return [part.detached() for part in result] if isinstance(result, list) else result.detached()

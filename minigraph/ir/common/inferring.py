"""An op's result types, worked out once for all of a program's ops that look alike."""

from collections.abc import Hashable, Mapping
from typing import Any

from minigraph.core.dtypes import DType
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, map_operands

_ATOMS = {bool, int, float, str, type(None), DType}


class Inferrer:
    def __init__(self) -> None:
        self._seen: dict[Hashable, tuple[Any, ...]] = {}

    def results(
        self, definition: Definition, args: Mapping[str, Any], stream: int | None
    ) -> tuple[Any, ...]:
        """A symbol or a list of them for each output. Ops may share one, as none ever changes."""
        look = _cache_key(definition, args)
        if seen := self._seen.get(look):
            return seen
        results = tuple(map(_detached, definition.apply(map_operands(_symbol, args), stream)))
        # Known elements could be a 0.0 where this op's is -0.0, which a look does not tell apart.
        if look and not any(type(each) is list or each.known for each in results):
            self._seen[look] = results
        return results


def _cache_key(definition: Definition, args: Mapping[str, Any]) -> Hashable:
    """All that decides the types, or None for an op with a list or a region."""
    look: list[Any] = [definition]
    for arg in args.values():
        if isinstance(arg, Operand):
            if arg.is_vector or arg.symbol is None:
                return None
            look += arg.symbol.type, arg.symbol.known
        elif type(arg) in _ATOMS:
            look += type(arg), arg
        elif type(arg) is tuple and _ATOMS.issuperset(map(type, arg)):
            look += tuple(map(type, arg)), arg
        elif arg == []:
            look.append(list)
        else:
            return None
    return tuple(look)


def _symbol(operand: Operand) -> Any:
    """A legacy variable that has none raises when it is asked for its type."""
    return operand.type if operand.symbol is None else operand.symbol


def _detached(result: Any) -> Any:
    return [part.detached() for part in result] if type(result) is list else result.detached()

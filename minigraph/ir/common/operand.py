"""What a legacy variable and a PIR value both are to the code that builds with them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self, SupportsIndex

from minigraph.core.dtypes import DType
from minigraph.core.errors import lacking
from minigraph.core.types import TensorType

if TYPE_CHECKING:
    from minigraph.ir.common.program import BaseProgram


class Dims(tuple[int, ...]):
    """A shape. Paddle's is a tuple in one IR and a list in the other, so this acts as either."""

    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Any) -> "Dims":
        return Dims((*self, *other))

    def __radd__(self, other: Any) -> "Dims":
        return Dims((*other, *self))

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        item = tuple(self)[index]
        return Dims(item) if isinstance(item, tuple) else item


class Operand:
    """A tensor in a program. `minigraph.static` adds Python's operators and the math methods."""

    __array_ufunc__ = None  # makes `ndarray + operand` call __radd__
    __hash__ = object.__hash__

    # Most operands keep these, and a long program has many.
    label: str | None = None
    is_data = is_parameter = is_stored = is_vector = False
    learning_rate_factor = 1.0
    stops: bool | None = None
    """What `stop_gradient` was set to, if it was."""
    is_inert = False
    """Whether it was made only from values that stop gradients."""
    lineage: "list[Any] | None" = None
    """Its versions, once it has several."""

    block: Any
    program: "BaseProgram"
    symbol: Any
    """The type, and any elements known before a run, as a `Symbol`."""

    @property
    def name(self) -> str:
        if self.label is None:
            self.program.rename(self, self.program.fresh_name("constant"))
        return str(self.label)

    @property
    def type(self) -> TensorType:
        result: TensorType = self.symbol.type
        return result

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    @property
    def shape(self) -> Dims:
        return Dims(self.versions[-1].type.shape)

    @property
    def ndim(self) -> int:
        return len(self.versions[-1].type.shape)

    @property
    def versions(self) -> Sequence[Self]:
        """The operands that stand for this one as it is rewritten, oldest first."""
        return self.lineage or (self,)

    @property
    def stop_gradient(self) -> bool:
        if self.stops is not None:
            return self.stops
        return self.is_inert and all(version.is_inert for version in self.versions)

    @stop_gradient.setter
    def stop_gradient(self, stops: bool) -> None:
        for version in self.versions:
            version.stops = bool(stops)

    @property
    def trainable(self) -> bool:
        return self.is_parameter and not self.stop_gradient

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self.stop_gradient = not trainable

    @property
    def persistable(self) -> bool:
        """Whether the scope keeps it between runs."""
        return self.is_stored

    @persistable.setter
    def persistable(self, persistable: bool) -> None:
        if self.is_stored and not persistable:
            raise ValueError(f"{self.name!r} lives in the scope, and cannot stop being persistable")
        if persistable and not self.is_stored and not self.is_data:
            self.program.persist(self)

    def copy_flags(self, source: "Operand") -> None:
        self.stops, self.is_parameter = source.stops, source.is_parameter
        self.learning_rate_factor = source.learning_rate_factor

    def __bool__(self) -> bool:
        error = TypeError(
            f"{self.name!r} has no value until its program runs, so it is neither true nor false; "
            "branch with static.nn.cond, compare operands with `is`, and values after fetching them"
        )
        raise lacking("a tensor's truth value", error)

    def __repr__(self) -> str:
        types = [str(item.type) for item in self.symbol] if self.is_vector else self.type
        return f"<{self.program.ir} {type(self).__name__} {self.label!r}: {types}>"


def operands_in(arg: object) -> Sequence[Any]:
    if isinstance(arg, Operand):
        return (arg,)
    return [item for item in arg if isinstance(item, Operand)] if isinstance(arg, list) else ()


def all_operands(args: Mapping[str, Any], names: Iterable[str]) -> list[Any]:
    found = []
    for name in names:
        if isinstance(arg := args[name], Operand):
            found.append(arg)
        elif type(arg) is list:
            found += operands_in(arg)
    return found


def map_operands(function: Callable[[Any], Any], args: Mapping[str, Any]) -> dict[str, Any]:
    """`args` with `function` applied to each operand, alone or in a list."""
    mapped = dict(args)
    for name, arg in args.items():
        if isinstance(arg, Operand):
            mapped[name] = function(arg)
        elif type(arg) is list:
            mapped[name] = [function(x) if isinstance(x, Operand) else x for x in arg]
    return mapped


def all_stop(operands: Iterable[Operand]) -> bool:
    return all(map(_stops, operands))


_stops = attrgetter("stop_gradient")
symbol_of: Callable[[Operand], Any] = attrgetter("symbol")

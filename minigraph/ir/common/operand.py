"""`Operand`, the common base of legacy variables and PIR values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, ClassVar, Protocol, Self, SupportsIndex, TypeVar, overload

from minigraph.core.dtypes import DType
from minigraph.core.errors import lacking
from minigraph.core.types import TensorType
from minigraph.ir.common.block import BlockLike
from minigraph.ir.common.methods import Methods
from minigraph.ir.common.names import Names

V = TypeVar("V", bound="Operand")


class ProgramLike(Protocol):
    """A program as its tensors and its users see it. `BaseProgram` implements it."""

    ir: ClassVar[str]
    random_seed: int
    names: "Names[Operand]"

    @property
    def blocks(self) -> Sequence[BlockLike]: ...
    def global_block(self) -> BlockLike: ...
    def current_block(self) -> BlockLike: ...
    def list_vars(self) -> "Sequence[Operand]": ...
    def all_parameters(self) -> "list[Operand]": ...
    def clone(self, for_test: bool = False) -> Self: ...
    def resolve(self, operand: V) -> V: ...
    def rename(self, operand: "Operand", name: str | None) -> None: ...
    def rename_uniquely(self, operand: "Operand", wanted: str) -> None: ...
    def rewrite(self, target: "Operand", fresh: "Operand") -> None: ...
    def persist(self, operand: "Operand") -> None: ...


class Dims(tuple[int, ...]):
    """A shape. Paddle's is a tuple in one IR and a list in the other, so this acts as either."""

    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Iterable[Any]) -> "Dims":
        return Dims((*self, *other))

    def __radd__(self, other: Iterable[int]) -> "Dims":
        return Dims((*other, *self))

    @overload
    def __getitem__(self, index: SupportsIndex) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> "Dims": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "int | Dims":
        item = tuple(self)[index]
        return Dims(item) if isinstance(item, tuple) else item


class Operand(Methods):
    """A tensor in a program."""

    __array_ufunc__ = None  # makes `ndarray + operand` call __radd__
    __hash__ = object.__hash__

    # Class-level defaults save memory: most operands never change them.
    label: str | None = None
    is_data = is_parameter = is_stored = is_vector = False
    learning_rate_factor = 1.0
    stops: bool | None = None
    """What `stop_gradient` was set to, if it was."""
    is_shared = False
    """In a legacy program that is copied for saving: whether several ops will read it."""
    is_inert = False
    """Whether it was made only from values that stop gradients."""
    lineage: list[Self] | None = None
    """Its versions, once it has several."""

    block: BlockLike
    program: ProgramLike
    symbol: Any
    """The type, and any elements known before a run, as a `Symbol`. A PIR vector has a list of
    them, and a legacy variable with no shape has None until it is written."""

    @property
    def name(self) -> str:
        if self.label is None:
            self.program.rename(self, self.program.names.fresh("constant"))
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
        """The values that this tensor has had through changes in place, oldest first."""
        return self.lineage or (self,)

    @property
    def stop_gradient(self) -> bool:
        if self.stops is not None:
            return self.stops
        return self.is_inert and (not self.lineage or all(each.is_inert for each in self.lineage))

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


@overload
def operands_in(arg: object) -> Sequence[Operand]: ...
@overload
def operands_in(arg: object, kind: type[V]) -> Sequence[V]: ...
def operands_in(arg: object, kind: type[Operand] = Operand) -> Sequence[Operand]:
    """The operands in one argument of an op. `kind` is the IR's own class of them."""
    if isinstance(arg, kind):
        return (arg,)
    return [item for item in arg if isinstance(item, kind)] if isinstance(arg, list) else ()


def all_operands(args: Mapping[str, object], names: Iterable[str], kind: type[V]) -> list[V]:
    found = []
    for name in names:
        if isinstance(arg := args[name], kind):
            found.append(arg)
        elif type(arg) is list:
            found += operands_in(arg, kind)
    return found


def map_operands(function: Callable[[Any], object], args: Mapping[str, object]) -> dict[str, Any]:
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

"""The types of a rule: a function that builds, from other ops, what one op stands for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar, overload

from minigraph.ir.common.operand import Operand
from minigraph.tracing import Symbol

R_co = TypeVar("R_co", covariant=True)

OpView = Any
"""An op's arguments as fields. A rule names its own op's view, from `minigraph.ir.fields`."""

Gradients = Mapping[str, Operand | Sequence[Operand | None]]
"""By the name of an input."""


class Lowers(Protocol[R_co]):
    """An op's definition, typed by what its lowering returns."""

    @property
    def lower(self) -> Callable[..., R_co]: ...


class Build(Protocol):
    """Appends an op, and returns its result, or a tuple if it has several."""

    @overload
    def __call__(self, op: str | Lowers[Symbol], /, *args: object, **attrs: object) -> Operand: ...
    @overload
    def __call__(
        self, op: Lowers[list[Symbol]], /, *args: object, **attrs: object
    ) -> list[Operand]: ...
    @overload
    def __call__(
        self, op: Lowers[tuple[object, ...]], /, *args: object, **attrs: object
    ) -> tuple[Operand, ...]: ...


# A rule for control flow asks more of its builder than `Build`.
Rule = Callable[[Any, OpView], object]
GradientRule = Callable[[Any, OpView], Mapping[str, Any]]

"""The functions that a mutant can stand in for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from minigraph.ir.rules import RULES

Function = Callable[..., Any]


class Call(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def to(self, function: Function) -> Any:
        return function(*self.args, **self.kwargs)


class Sample(NamedTuple):
    """A call that was made with nothing planted."""

    call: Call
    result: Any


class Site(NamedTuple):
    """A definition's rule, gradient or meaning, or what a kernel computes."""

    owner: Any
    part: Literal["rule", "gradient_rule", "lower", "compute"]

    @property
    def function(self) -> Function:
        return RULES[self.owner] if self.part == "rule" else getattr(self.owner, self.part)

    @contextmanager
    def replaced(self, function: Function | None) -> Iterator[None]:
        original = self.function
        self._set(function)
        try:
            yield
        finally:
            self._set(original)

    def _set(self, function: Function | None) -> None:
        if self.part != "rule":
            setattr(self.owner, self.part, function)
        elif function is None:
            del RULES[self.owner]
        else:
            RULES[self.owner] = function

"""How Paddle's files hold an op, where its signature does not say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Release = tuple[int, int]


class Change(NamedTuple):
    """A release of Paddle in which an op began to behave otherwise."""

    release: Release
    what: str
    applies: Callable[[Any], bool] = lambda op: True
    """Whether it touches an op with these arguments."""


@dataclass
class Storage:
    wide: Mapping[str, int] = field(default_factory=dict)
    """The attributes whose numbers have 64 bits, not 32, each from which PIR version on."""
    exact: frozenset[str] = frozenset()
    """Those that count in full even where the op computes in float32."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Paddle's attributes of which only this value is implemented."""
    ignored: Mapping[str, Any] = field(default_factory=dict)
    """Paddle's attributes that change no result, with the value to write, or None for none."""
    in_place: Mapping[str, str] = field(default_factory=dict)
    """Outputs that Paddle requires to be the same variable as an input."""
    version: int = 0
    """A legacy op's entry in `op_version_map`."""
    changes: tuple[Change, ...] = ()
    rule: Callable[[Any, Any], Any] | None = None

    def accepts(self, name: str, value: object) -> bool:
        """Whether an op can do without this attribute. Raises for a value that it cannot."""
        if name in self.fixed:
            require_value(name, value, self.fixed[name])
        return name in self.fixed or name in self.ignored


def require_value(name: str, value: object, implemented: object) -> None:
    if (list(value) if isinstance(value, tuple) else value) != implemented:
        raise NotImplementedError(f"{name}={value!r} is not supported; it must be {implemented!r}")

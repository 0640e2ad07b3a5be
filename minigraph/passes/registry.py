"""The passes, by name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import minigraph.ops  # noqa: F401  (registers the ops)
from minigraph.core.errors import suggestion
from minigraph.ir.pir import PirOp
from minigraph.passes.capability import Capability, Condition, objection
from minigraph.passes.rewriter import Pattern


class Pass(NamedTuple):
    name: str
    pattern: Pattern
    roots: tuple[str, ...]
    stage: int
    capability: Capability | None
    needs_gpu_in_paddle: bool

    @property
    def objection(self) -> str | None:
        return objection(self.capability or ())


PASSES: dict[str, Pass] = {}
"""Under every spelling of their names."""


def register(
    name: str,
    *,
    roots: Sequence[str] = (),
    stage: int = 100,
    capability: Capability | None = None,
    aliases: Sequence[str] = (),
    needs_gpu_in_paddle: bool = False,
) -> Callable[[Pattern], Pattern]:
    """Decorator: a pass that tries a pattern on each op named in `roots`, or on every op.

    By default passes run in the order of their stages.
    """

    if isinstance(roots, str):
        raise TypeError("roots is a list of PIR ops' names")
    for root in roots:
        PirOp.named(root)
    if not all(isinstance(c, Condition) for each in capability or () for c in each):
        raise TypeError('a capability is a list of lists, such as [[EQ("relu", 0)]]')

    def add(pattern: Pattern) -> Pattern:
        for taken in PASSES.keys() & {name, *aliases}:
            raise ValueError(f"the pass {taken!r} is already registered")
        made = Pass(name, pattern, tuple(roots), stage, capability, needs_gpu_in_paddle)
        PASSES.update(dict.fromkeys([name, *aliases], made))
        return pattern

    return add


def every_pass() -> list[Pass]:
    return sorted((p for name, p in PASSES.items() if name == p.name), key=lambda p: p.stage)


def named(name: str) -> Pass:
    if name not in PASSES:
        raise ValueError(
            f"there is no pass {name!r}; {suggestion(name, (p.name for p in every_pass()))}"
        )
    return PASSES[name]


class PassVersionChecker:
    @staticmethod
    def IsCompatible(name: str) -> bool:
        """As in Paddle, False for an unknown pass and for one that declares no capability."""
        return name in PASSES and PASSES[name].capability is not None and not PASSES[name].objection

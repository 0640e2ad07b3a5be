"""A legacy op's history. Its version is the number of its checkpoints, so at first it is 0."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from minigraph.ir.common.definition import Build, OpView


class NewAttr(NamedTuple):
    name: str
    default: Any
    """What an older op, which lacks the attribute, meant."""


class ModifyAttr(NamedTuple):
    name: str
    default: Any


class NewInput(NamedTuple):
    name: str


class NewOutput(NamedTuple):
    name: str


class BugfixWithBehaviorChanged(NamedTuple):
    older: Callable[[Build, OpView], Any] | None = None
    """Builds what the older op computed, or returns None where that is the same."""


Step = NewAttr | ModifyAttr | NewInput | NewOutput | BugfixWithBehaviorChanged


class Checkpoint(NamedTuple):
    note: str
    steps: Sequence[Step]


def implied_attributes(later: Sequence[Checkpoint]) -> dict[str, Any]:
    """The values that an op from before these checkpoints has without saying so."""
    steps = (step for checkpoint in later for step in checkpoint.steps)
    return {step.name: step.default for step in steps if isinstance(step, NewAttr)}


def older_behaviour(later: Sequence[Checkpoint], build: Build, op: OpView) -> Any:
    """The results of an op from before these checkpoints, or None if today's op gives them."""
    for step in (step for checkpoint in later for step in checkpoint.steps):
        if isinstance(step, BugfixWithBehaviorChanged) and step.older:
            results = step.older(build, op)
            if results is not None:
                return results
    return None

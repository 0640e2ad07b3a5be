"""The entries of an op's history: every way in which it was not, or is not, always the same.

An `example` is a Python expression, in which `float32([1, nan])` and its like are fed tensors, and
`grad(y)` is their gradients. `make peers` holds each release of Paddle to the answers beside it.
An example that needs a whole program names one of tools/peers/programs/.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from minigraph.ir.common.building import Build, OpView, Rule

Release = tuple[int, int]


class NewAttr(NamedTuple):
    name: str
    default: object
    """What an older op, which lacks the attribute, meant."""


class ModifyAttr(NamedTuple):
    name: str
    default: object


class NewInput(NamedTuple):
    name: str


class NewOutput(NamedTuple):
    name: str


class BugfixWithBehaviorChanged(NamedTuple):
    older: Rule | None = None
    """Builds what the older op computed, or returns None where that is the same."""


Step = NewAttr | ModifyAttr | NewInput | NewOutput | BugfixWithBehaviorChanged


class Checkpoint:
    """The legacy op's next version, as Paddle 2.6 numbers them. The first version is 0."""

    def __init__(self, note: str, *steps: Step) -> None:
        self.note, self.steps = note, steps


class OtherVersion(NamedTuple):
    """A higher number that another release writes for the legacy op's last version."""

    number: int


class Changed(NamedTuple):
    """A release from which Paddle gives another answer. minigraph gives the new one."""

    release: Release
    what: str
    example: str
    before: str
    after: str
    legacy: bool | Callable[[OpView], bool] = False
    pir: bool | Callable[[OpView], bool] = False
    """Which saved ops of each IR it affects. With neither, only the API function changed."""

    def affects(self, ir: str, op: OpView) -> bool:
        which = self.pir if ir == "PIR" else self.legacy
        return which if isinstance(which, bool) else which(op)


class Fault(NamedTuple):
    """Paddle 3.3.1 gives a wrong answer, and minigraph the right one."""

    what: str
    example: str
    paddle2: str
    paddle3: str
    minigraph: str


class Departure(NamedTuple):
    """minigraph differs from Paddle 3.3.1 by choice."""

    what: str
    example: str
    paddle2: str
    paddle3: str
    minigraph: str


Difference = Changed | Fault | Departure
Entry = Checkpoint | OtherVersion | Difference

SHARED_HISTORY: list[Difference] = []
"""What belongs to no one op, such as how operands are promoted."""


def implied_attributes(later: Sequence[Checkpoint]) -> dict[str, Any]:
    """The values that an op from before these checkpoints has without saying so."""
    steps = (step for checkpoint in later for step in checkpoint.steps)
    return {step.name: step.default for step in steps if isinstance(step, NewAttr)}


def older_behaviour(later: Sequence[Checkpoint], build: Build, op: OpView) -> object:
    """The results of an op from before these checkpoints, or None if today's op gives them."""
    for step in (step for checkpoint in later for step in checkpoint.steps):
        if isinstance(step, BugfixWithBehaviorChanged) and step.older:
            results = step.older(build, op)
            if results is not None:
                return results
    return None

"""The entries of an op's history: every way in which it was not, or is not, always the same.

An `example` is a Python expression, in which `float32([1, nan])` and its like are fed tensors, and
`grad(y)` is their gradients. `make peers` holds each release of Paddle to the answers beside it.
An example that needs a whole program names one of tools/peers/programs/. An entry `shows` as its
symptoms when a subject runs the op's cases, and explains nothing else.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from minigraph.core.dtypes import DType
from minigraph.core.errors import suggestion
from minigraph.core.types import HostArray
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


class CaseView:
    """A case of a legacy op: its attributes by name, and its slots as arrays, or None."""

    def __init__(
        self,
        op_type: str,
        data_type: DType,
        arrays: Sequence[HostArray],
        arguments: Mapping[str, object],
        cotangents: Mapping[str, HostArray],
        has_open_sizes: bool,
        has_kernel: bool,
    ) -> None:
        self.op_type, self.arguments, self.has_open_sizes = op_type, arguments, has_open_sizes
        self.data_type = data_type
        """That of its first input or, if it needs none, of its result."""
        self.arrays = arrays
        """Every input, and the first output slot. A later one, such as XShape, may hold nothing."""
        self.cotangents = cotangents
        """By output, if its gradient is being checked."""
        self.has_kernel = has_kernel
        """Whether the subject's release, as published, has the CPU kernels for this check."""

    def __getattr__(self, name: str) -> Any:
        if name not in self.arguments:
            nearest = suggestion(name, self.arguments)
            raise AttributeError(f"{self.op_type} has no argument {name!r}; {nearest}")
        return self.arguments[name]


class Symptom:
    """Which of a subject's checks an entry explains. Every condition must hold.

    `outcomes`, `routes` and `results` are words with spaces between. `results` are the output
    slots that may differ or, for a gradient, the input slots. `says` is a regex for the subject's
    error, and `within` a dtype whose tolerance the results still meet. The releases are those from
    `since` to before `until`, which for a `Changed` is by default its own.
    """

    def __init__(
        self,
        outcomes: str,
        when: Callable[[CaseView], object] = lambda op: True,
        *,
        kind: Literal["forward", "gradient"] | None = None,
        routes: str = "legacy pir pir_translated",
        only_from_file: bool = False,
        results: str = "",
        says: str = "",
        within: DType | None = None,
        since: Release = (0, 0),
        until: Release | None = None,
    ) -> None:
        self.outcomes = _words(outcomes, "differs refuses crashes hangs")
        self.routes = _words(routes, "legacy pir pir_translated")
        self.when, self.kind, self.only_from_file = when, kind, only_from_file
        self.results, self.says, self.within = results.split(), says, within
        self.since, self.until = since, until


def _words(given: str, known: str) -> list[str]:
    for word in set(given.split()) - set(known.split()):
        raise ValueError(f"a symptom cannot have {word!r}; {suggestion(word, known.split())}")
    return given.split()


class Changed(NamedTuple):
    """A release from which Paddle gives another answer. minigraph gives the new one."""

    release: Release
    what: str
    example: str
    before: str
    after: str
    shows: tuple[Symptom, ...] = ()
    before_in: Release = (2, 6)
    """The release that gives `before`, if Paddle 2.6 gives another answer."""


class Fault(NamedTuple):
    """Paddle 3.3.1 gives a wrong answer, and minigraph the right one."""

    what: str
    example: str
    paddle2: str
    paddle3: str
    minigraph: str
    shows: tuple[Symptom, ...] = ()


class Departure(NamedTuple):
    """minigraph differs from Paddle 3.3.1 by choice."""

    what: str
    example: str
    paddle2: str
    paddle3: str
    minigraph: str
    shows: tuple[Symptom, ...] = ()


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

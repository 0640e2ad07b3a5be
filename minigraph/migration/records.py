"""The contents of a results file. docs/dashboard.md describes each field.

A field added after version 1 needs a default, so that older files still open.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Route = Literal["legacy", "pir", "pir_translated"]
ROUTES: tuple[Route, ...] = ("legacy", "pir", "pir_translated")
Kind = Literal["forward", "gradient"]
Outcome = Literal["passed", "failed", "not_applicable", "skipped", "known_gap", "rejected"]
Whose = Literal["table", "test"]
Response = Literal["agrees", "differs", "refuses", "crashes", "hangs"]


@dataclass(slots=True)
class Result:
    """One check of one op, on one route and place. It has failed until it comes to another end."""

    op: str
    route: Route
    place: str
    dtype: str | None = None
    kind: Kind | None = None
    """None, like the dtype, if the test ended before its first check."""
    outcome: Outcome = "failed"
    largest_error: float | Literal["inf"] | None = None
    reason: str | None = None
    is_baseline: bool = False
    """Whether it ran for a PIR item to compare with."""
    test: str = ""
    case: str = ""
    """The test's id without its route and place."""
    seconds: float = 0.0
    message: str | None = None
    rerun: str | None = None
    gradient_of: list[str] = field(default_factory=list)
    """The input slots that a gradient check covers."""
    tolerance: Whose | None = None
    """The one that held against the reference."""
    is_tuned: bool = False
    """Whether it ran on the tuned GPU path."""
    weakness: str | None = None
    """Why a pass verifies nothing: its data is empty or constant."""


@dataclass(slots=True)
class SubjectResult:
    """One check of one op in a subject, against minigraph's results."""

    op: str
    subject: str
    route: Route
    dtype: str
    kind: Kind
    outcome: Response
    is_from_file: bool = False
    """Whether the subject ran a file that minigraph saved, and did not build the op itself."""
    known: str | None = None
    """The words of the history's entry, or the user's reason, that expects a difference."""
    detail: str | None = None
    """How it differs, or the subject's error."""
    script: str | None = None
    """Unless it agrees: a program that shows the outcome, with only Paddle and NumPy."""
    weakness: str | None = None
    test: str = ""
    case: str = ""
    rerun: str | None = None

    @property
    def is_failure(self) -> bool:
        """A difference that nothing explains, or a known one that no longer occurs."""
        return (self.outcome == "agrees") == bool(self.known)


@dataclass
class SubjectFacts:
    """A build of Paddle that ran the cases."""

    name: str
    """Its version, with its device if that is not the CPU, and a number if two are alike."""
    version: str
    commit: str
    device: str
    routes: list[Route]


@dataclass
class Failure:
    """A failure that says nothing about an op's results: of a module's import, say."""

    test: str
    message: str
    rerun: str | None = None


@dataclass
class Example:
    """One test's program, before and after translation."""

    case: str
    legacy: str
    pir: str | None


@dataclass
class OpFacts:
    """A legacy op as the registry had it."""

    name: str
    is_differentiable: bool
    is_retired: bool
    has_rule: bool
    lacks: list[str]
    legacy_signatures: list[str]
    pir_signatures: list[str]
    source_spans: list[tuple[str, int, int]]
    example: Example | None = None
    gradient_slots: list[str] = field(default_factory=list)
    """The inputs whose gradients must be checked."""
    has_onnx_rule: bool = False
    aliases: list[str] = field(default_factory=list)
    """Its names in PIR and in the API, as `pd_op.maximum` and `paddle.maximum`."""


@dataclass
class Mutant:
    op: str
    kind: str
    name: str
    caught_by: str | None
    why_equivalent: str | None = None


@dataclass
class PassFacts:
    name: str
    capability: str
    objection: str | None


@dataclass
class Scan:
    """One test's programs, through one pass or one op's rule for an engine, on one place."""

    kind: Literal["pass", "engine"]
    subject: str
    place: str
    outcome: Outcome = "failed"
    taken: int = 0
    """The programs that were rewritten or offloaded."""
    refused: int = 0
    invalid: int = 0
    ignored: dict[str, int] = field(default_factory=dict)
    largest_error: float = 0.0
    idle_attributes: list[str] = field(default_factory=list)
    engine: str | None = None
    test: str = ""
    is_tuned: bool = False

    def count(self, is_taken: bool, error: float) -> None:
        self.taken, self.refused = self.taken + is_taken, self.refused + (not is_taken)
        self.largest_error = max(self.largest_error, error)


@dataclass
class PaddleTest:
    """One test method that ran under --as-paddle, by all its routes and on all its places."""

    test: str
    is_op_test: bool
    outcome: Literal["passed", "failed", "lacking", "compared_nothing", "skipped"]
    reason: str | None = None
    """What it reached that minigraph lacks, why it was skipped, or how it failed."""
    notes: list[str] = field(default_factory=list)
    """Where it departs from the rules for tests, and which route was not applicable."""


@dataclass
class Machine:
    versions: dict[str, str]
    device: dict[str, str | None]


@dataclass
class Run:
    created: datetime
    commit: str | None
    uncommitted_changes: bool
    machines: list[Machine]
    ops: list[OpFacts]
    results: list[Result]
    other_failures: list[Failure] = field(default_factory=list)
    stopped_early: bool = False
    mutants: list[Mutant] = field(default_factory=list)
    mutants_left_out: dict[str, int] = field(default_factory=dict)
    """How many candidates could not matter, by the reason."""
    passes: list[PassFacts] = field(default_factory=list)
    scans: list[Scan] = field(default_factory=list)
    not_compared: list[Failure] = field(default_factory=list)
    """The dual-IR tests whose two runs could not be compared, each with the reason."""
    paddle_tests: list[PaddleTest] = field(default_factory=list)
    subjects: list[SubjectFacts] = field(default_factory=list)
    subject_results: list[SubjectResult] = field(default_factory=list)

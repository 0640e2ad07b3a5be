"""One test item's route and place, and the evidence that it gathers."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from minigraph.core.places import CPUPlace, CUDAPlace, Place
from minigraph.kernels.devices import find_gpus
from minigraph.migration.records import ROUTES, Result, Route, Scan
from minigraph.testing.op_case import OpCase
from minigraph.testing.subjects.checks import Finding
from minigraph.testing.subjects.subject import Subject

NOT_APPLICABLE = "not applicable: "
"""How the reason for a skip begins, if the test has nothing to show by that route and place."""
COMPARED_NOTHING = "the test compared nothing"


@dataclass
class Trial:
    """What a test is to run. Outside the plugin that is every route, on every place present."""

    routes: tuple[Route, ...] = ROUTES
    places: list[Place] = field(default_factory=lambda: places_present())
    rerun_command: str | None = None
    exhaustive: bool = False
    scan_scale: int = 1
    engine: str = "onnxruntime"
    scans: list[Scan] = field(default_factory=list)
    scan_checks: int = 0
    results: list[Result] = field(default_factory=list)
    cases: list[OpCase] = field(default_factory=list)
    example: tuple[Any, Any] | None = None
    """The last legacy program checked, and its translation if that was checked too."""
    broken_rules: list[str] = field(default_factory=list)
    subject: Subject | None = None
    """With one, the checks run there, and not by our own routes."""
    findings: list[Finding] = field(default_factory=list)
    ahead: dict[Route, "Trial"] = field(default_factory=dict)
    """For later items of the same test, whose routes can share this one's baseline."""
    failures_ahead: dict[Route, BaseException] = field(default_factory=dict)


current_trial: ContextVar[Trial | None] = ContextVar("trial", default=None)


def places_present() -> list[Place]:
    return [CPUPlace(), CUDAPlace(0)] if find_gpus().number else [CPUPlace()]


def get_places() -> list[Place]:
    """The places for a test to loop over: its item's own, or outside pytest, all that are here."""
    trial = current_trial.get()
    return list(trial.places) if trial else places_present()

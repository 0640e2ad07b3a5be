"""One test item's route and place, and the evidence that it gathers."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal

from minigraph.core.places import CPUPlace, CUDAPlace, Place
from minigraph.kernels.devices import find_gpus

Route = Literal["legacy", "pir", "pir_translated"]
ROUTES: tuple[Route, ...] = ("legacy", "pir", "pir_translated")
Kind = Literal["forward", "gradient"]
Outcome = Literal["passed", "failed", "not_applicable", "skipped", "known_gap"]


@dataclass
class Evidence:
    """One check of one op, on one route and place."""

    op: str
    route: Route
    place: str
    dtype: str
    kind: Kind
    outcome: Outcome = "failed"
    largest_error: float | None = None
    reason: str | None = None
    """Why it is not applicable."""
    is_baseline: bool = False
    """Whether it ran for a PIR item to compare with."""


@dataclass
class Trial:
    """What a test is to run. Outside the plugin that is every route, on every place present."""

    routes: tuple[Route, ...] = ROUTES
    places: list[Place] = field(default_factory=lambda: places_present())
    rerun_command: str | None = None
    exhaustive: bool = False
    evidence: list[Evidence] = field(default_factory=list)


current_trial: ContextVar[Trial | None] = ContextVar("trial", default=None)


def places_present() -> list[Place]:
    return [CPUPlace(), CUDAPlace(0)] if find_gpus().number else [CPUPlace()]


def get_places() -> list[Place]:
    """The places for a test to loop over: its item's own, or outside pytest, all that are here."""
    trial = current_trial.get()
    return list(trial.places) if trial else places_present()

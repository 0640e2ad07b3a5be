"""What the scans have shown of each pass, and of each op in an engine."""

from collections.abc import Sequence
from dataclasses import dataclass

from minigraph.dashboard.coverage import Share
from minigraph.dashboard.states import State
from minigraph.evidence.records import PassFacts, Scan

_WORDS = {
    State.DIVERGING: "diverging",
    State.KNOWN_GAP: "known gap",
    State.GRADIENT: "verified",
    State.NOT_RUN: "not run",
    State.LEGACY_ONLY: "no ONNX rule",
}


@dataclass
class Scanned:
    """One pass on one place, at the board's commit."""

    scans: list[Scan]

    @property
    def state(self) -> State:
        outcomes = {scan.outcome for scan in self.scans}
        worst_first = {
            "failed": State.DIVERGING,
            "known_gap": State.KNOWN_GAP,
            "passed": State.GRADIENT,
        }
        return next(
            (state for name, state in worst_first.items() if name in outcomes), State.NOT_RUN
        )

    @property
    def word(self) -> str:
        return _WORDS[self.state]

    def __str__(self) -> str:
        return f"{self.state.symbol} {self.word}"


@dataclass
class InEngine(Scanned):
    """One op in one engine. Only a program that the engine took verifies it."""

    has_rule: bool

    @property
    def state(self) -> State:
        state = super().state
        is_shown = any(scan.taken for scan in self.scans if scan.outcome == "passed")
        if state in (State.DIVERGING, State.KNOWN_GAP) or is_shown:
            return state
        return State.NOT_RUN if self.has_rule else State.LEGACY_ONLY


@dataclass
class PassRow:
    facts: PassFacts
    cells: dict[str, Scanned]
    mutants_caught: Share | None

    @property
    def scans(self) -> list[Scan]:
        return [scan for cell in self.cells.values() for scan in cell.scans]

    @property
    def counts(self) -> dict[str, int]:
        """Of programs, in the scans that passed."""
        passed = [scan for scan in self.scans if scan.outcome == "passed"]
        return {
            "Rewritten": sum(scan.taken for scan in passed),
            "Left alone": sum(scan.refused for scan in passed),
        }

    @property
    def notes(self) -> list[str]:
        skipped = [f"skipped: {self.facts.objection}"] if self.facts.objection else []
        return skipped + notes_of(self.scans)


def notes_of(scans: Sequence[Scan]) -> list[str]:
    idle = {f"{name} never mattered" for scan in scans for name in scan.idle_attributes}
    return sorted(idle | {f"ignores {why}" for scan in scans for why in scan.ignored})

"""What the scans have shown of each pass, and of each op in an engine."""

from collections.abc import Sequence
from dataclasses import dataclass

from minigraph.migration.dashboard.coverage import Share
from minigraph.migration.dashboard.states import State
from minigraph.migration.records import PassFacts, Scan

_WORDS = {
    State.DIVERGING: "diverging",
    State.KNOWN_GAP: "known gap",
    State.GRADIENT: "verified",
    State.NOT_RUN: "not run",
    State.LEGACY_ONLY: "no ONNX rule",
}


@dataclass
class Scanned:
    """One pass on one place, at the board's commit. Only a program that it matched counts."""

    scans: list[Scan]

    @property
    def state(self) -> State:
        outcomes = {scan.outcome for scan in self.scans}
        if "failed" in outcomes:
            return State.DIVERGING
        if "known_gap" in outcomes:
            return State.KNOWN_GAP
        is_shown = any(scan.taken for scan in self.scans if scan.outcome == "passed")
        return State.GRADIENT if is_shown else State.NOT_RUN

    @property
    def word(self) -> str:
        return _WORDS[self.state]

    def __str__(self) -> str:
        return f"{self.state.symbol} {self.word}"


@dataclass
class InEngine(Scanned):
    """One op in one engine."""

    has_rule: bool

    @property
    def state(self) -> State:
        state = super().state
        return State.LEGACY_ONLY if state is State.NOT_RUN and not self.has_rule else state


@dataclass
class PassRow:
    facts: PassFacts
    cells: dict[str, Scanned]
    mutants_caught: Share | None

    @property
    def scans(self) -> list[Scan]:
        return [scan for cell in self.cells.values() for scan in cell.scans]

    @property
    def is_verified(self) -> bool:
        return Scanned(self.scans).state is State.GRADIENT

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

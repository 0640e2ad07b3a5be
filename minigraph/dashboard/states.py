"""How far an op has come on one place."""

from collections.abc import Sequence
from enum import StrEnum

from minigraph.evidence.records import Kind, OpFacts, Result


class State(StrEnum):
    """From worst to best."""

    DIVERGING = "diverging"
    LEGACY_ONLY = "legacy only"
    NOT_RUN = "not run"
    UNTESTED = "ported but untested"
    KNOWN_GAP = "known gap"
    FORWARD = "forward verified"
    GRADIENT = "gradient verified"
    RETIRED = "retired"

    @property
    def symbol(self) -> str:
        """So that no state depends on colour."""
        return "✗○–?!◐●◆"[list(State).index(self)]  # noqa: RUF001

    @property
    def rank(self) -> int:
        equals = {State.NOT_RUN: State.UNTESTED, State.RETIRED: State.GRADIENT}
        return list(State).index(equals.get(self, self))


def state_of(op: OpFacts, results: Sequence[Result]) -> State:
    """The state that the registry and one place's results earn."""
    outcomes = {result.outcome for result in results}
    if "failed" in outcomes:
        return State.DIVERGING
    if "known_gap" in outcomes:
        return State.KNOWN_GAP
    if not op.has_rule:
        return State.LEGACY_ONLY
    if not _is_verified(results, "forward"):
        return State.UNTESTED
    by_slot = [[r for r in results if slot in r.gradient_of] for slot in op.gradient_slots]
    if op.is_differentiable and not all(_is_verified(rs, "gradient") for rs in [results, *by_slot]):
        return State.FORWARD
    if op.is_retired:
        return State.RETIRED
    return State.GRADIENT if op.is_differentiable else State.FORWARD


def is_complete(op: OpFacts, state: State) -> bool:
    """Whether nothing is left to port or to verify."""
    best = (State.GRADIENT, State.RETIRED) + (() if op.is_differentiable else (State.FORWARD,))
    return state in best and not op.lacks


def _is_verified(results: Sequence[Result], kind: Kind) -> bool:
    """Every route must have had its turn, though the API need not be able to express the op."""
    seen = {(result.route, result.outcome) for result in results if result.kind == kind}
    has_native_turn = not seen.isdisjoint({("pir", "passed"), ("pir", "not_applicable")})
    return has_native_turn and seen >= {("legacy", "passed"), ("pir_translated", "passed")}

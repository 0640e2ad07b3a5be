"""How far an op has come on one place."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from minigraph.migration.records import ROUTES, Kind, OpFacts, Result, Route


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
        """A symbol, so that states can be told apart without colour."""
        return "✗○–?!◐●◆"[list(State).index(self)]  # noqa: RUF001

    @property
    def meaning(self) -> str:
        return {
            State.DIVERGING: "a check failed, against its reference or between routes",
            State.LEGACY_ONLY: "there is no rule to PIR",
            State.NOT_RUN: "no test of it ran on this place",
            State.UNTESTED: "some route has no forward check that passed on real data",
            State.KNOWN_GAP: "a test is expected to fail, and says why",
            State.FORWARD: "a forward check passed by every route: enough if it has no gradient",
            State.GRADIENT: "forward checks, and gradient checks of each input, passed",
            State.RETIRED: "it translates one way, and is verified",
        }[self]

    @property
    def rank(self) -> int:
        equals = {State.NOT_RUN: State.UNTESTED, State.RETIRED: State.GRADIENT}
        return list(State).index(equals.get(self, self))


def state_of(op: OpFacts, results: Sequence[Result]) -> State:
    """The state that the registry and one place's results earn."""
    outcomes = {result.outcome for result in results}
    if "failed" in outcomes:
        return State.DIVERGING
    if not op.has_rule:
        return State.LEGACY_ONLY
    if "known_gap" in outcomes:
        return State.KNOWN_GAP
    if missing := missing_checks(op, results):
        return State.UNTESTED if missing[0].kind == "forward" else State.FORWARD
    if op.is_retired:
        return State.RETIRED
    return State.GRADIENT if op.is_differentiable else State.FORWARD


def is_complete(op: OpFacts, state: State) -> bool:
    """Whether nothing is left to port or to verify."""
    best = (State.GRADIENT, State.RETIRED) + (() if op.is_differentiable else (State.FORWARD,))
    return state in best and not op.lacks


class MissingCheck(NamedTuple):
    kind: Kind
    slot: str | None
    routes: list[Route]
    excuses: list[str]
    """Why the checks that did run by those routes showed nothing."""


def missing_checks(op: OpFacts, results: Sequence[Result]) -> list[MissingCheck]:
    """The forward check first, and single inputs only once some gradient is verified."""
    kinds: list[Kind] = ["forward", "gradient"] if op.is_differentiable else ["forward"]
    missing = [_missing(op, kind, None, results) for kind in kinds]
    if op.is_differentiable and not missing[-1].routes:
        for slot in op.gradient_slots:
            covering = [result for result in results if slot in result.gradient_of]
            missing.append(_missing(op, "gradient", slot, covering))
    return [check for check in missing if check.routes]


def _missing(op: OpFacts, kind: Kind, slot: str | None, results: Sequence[Result]) -> MissingCheck:
    own = [result for result in results if result.kind == kind]
    shown = {r.route for r in own if r.outcome == "passed" and not r.weakness}
    # A retired op may have no API function, so native PIR may be N/A, but must be reported.
    if op.is_retired and any(r.route == "pir" and r.outcome == "not_applicable" for r in own):
        shown.add("pir")
    routes = [route for route in ROUTES if route not in shown]
    excuses = (r.weakness or r.reason for r in own if r.route in routes)
    return MissingCheck(kind, slot, routes, list(dict.fromkeys(filter(None, excuses))))

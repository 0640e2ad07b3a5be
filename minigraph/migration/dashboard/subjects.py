"""What each subject, a real build of Paddle, has shown of each op."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from minigraph.migration.dashboard.coverage import Share
from minigraph.migration.dashboard.states import State
from minigraph.migration.records import Kind, OpFacts, Response, SubjectFacts, SubjectResult

Verdict = Literal["failed", "known", "agrees", "weak"]
"""Of a case's checks, the one that comes first here decides."""
_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

WORDS = {
    State.DIVERGING: "diverging",
    State.NOT_RUN: "not run",
    State.UNTESTED: "weak checks only",
    State.KNOWN_GAP: "known to differ",
    State.FORWARD: "agrees in part",
    State.GRADIENT: "agrees",
}
MEANINGS = {
    State.UNTESTED: "the subject agreed, but only on data that shows nothing",
    State.KNOWN_GAP: "it never agreed on real data, and each difference is explained",
    State.FORWARD: "it agreed, but not by every route, or on no gradient",
    State.GRADIENT: "it agreed by every route, on gradients too; any difference is explained",
}


def subject_title(name: str) -> str:
    return f"Paddle {name}"


def verdict_of(result: SubjectResult) -> Verdict:
    if result.is_failure:
        return "failed"
    return "known" if result.known else "weak" if result.weakness else "agrees"


class Tally(NamedTuple):
    """Of cases. Each dtype of a case counts once, by however many routes it ran."""

    agrees: int
    known: int
    failed: int
    weak: int

    @classmethod
    def of(cls, kind: Kind, results: Iterable[SubjectResult]) -> "Tally":
        cases = defaultdict(list)
        for result in results:
            if result.kind == kind:
                cases[result.op, result.case, result.dtype].append(verdict_of(result))
        count = Counter(min(verdicts, key=_VERDICTS.index) for verdicts in cases.values())
        return cls(count["agrees"], count["known"], count["failed"], count["weak"])

    @property
    def share(self) -> Share:
        """A weak agreement counts neither way."""
        return Share(self.agrees, self.agrees + self.known + self.failed)

    def __str__(self) -> str:
        return "{:,}/{:,}".format(*self.share)


class KnownDifference(NamedTuple):
    """The checks of an op that have one outcome and one explanation, with the shortest script."""

    outcome: Response
    explanation: str
    cases: int
    routes: list[str]
    dtypes: list[str]
    test: str
    detail: str | None
    script: str | None

    @classmethod
    def of(cls, explanation: str, results: list[SubjectResult]) -> "KnownDifference":
        example = min(results, key=lambda r: (not r.script, len(r.script or "")))
        return cls(
            example.outcome,
            explanation,
            len({(result.case, result.dtype) for result in results}),
            sorted({result.route for result in results}),
            sorted({result.dtype for result in results}),
            example.test,
            example.detail,
            example.script,
        )


@dataclass
class Checked:
    results: list[SubjectResult]

    @cached_property
    def cases(self) -> Tally:
        return Tally.of("forward", self.results)

    @cached_property
    def gradients(self) -> Tally:
        return Tally.of("gradient", self.results)

    @property
    def figures(self) -> str:
        return f"{self.cases} + {self.gradients}" if any(self.gradients) else str(self.cases)

    @property
    def agreement(self) -> str:
        gradients = f" + {self.gradients} gradients" if any(self.gradients) else ""
        rest = {
            "known to differ": self.cases.known + self.gradients.known,
            "unexplained": self.cases.failed + self.gradients.failed,
            "weak": self.cases.weak + self.gradients.weak,
        }
        counts = (f"{count:,} {words}" for words, count in rest.items() if count)
        return "; ".join([f"{self.cases} cases{gradients} agree", *counts])


@dataclass
class InSubject(Checked):
    """One op in one subject."""

    op: OpFacts
    other_commit: str | None = None
    """Set, in short form, if the results are not from the board's commit."""

    @cached_property
    def state(self) -> State:
        verdicts = set(map(verdict_of, self.results))
        if "failed" in verdicts:
            return State.DIVERGING
        if "agrees" in verdicts:
            return State.FORWARD if self.unconfirmed else State.GRADIENT
        if "known" in verdicts:
            return State.KNOWN_GAP
        return State.UNTESTED if verdicts else State.NOT_RUN

    @property
    def current_state(self) -> State:
        return State.NOT_RUN if self.other_commit else self.state

    @property
    def word(self) -> str:
        return WORDS[self.state]

    @cached_property
    def unconfirmed(self) -> list[str]:
        """The checks that never agreed on real data."""
        ran = {(r.kind, r.route) for r in self.results}
        agreed = {(r.kind, r.route) for r in self.results if verdict_of(r) == "agrees"}
        due = ["forward", "gradient"] if self.op.is_differentiable else ["forward"]
        return [f"{kind} by route {route}" for kind, route in sorted(ran - agreed)] + [
            kind for kind in due if not any(kind == other for other, _ in ran)
        ]

    @cached_property
    def known(self) -> list[KnownDifference]:
        """Refusals come last, since most are only for want of a kernel."""
        groups = defaultdict(list)
        for result in self.results:
            if result.known and not result.is_failure:
                groups[result.outcome, result.known].append(result)
        found = (KnownDifference.of(why, results) for (_, why), results in groups.items())
        return sorted(found, key=lambda d: (d.outcome == "refuses", -d.cases, d.explanation))

    def __str__(self) -> str:
        text = f"{self.state.symbol} {self.word}"
        if self.other_commit:
            return f"{text} (other commit: {self.other_commit})"
        return f"{text} {self.figures}" if self.results else text


@dataclass
class Subject(Checked):
    """One subject, over all the ops on the board, at the board's commit."""

    name: str
    builds: list[SubjectFacts]
    """More than one if several files gave this name to different builds."""
    states: dict[State, int]

    @property
    def title(self) -> str:
        return subject_title(self.name)

    def __str__(self) -> str:
        ops = ", ".join(f"{WORDS[state]} {count:,}" for state, count in self.states.items())
        return f"{self.title}: {self.agreement}. Ops by state: {ops}"

"""Rules for the releases of Paddle in which a saved op does not do what minigraph's does.

Each cites an entry of the op's history, and holds for a range of releases. Loading applies the
*readings* of the file's release, and saving the *detours* for its target.
"""

import dis
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from types import FunctionType
from typing import Literal, NamedTuple, Protocol

from minigraph.ir.common.building import Rule
from minigraph.ir.common.history import Changed, Difference, Release

EVER: Release = (99, 0)


class ClientFault(NamedTuple):
    """A fault of what deploys a model, such as Paddle's predictor, which no one op has."""

    what: str


Cause = Difference | ClientFault
Kind = Literal["reading", "detour", "caveat", "mistake"]
TESTS = ("caveat", "mistake")
"""The kinds of rule that only look at an op."""


class ReleaseRule(NamedTuple):
    kind: Kind
    cause: Cause
    since: Release
    until: Release
    """The first release in which it no longer holds."""
    rule: Rule

    def covers(self, release: Release) -> bool:
        return self.since <= release < self.until


class HasRules(Protocol):
    @property
    def release_rules(self) -> Sequence[ReleaseRule]: ...


def end_of(cause: Cause, since: Release) -> Release:
    """A change ends the old behaviour, unless the rule is for the releases after it."""
    return cause.release if isinstance(cause, Changed) and since < cause.release else EVER


class Finding(NamedTuple):
    """A rule that has had something to say about an op."""

    kind: Kind | Literal["refusal"]
    op: str
    cause: Cause
    detail: str = ""
    """A caveat's advice, or a refusal's reason."""


@dataclass
class Passage:
    """One reading or writing of a file: which rules apply, and what they found."""

    release: Release
    kind: Literal["reading", "detour"]
    skipped: Collection[Cause] = ()
    source: Release | None = None
    """In a conversion, the release that ran the model before."""
    findings: list[Finding] = field(default_factory=list)
    _applicable: dict[HasRules, list[ReleaseRule]] = field(default_factory=dict)

    def applicable(self, op: HasRules) -> list[ReleaseRule]:
        """Tests first, so that they see the op as it was."""
        if op not in self._applicable:
            rules = (rule for rule in op.release_rules if rule.kind in (*TESTS, self.kind))
            self._applicable[op] = sorted(
                (r for r in rules if r.covers(self.release) and r.cause not in self.skipped),
                key=lambda rule: rule.kind not in TESTS,
            )
        return self._applicable[op]

    def found(self, kind: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind == kind]


def fields_read(rule: Callable[..., object]) -> list[str]:
    """Each `op.name` in its own body, on any branch. What it calls may read more."""
    if not isinstance(rule, FunctionType):
        return []
    op = rule.__code__.co_varnames[rule.__code__.co_argcount - 1]
    return [
        second.argval
        for first, second in pairwise(dis.get_instructions(rule))
        if first.opname.startswith(("LOAD_FAST", "LOAD_DEREF")) and first.argval == op
        if second.opname in ("LOAD_ATTR", "LOAD_METHOD")
    ]

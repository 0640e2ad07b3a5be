"""Running an op's drawn cases in the subjects, and keeping each distinct disagreement."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from minigraph.core.types import HostArray
from minigraph.migration.records import Kind, Route, SubjectResult
from minigraph.testing.subjects.checks import Finding, SubjectCheck
from minigraph.testing.subjects.subject import Subject
from tools.search.conditioning import is_rounding
from tools.search.drafts import Accepted, Draft
from tools.search.shrinking import shrunk


class Disagreement(NamedTuple):
    draft: Draft
    accepted: Accepted
    first: SubjectResult
    """What led to it."""
    findings: list[Finding]
    """Of every subject and route, whether it agrees or not."""


@dataclass
class Hunt:
    """Of one op."""

    subjects: Sequence[Subject]
    counts: Counter[str] = field(default_factory=Counter)
    """Of cases, and of those that show a known difference or only rounding."""
    _gists: set[str] = field(default_factory=set)

    def among(self, cases: Iterable[tuple[Draft, Accepted]]) -> Iterator[Disagreement]:
        for draft, accepted in cases:
            notes = {"cases"}
            for subject in self.subjects:
                for check, finding in _findings(subject, accepted):
                    if finding.result.known:
                        notes.add("known")
                    elif finding.result.is_failure and is_rounding(check, finding.seen):
                        notes.add("ill-conditioned")
                    elif finding.result.is_failure and _gist(finding) not in self._gists:
                        yield from self._smallest(draft, accepted, subject, finding)
            self.counts.update(notes)

    def _smallest(
        self, draft: Draft, accepted: Accepted, subject: Subject, first: Finding
    ) -> Iterator[Disagreement]:
        kind = first.result.kind
        if first.result.outcome != "hangs":  # or each step would wait as long
            shows = partial(_shows, subject, kind, first.result.route, _gist(first))
            draft, accepted = shrunk(draft, accepted, shows)
        findings = [f for each in self.subjects for f in _check(each, accepted, kind).findings()]
        if not any(finding.result.is_failure for finding in findings):
            return self.counts.update(["not repeatable"])
        self._gists |= {_gist(f) for f in (first, *findings) if f.result.is_failure}
        yield Disagreement(draft, accepted, first.result, findings)


def _check(subject: Subject, accepted: Accepted, kind: Kind) -> SubjectCheck:
    """Of a random op's outputs, only the types are judged."""
    case, request = accepted.case, accepted.request if kind == "gradient" else None
    return SubjectCheck(subject, case, request, (lambda _: {}) if case.is_random else None)


def _findings(subject: Subject, accepted: Accepted) -> Iterator[tuple[SubjectCheck, Finding]]:
    """A gradient is checked by the routes whose outputs agree, or it would only repeat them."""
    forward, backward = (_check(subject, accepted, kind) for kind in ("forward", "gradient"))
    for finding in forward.findings():
        yield forward, finding
        result = finding.result
        if accepted.request and result.outcome == "agrees" and not result.is_from_file:
            yield from ((backward, each) for each in backward.by(result.route))


def _shows(subject: Subject, kind: Kind, route: Route, gist: str, accepted: Accepted) -> bool:
    if kind == "gradient" and not accepted.request:
        return False
    check = _check(subject, accepted, kind)
    failures = (f for f in check.by(route) if f.result.is_failure and _gist(f) == gist)
    if all(is_rounding(check, failure.seen) for failure in failures):
        return False
    outputs = _check(subject, accepted, "forward").by(route)
    return kind == "forward" or next(outputs).result.outcome == "agrees"


def _gist(finding: Finding) -> str:
    """What two findings of one fault are likely to share."""
    result, seen = finding.result, finding.seen
    if seen.wrong:
        name, theirs = next(iter(seen.wrong.items()))
        words = f"{name} {_how(theirs, seen.expected[name])}"
    else:
        words = result.detail or "" if result.outcome == "refuses" else ""
    plain = re.sub(r"\[[-\d, .e]*\]|-?\d[-\d.e]*", "", words)
    return f"{result.kind} {result.outcome} {plain[:100]}"


def _how(theirs: HostArray, ours: HostArray) -> str:
    if (theirs.dtype, theirs.shape) != (ours.dtype, ours.shape):
        return "dtype" if theirs.dtype != ours.dtype else "shape"
    a, b = (np.where(np.isfinite(x), 0, x) for x in (theirs, ours))
    return "values" if np.array_equal(a, b, equal_nan=True) else "nan or inf"

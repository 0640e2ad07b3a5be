"""Several runs of one commit, from shards and machines, as one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from minigraph.migration.dashboard.places import REAL_PLACES, place_of
from minigraph.migration.records import (
    Failure,
    Machine,
    Mutant,
    OpFacts,
    Outcome,
    PaddleTest,
    PassFacts,
    Result,
    Run,
    Scan,
    SubjectFacts,
    SubjectResult,
)

TROUBLE: tuple[Outcome, ...] = ("failed", "rejected", "known_gap")
"""Worst first."""
_WEIGHTS = {
    "skipped": 0,
    "not_applicable": 1,
    "passed": 1,
    "known_gap": 2,
    "rejected": 3,
    "failed": 4,
}
_Test = tuple[str, str]
"""An id and a place, since the plain and the tuned run of a test have the same id.

For a subject's test, the build stands in for the place.
"""


def short(commit: str | None) -> str:
    return commit[:7] if commit else "unknown"


@dataclass
class Snapshot:
    """All that is known of one commit.

    A test's later run on the same kind of machine replaces an earlier one that was no worse.
    """

    runs: list[Run]
    """Oldest first."""

    @property
    def commit(self) -> str | None:
        return self.runs[0].commit

    @cached_property
    def machines(self) -> list[Machine]:
        return list({repr(m): m for run in self.runs for m in run.machines}.values())

    @cached_property
    def ops(self) -> dict[str, OpFacts]:
        ops: dict[str, OpFacts] = {}
        for op in (op for run in self.runs for op in run.ops):
            earlier = ops.get(op.name, op)
            ops[op.name] = replace(op, example=op.example or earlier.example)
        return dict(sorted(ops.items()))

    @cached_property
    def results(self) -> dict[tuple[str, str], list[Result]]:
        """By op and place."""
        grouped = defaultdict(list)
        for run, replaced in zip(self.runs, self._replaced_tests, strict=True):
            for result in run.results:
                if (result.test, place := place_of(result)) not in replaced:
                    grouped[result.op, place].append(result)
        return dict(grouped)

    @cached_property
    def subjects(self) -> list[SubjectFacts]:
        return list({repr(s): s for run in self.runs for s in run.subjects}.values())

    @cached_property
    def subject_results(self) -> dict[tuple[str, str], list[SubjectResult]]:
        """By op and subject."""
        grouped = defaultdict(list)
        for run, replaced in zip(self.runs, self._replaced_tests, strict=True):
            for test, result in _subject_tests(run):
                if test not in replaced:
                    grouped[result.op, result.subject].append(result)
        return dict(grouped)

    @cached_property
    def passes(self) -> list[PassFacts]:
        return list({each.name: each for run in self.runs for each in run.passes}.values())

    @cached_property
    def scans(self) -> list[Scan]:
        pairs = zip(self.runs, self._replaced_tests, strict=True)
        return [s for run, gone in pairs for s in run.scans if (s.test, place_of(s)) not in gone]

    @cached_property
    def places(self) -> set[str]:
        return {place for _, place in self.results}

    @property
    def real_places(self) -> list[str]:
        return [place for place in REAL_PLACES if place in self.places]

    @property
    def stopped_early(self) -> bool:
        """True if any run did, since the others may not cover the tests that it missed."""
        return any(run.stopped_early for run in self.runs)

    @cached_property
    def other_failures(self) -> list[Failure]:
        return _latest(failure for run in self.runs for failure in run.other_failures)

    @cached_property
    def not_compared(self) -> list[Failure]:
        return _latest(test for run in self.runs for test in run.not_compared)

    @cached_property
    def paddle_tests(self) -> list[PaddleTest]:
        tests = (test for run in self.runs for test in run.paddle_tests)
        ranked = sorted(tests, key=lambda test: _WEIGHTS.get(test.outcome, _WEIGHTS["passed"]))
        return list({test.test: test for test in ranked}.values())

    @property
    def explained_failures(self) -> int:
        """Of Paddle's tests. `make upstream` takes those that it explains out of the failures."""
        left = {failure.test.partition("[")[0] for failure in self.other_failures}
        left |= {r.case for run in self.runs for r in run.results if r.outcome == "failed"}
        return sum(t.outcome == "failed" and t.test not in left for t in self.paddle_tests)

    @cached_property
    def unsteady_tests(self) -> int:
        """How many tests failed in one run and passed in another."""
        failed, passed = (
            {test for tests in self._weights for test, w in tests.items() if w == _WEIGHTS[outcome]}
            for outcome in ("failed", "passed")
        )
        return len(failed & passed)

    @property
    def mutants(self) -> list[Mutant]:
        return list({m.name: m for run in self.runs for m in run.mutants}.values())

    @cached_property
    def _weights(self) -> list[dict[_Test, int]]:
        """For each run, how badly each of its tests ended."""
        weights: list[dict[_Test, int]] = [{} for _ in self.runs]
        for run, tests in zip(self.runs, weights, strict=True):
            records: list[Result | Scan] = [*run.results, *run.scans]
            ends = [((record.test, place_of(record)), record.outcome) for record in records]
            ends += [(test, _as_outcome(result)) for test, result in _subject_tests(run)]
            for test, outcome in ends:
                tests[test] = max(tests.get(test, 0), _WEIGHTS[outcome])
        return weights

    @cached_property
    def _replaced_tests(self) -> list[set[_Test]]:
        runs = list(zip(self.runs, self._weights, strict=True))
        return [
            {
                test
                for later, again in runs
                if later.created > run.created and later.machines == run.machines
                for test, weight in tests.items()
                if again.get(test, -1) >= weight
            }
            for run, tests in runs
        ]


def _subject_tests(run: Run) -> Iterator[tuple[_Test, SubjectResult]]:
    builds = {s.name: f"{s.name} {s.commit} {s.device}" for s in run.subjects}
    return (((result.test, builds[result.subject]), result) for result in run.subject_results)


def _as_outcome(result: SubjectResult) -> Outcome:
    return "failed" if result.is_failure else "known_gap" if result.known else "passed"


def _latest(failures: Iterable[Failure]) -> list[Failure]:
    return list({(failure.test, failure.rerun): failure for failure in failures}.values())


def by_commit(runs: Iterable[Run]) -> list[Snapshot]:
    """The commit of the newest run first."""
    groups = defaultdict(list)
    for run in sorted(_distinct(list(runs)), key=lambda run: run.created):
        groups[run.commit].append(run)
    snapshots = map(Snapshot, groups.values())
    return sorted(snapshots, key=lambda snapshot: snapshot.runs[-1].created, reverse=True)


def only_on(places: Sequence[str], run: Run) -> Run:
    """A subject's place is the kind of its device."""
    subjects = {s.name: s for s in run.subjects if s.device.partition(":")[0] in places}
    return replace(
        run,
        subjects=list(subjects.values()),
        subject_results=[result for result in run.subject_results if result.subject in subjects],
        results=[result for result in run.results if place_of(result) in places],
        scans=[scan for scan in run.scans if place_of(scan) in places],
    )


def _distinct(runs: Sequence[Run]) -> list[Run]:
    return [run for number, run in enumerate(runs) if run not in runs[:number]]

"""The tests that did not pass. Every count of failures is a count of these."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from minigraph.migration.dashboard.commands import Commands
from minigraph.migration.dashboard.merging import TROUBLE, Snapshot
from minigraph.migration.dashboard.places import place_of
from minigraph.migration.dashboard.subjects import subject_title
from minigraph.migration.records import Failure, Outcome, Result, SubjectResult


class Problem(NamedTuple):
    test: str
    outcome: Outcome
    rerun: str
    message: str | None
    reason: str | None = None
    subject: str | None = None
    """The op or the pass, if the test has one."""
    place: str | None = None
    """For a scan of an engine, the engine. For a check in a build of Paddle, that build's title."""
    is_scan: bool = False
    scripts: tuple[str, ...] = ()
    """Programs that show the failure with only Paddle and NumPy."""

    @property
    def is_failure(self) -> bool:
        return self.outcome != "known_gap"


def of_checks(results: Iterable[Result], commands: Commands) -> list[Problem]:
    """One for each test, the worst first."""
    worst: dict[str, Result] = {}
    troubled = (result for result in results if result.outcome in TROUBLE)
    for result in sorted(troubled, key=lambda result: TROUBLE.index(result.outcome)):
        worst.setdefault(result.test, result)
    return [_of_check(result, commands) for result in worst.values()]


def _of_check(result: Result, commands: Commands) -> Problem:
    test, place = result.test, place_of(result)
    rerun = commands.rerun(result.rerun, test, place)
    return Problem(test, result.outcome, rerun, result.message, result.reason, result.op, place)


def of_subject(results: Iterable[SubjectResult], commands: Commands) -> list[Problem]:
    """One for each test that failed. A known difference is not a problem."""
    tests = defaultdict(list)
    for result in results:
        if result.is_failure:
            tests[result.test].append(result)
    return [
        Problem(
            test,
            "failed",
            commands.rerun(failed[0].rerun, test, None),
            "\n".join(dict.fromkeys(map(_complaint, failed))),
            subject=failed[0].op,
            place=subject_title(failed[0].subject),
            scripts=tuple(dict.fromkeys(result.script for result in failed if result.script)),
        )
        for test, failed in tests.items()
    ]


def _complaint(result: SubjectResult) -> str:
    source = ", from our file," if result.is_from_file else ""
    check = f"{result.dtype} {result.kind} by route {result.route}{source}"
    if result.known:
        return f"{check} agrees, so this difference no longer occurs: {result.known}"
    return f"{check} {result.outcome}" + (f": {result.detail}" if result.detail else "")


def with_the_rest(
    checks: list[Problem], snapshot: Snapshot, is_chosen: Callable[[str], bool], commands: Commands
) -> list[Problem]:
    """A file lists a rejected test or a failed scan twice, once among its other failures."""
    problems = checks + list(_of_scans(snapshot, is_chosen, commands))
    listed = {problem.test for problem in problems if problem.is_failure}
    return problems + loose((f for f in snapshot.other_failures if f.test not in listed), commands)


def loose(failures: Iterable[Failure], commands: Commands) -> list[Problem]:
    by_command = {commands.rerun(f.rerun, f.test, None): f for f in failures}
    return [Problem(f.test, "failed", rerun, f.message) for rerun, f in by_command.items()]


def _of_scans(
    snapshot: Snapshot, is_chosen: Callable[[str], bool], commands: Commands
) -> Iterator[Problem]:
    failures = {failure.test: failure for failure in snapshot.other_failures}
    troubled = (s for s in snapshot.scans if s.outcome in TROUBLE and is_chosen(s.subject))
    for scan in {(s.test, s.subject, place_of(s)): s for s in troubled}.values():
        failure, place = failures.get(scan.test, Failure(scan.test, "")), place_of(scan)
        rerun, where = commands.rerun(failure.rerun, scan.test, place), scan.engine or place
        yield Problem(
            scan.test, scan.outcome, rerun, failure.message, None, scan.subject, where, is_scan=True
        )

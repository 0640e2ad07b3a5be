"""Several runs of one commit, from shards and machines, as one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from minigraph.evidence.records import (
    Failure,
    Machine,
    Mutant,
    OpFacts,
    PassFacts,
    Result,
    Run,
    Scan,
)


@dataclass
class Snapshot:
    """All that is known of one commit. A test's latest run on each kind of machine counts."""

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
                if result.test not in replaced:
                    grouped[result.op, result.place].append(result)
        return dict(grouped)

    @cached_property
    def passes(self) -> list[PassFacts]:
        return list({each.name: each for run in self.runs for each in run.passes}.values())

    @cached_property
    def scans(self) -> list[Scan]:
        pairs = zip(self.runs, self._replaced_tests, strict=True)
        return [scan for run, replaced in pairs for scan in run.scans if scan.test not in replaced]

    @cached_property
    def places(self) -> set[str]:
        return {place for _, place in self.results}

    @property
    def other_failures(self) -> list[Failure]:
        pairs = zip(self.runs, self._replaced_tests, strict=True)
        return [f for run, replaced in pairs for f in run.other_failures if f.test not in replaced]

    @property
    def replaced_failures(self) -> int:
        """How many failed tests a later run has replaced."""
        return sum(
            len({r.test for r in run.results if r.outcome == "failed"} & replaced)
            for run, replaced in zip(self.runs, self._replaced_tests, strict=True)
        )

    @property
    def mutants(self) -> list[Mutant]:
        return list({m.name: m for run in self.runs for m in run.mutants}.values())

    @cached_property
    def _replaced_tests(self) -> list[set[str]]:
        """For each run, the tests that ran again later, unskipped, on the same kind of machine."""
        tests = [
            {r.test for r in run.results if r.outcome != "skipped"}
            | {s.test for s in run.scans if s.outcome != "skipped"}
            | {f.test for f in run.other_failures}
            for run in self.runs
        ]
        return [
            set().union(
                *(
                    later_tests
                    for later, later_tests in zip(self.runs, tests, strict=True)
                    if later.created > run.created and later.machines == run.machines
                )
            )
            for run in self.runs
        ]


def by_commit(runs: Iterable[Run]) -> list[Snapshot]:
    """The commit of the newest run first."""
    groups = defaultdict(list)
    for run in sorted(_distinct(list(runs)), key=lambda run: run.created):
        groups[run.commit].append(run)
    snapshots = map(Snapshot, groups.values())
    return sorted(snapshots, key=lambda snapshot: snapshot.runs[-1].created, reverse=True)


def _distinct(runs: Sequence[Run]) -> list[Run]:
    return [run for number, run in enumerate(runs) if run not in runs[:number]]

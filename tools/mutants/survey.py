"""One run of the tests with nothing planted, to learn which of them each mutant would change."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tools.mutants.census import Census
from tools.mutants.mutant import FRAMEWORK, Mutant
from tools.mutants.sites import Sample, Site
from tools.mutants.spies import Samples, watching
from tools.mutants.suite import Test, op_being_checked


class Unfit(Exception):
    """No verdict on a mutant would mean anything."""


class Target(NamedTuple):
    mutant: Mutant
    tests: list[Test]
    """Those in which it changes a call. Any other runs just as it does without the mutant."""
    seconds: float


class Survey(NamedTuple):
    targets: list[Target]
    """One for each counted mutant."""
    overlooked: list[Mutant]
    """Left out, though a test makes a call in which they matter: the probes have a hole."""


def survey(census: Census, tests: Sequence[Test]) -> Survey:
    """An op's mutants are for that op's own tests to catch."""
    log = _Log(census.counted)
    changed: dict[Mutant, list[Test]] = defaultdict(list)
    seconds = {}
    with watching((m.site for m in [*census.counted, *census.left_out]), log.note):
        for test in tests:
            log.changing.clear()
            start = time.perf_counter()
            if error := test.failure():
                raise Unfit(log.fault or f"{test.name} fails with nothing planted: {error}")
            seconds[test] = time.perf_counter() - start
            for mutant in log.changing:
                changed[mutant].append(test)
    return Survey(
        [Target(m, changed[m], sum(seconds[t] for t in changed[m])) for m in census.counted],
        [
            m
            for m in census.left_out
            if m.needs and any(map(m.needs.is_met, log.samples[m.op].at(m.site)))
        ],
    )


class _Log:
    def __init__(self, mutants: Sequence[Mutant]) -> None:
        self.changing: set[Mutant] = set()
        self.samples: dict[str, Samples] = defaultdict(Samples)
        self.fault: str | None = None
        self._watched: dict[Site, dict[str, list[Mutant]]] = defaultdict(lambda: defaultdict(list))
        for mutant in mutants:
            self._watched[mutant.site][mutant.op].append(mutant)

    def note(self, site: Site, sample: Sample) -> None:
        by_op, checked = self._watched[site], op_being_checked()
        if checked:
            self.samples[checked].add(site, sample)
        for op in by_op.keys() & {checked, FRAMEWORK} if checked else by_op:
            for mutant in by_op[op]:
                self._note_change(mutant, sample)

    def _note_change(self, mutant: Mutant, sample: Sample) -> None:
        try:
            if mutant not in self.changing and mutant.changes(sample):
                self.changing.add(mutant)
        except Exception as error:
            self.fault = f"the code of the mutant {mutant.name!r} failed: {error!r}"
            raise

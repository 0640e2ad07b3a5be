"""One run of the tests with nothing planted, to learn which of them each mutant would change."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

from minigraph.ir.common.operand import Operand
from tools.mutants.mutant import FRAMEWORK, Mutant
from tools.mutants.sites import Call, Function, Sample, Site
from tools.mutants.suite import Test, op_being_checked

_LARGEST_SAMPLE = 5000


class Unfit(Exception):
    """No verdict on a mutant would mean anything."""


class Target(NamedTuple):
    mutant: Mutant
    tests: list[Test]
    """Those in which it changes a call. Any other runs just as it does without the mutant."""
    seconds: float


def survey(candidates: Sequence[Mutant], tests: Sequence[Test]) -> list[Target]:
    """The candidates that can matter. An op's mutants are for that op's own tests to catch."""
    log = _Log()
    watched: dict[Site, dict[str, list[Mutant]]] = defaultdict(lambda: defaultdict(list))
    for mutant in candidates:
        watched[mutant.site][mutant.op].append(mutant)

    changed: dict[Mutant, list[Test]] = defaultdict(list)
    seconds = {}
    with ExitStack() as stack:
        for site, by_op in watched.items():
            stack.enter_context(site.replaced(log.spy(site, by_op)))
        for test in tests:
            log.changing.clear()
            start = time.perf_counter()
            if error := test.failure():
                raise Unfit(log.fault or f"{test.name} fails with nothing planted: {error}")
            seconds[test] = time.perf_counter() - start
            for mutant in log.changing:
                changed[mutant].append(test)
    return [
        Target(m, changed[m], sum(seconds[test] for test in changed[m]))
        for m in candidates
        if m.can_matter(list(log.samples[m.site, m.op].values()))
    ]


class _Log:
    def __init__(self) -> None:
        self.changing: set[Mutant] = set()
        self.samples: dict[tuple[Site, str], dict[object, Sample]] = defaultdict(dict)
        """One call of each form, since keeping all would keep every program and array alive."""
        self.fault: str | None = None

    def spy(self, site: Site, by_op: dict[str, list[Mutant]]) -> Function:
        original = site.function

        def watching(*args: Any, **kwargs: Any) -> Any:
            sample = Sample(Call(args, kwargs), original(*args, **kwargs))
            checked = op_being_checked()
            for op in by_op.keys() & {checked, FRAMEWORK} if checked else by_op:
                self.samples[site, op].setdefault(_form((args, sample.result)), sample)
                for mutant in by_op[op]:
                    self._note(mutant, sample)
            return sample.result

        return watching

    def _note(self, mutant: Mutant, sample: Sample) -> None:
        try:
            if mutant not in self.changing and mutant.changes(sample):
                self.changing.add(mutant)
        except Exception as error:
            self.fault = f"the code of the mutant {mutant.name!r} failed: {error!r}"
            raise


def _form(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape if value.size <= _LARGEST_SAMPLE else None
    if isinstance(value, Operand):
        return value.is_vector or value.dtype
    if isinstance(value, dict):
        return _form(tuple(value.items()))
    if isinstance(value, list | tuple):
        return tuple(map(_form, value))
    return value if isinstance(value, bool | str) else type(value)

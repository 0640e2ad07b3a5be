"""Which candidates count. No test is read or run here, so none can change the answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from minigraph.ir.legacy import LegacyOp
from tools.mutants.exercise import exercise
from tools.mutants.mutant import Mutant
from tools.mutants.sites import Sample, Site
from tools.mutants.spies import Samples, watching
from tools.mutants.variations import variations


class Census(NamedTuple):
    counted: list[Mutant]
    left_out: dict[Mutant, str]
    """Each with its reason."""


def take_census(candidates: Sequence[Mutant]) -> Census:
    by_op: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in candidates:
        by_op[mutant.op].append(mutant)
    left_out = {m: m.ruled_out for m in candidates if m.ruled_out}
    for op, mutants in by_op.items():
        samples = _probe(op, [m for m in mutants if m.needs])
        left_out |= {
            m: m.needs.lacking for m in mutants if m.needs and m.needs.is_unmet(samples.at(m.site))
        }
    return Census([m for m in candidates if m not in left_out], left_out)


def _probe(name: str, mutants: Sequence[Mutant]) -> Samples:
    samples, given = Samples(), set[str]()

    def note(site: Site, sample: Sample) -> None:
        # A gradient rule's view is lazy, so its form does not show which inputs the op has.
        samples.add(site, sample, frozenset(given) if site.part == "gradient_rule" else None)

    if op := LegacyOp.registry.get(name):
        with watching((m.site for m in mutants), note):
            for call in variations(op):
                given = set(call)
                exercise(op, call)
    return samples

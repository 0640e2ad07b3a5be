"""The table by kind, what was left out, and whatever makes the run a failure."""

from collections.abc import Mapping, Sequence

from minigraph.migration.records import Mutant
from tools.mutants.reasons import Reason

LEAST_PERCENT = 98


def table(mutants: Sequence[Mutant]) -> str:
    groups = {k: [m for m in mutants if m.kind == k] for k in sorted({m.kind for m in mutants})}
    lines = [f"{'Kind':24}{'Mutants':>8}{'Caught':>8}{'Equivalent':>12}{'Rate':>8}"]
    for kind, group in (groups | {"all": list(mutants)}).items():
        caught = sum(m.caught_by is not None for m in group)
        equivalent = sum(m.why_equivalent is not None for m in group)
        lines.append(f"{kind:24}{len(group):8}{caught:8}{equivalent:12}{caught / len(group):8.1%}")
    return "\n".join(lines)


def left_out(counts: Mapping[str, int], counted: int) -> str:
    total = sum(counts.values())
    lines = [f"Left out, as unable to matter: {total} of {total + counted} candidates"]
    return "\n".join(lines + [f"{count:8}  {reason}" for reason, count in counts.items()])


def holes(overlooked: Mapping[str, str]) -> list[str]:
    return [
        f"{name!r} is left out as {reason}, but a test shows otherwise; add such a call to seeds/"
        for name, reason in overlooked.items()
    ]


def stale_reasons(reasons: Sequence[Reason], mutants: Sequence[Mutant]) -> list[str]:
    survivors = [m for m in mutants if m.caught_by is None]
    return [
        f"equivalent/ explains {reason.mutants!r} of {reason.op}, which is no survivor; remove it"
        for reason in reasons
        if not any(reason.covers(m.op, m.name) for m in survivors)
    ]


def problems(mutants: Sequence[Mutant], notes: Mapping[str, str], is_whole: bool) -> list[str]:
    """The rate binds only a whole run: one equivalent mutant can be 3% of an op's."""
    survivors = [m for m in mutants if m.caught_by is None]
    found = [f"{m.name} ({notes[m.name]})" for m in survivors if m.why_equivalent is None]
    if is_whole and 100 * (len(mutants) - len(survivors)) < LEAST_PERCENT * len(mutants):
        found.append(f"fewer than {LEAST_PERCENT}% of the mutants are caught")
    return found

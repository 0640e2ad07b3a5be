"""Printing verdicts."""

from collections import Counter
from collections.abc import Sequence

from rich.table import Table

from minigraph.ir.common.history import Changed, Departure, Fault
from minigraph.migration.dashboard.plain_table import table
from tools.peers.frameworks import NEW, OLD
from tools.peers.verdict import Verdict

_AGREE, _PROBLEMS = "All agree", "Problems"
_KINDS = {Changed: "Releases disagree", Fault: f"{NEW} wrong", Departure: "On purpose"}


def details(verdict: Verdict) -> str:
    question, (paddle2, paddle3, legacy, pir), entry, problems = verdict
    ours = pir if legacy == pir else f"{legacy} in the legacy IR, and {pir} in PIR"
    lines = [f"{OLD}: {paddle2}", f"{NEW}: {paddle3}", f"minigraph: {ours}"]
    lines += [f"known: {entry.what}"] if entry else []
    lines += [f"FAILED: {problem}" for problem in problems]
    return "\n    ".join([f"{question.group}: {question.name}", *lines])


def totals(verdicts: Sequence[Verdict]) -> Table:
    counts: dict[str, Counter[str]] = {}
    for question, _, entry, problems in verdicts:
        kind = _PROBLEMS if problems else _KINDS[type(entry)] if entry else _AGREE
        folder = question.group.rpartition("/")[0] or question.group
        counts.setdefault(folder, Counter())[kind] += 1
    counts["all"] = sum(counts.values(), Counter())
    kinds = [_AGREE, *_KINDS.values(), _PROBLEMS]
    rows = [
        [group, str(n.total()), *(str(n[kind]) for kind in kinds)] for group, n in counts.items()
    ]
    return table(["", "Cases", *kinds], rows)

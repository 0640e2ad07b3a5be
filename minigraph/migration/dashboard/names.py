"""Finding ops by their names in either IR and in the API."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

from minigraph.core.errors import suggestion
from minigraph.migration.records import OpFacts, Run


def other_names(op: OpFacts) -> list[str]:
    """Each in full and bare. An older file has only the PIR signatures."""
    full = op.aliases or [signature.partition("(")[0] for signature in op.pir_signatures]
    return list(dict.fromkeys([*full, *(name.rpartition(".")[2] for name in full)]))


def chosen_by(patterns: Sequence[str], runs: Sequence[Run]) -> set[str]:
    """The ops and passes that match. Own names win: `sum` is also an alias of `reduce_sum`."""
    own = {op.name for run in runs for op in run.ops}
    scanned = (run for run in runs if any(scan.kind == "pass" for scan in run.scans))
    own |= {each.name for run in scanned for each in run.passes}
    meanings = defaultdict(set)
    for op in (op for run in runs for op in run.ops):
        for name in other_names(op):
            meanings[name].add(op.name)
    chosen: set[str] = set()
    for pattern in patterns:
        found = {name for name in own if fnmatchcase(name, pattern)} or {
            op for name, ops in meanings.items() if fnmatchcase(name, pattern) for op in ops
        }
        if not found:
            nearest = suggestion(pattern, [*sorted(own), *meanings])
            raise ValueError(f"no op matches {pattern}; {nearest}")
        chosen |= found
    return chosen

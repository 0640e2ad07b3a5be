"""Finding ops by their names in either IR and in the API."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from minigraph.core.errors import suggestion
from minigraph.migration.dashboard import scope
from minigraph.migration.records import OpFacts, Run


def other_names(op: OpFacts) -> list[str]:
    """Each in full and bare. An older file has only the PIR signatures."""
    return with_bare(op.aliases or [signature.partition("(")[0] for signature in op.pir_signatures])


def chosen_by(patterns: Sequence[str], runs: Sequence[Run], is_gated: bool) -> set[str]:
    """The ops, passes and missing ops that match. A gate would pass on a missing op unseen."""
    ops = [op for run in runs for op in run.ops]
    scanned = (run for run in runs if any(scan.kind == "pass" for scan in run.scans))
    ours = _Names((op.name, other_names(op)) for op in ops)
    ours.own |= {each.name for run in scanned for each in run.passes}
    missing = _Names((op.name, with_bare(op.pir_names)) for op in scope.missing(ops))
    chosen: set[str] = set()
    for pattern in patterns:
        found = ours.matching(pattern)
        unported = missing.named(pattern) if found else missing.matching(pattern)
        if not (found or unported):
            raise ValueError(f"no op matches {pattern}; {suggestion(pattern, [*ours, *missing])}")
        if is_gated and not found:
            raise ValueError(f"{pattern} matches only ops that are not ported, which pass no gate")
        chosen |= found | unported
    return chosen


class _Names:
    """Own names win: `sum` is also an alias of `reduce_sum`."""

    def __init__(self, aliases: Iterable[tuple[str, list[str]]]) -> None:
        self.own: set[str] = set()
        self._meanings: dict[str, set[str]] = defaultdict(set)
        for op, names in aliases:
            self.own.add(op)
            for name in names:
                self._meanings[name].add(op)

    def __iter__(self) -> Iterator[str]:
        return iter([*sorted(self.own), *self._meanings])

    def named(self, pattern: str) -> set[str]:
        return {name for name in self.own if fnmatchcase(name, pattern)}

    def matching(self, pattern: str) -> set[str]:
        return self.named(pattern) or {
            op for name, ops in self._meanings.items() if fnmatchcase(name, pattern) for op in ops
        }


def with_bare(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*names, *(name.rpartition(".")[2] for name in names)]))

"""Which missing ops stand between minigraph and some saved models."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from minigraph.core.files import BadFile
from minigraph.core.progress import counted
from minigraph.formats import folders
from minigraph.formats.loading import SavedModel


class Need(NamedTuple):
    op: str
    unblocks: int
    """The models that nothing else blocks."""
    needed_by: int


@dataclass
class Demand:
    blocked_by: dict[str, list[str]]
    """For each model's file, the ops that block it."""
    unreadable: list[str]
    """A message for each model that could not be read."""

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Demand":
        graphs = dict.fromkeys(graph for path in paths for graph in folders.graphs_below(path))
        demand = cls({}, [])
        for graph in counted(graphs, "model", str):
            try:
                demand.blocked_by[str(graph)] = sorted(
                    {b.op for b in SavedModel.at(graph).blockers}
                )
            except BadFile as error:
                demand.unreadable.append(str(error))
        return demand

    @property
    def needs(self) -> list[Need]:
        """The most useful first."""
        needed = Counter(op for ops in self.blocked_by.values() for op in ops)
        alone = Counter(ops[0] for ops in self.blocked_by.values() if len(ops) == 1)
        needs = (Need(op, alone[op], count) for op, count in needed.items())
        return sorted(needs, key=lambda need: (-need.unblocks, -need.needed_by, need.op))

    @property
    def headline(self) -> str:
        free = sum(not ops for ops in self.blocked_by.values())
        return f"{free} of {len(self.blocked_by)} model(s) have no blocker."

"""What a comparison of two programs has found, and what it could not show."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from minigraph.core.errors import Location
from minigraph.core.types import HostArray
from minigraph.ir.common.definition import Definition
from minigraph.verify.proof import Gap

Phase = Literal["forward", "backward"]


class OpError(NamedTuple):
    """How far the results of an op of A are from their partners in B, at worst."""

    phase: Phase
    op: str
    location: str
    other_op: str
    other_location: str
    error: float
    difference: str | None
    """None if it is within the tolerance."""


class OutputError(NamedTuple):
    name: str | None
    other_name: str | None
    """Either is None for an output that only one program has."""
    error: float
    difference: str | None
    weakness: str | None = None
    """Why agreement on this output is weak evidence, if it is."""


class Incident(NamedTuple):
    """An op, the arrays that it got, and one of its results."""

    definition: Definition
    args: dict[str, object]
    result_index: int
    result: HostArray


@dataclass
class Diff:
    ops: list[OpError] = field(default_factory=list)
    outputs: list[OutputError] = field(default_factory=list)
    unmatched: tuple[int, int] = (0, 0)
    """How many values of each program have no partner, and so were not compared in a run."""
    incidents: list[Incident] = field(default_factory=list, repr=False)
    """The first op that differs, in each program."""
    runs: int = 1
    unreached: frozenset[Location] = frozenset()
    """The ops of either program that no run has come to."""
    gaps: list[Gap] | None = None
    """None unless the graphs have been compared."""
    needs_proof: bool = False
    is_exact: bool = True
    """Whether the graphs' own numbers had to be the same, and not only near."""
    accepts_weak_outputs: bool = False
    """Whether runs count even though every output stayed weak."""
    interface: str | None = None
    """How the inputs or outputs differ, in their order or their sizes."""
    failure: str | None = None
    """B's error, on an input that A runs on."""

    @property
    def first(self) -> OpError | None:
        return next((row for row in self.ops if row.difference), None)

    @property
    def runs_differ(self) -> bool:
        return bool(self.failure or self.first) or any(output.difference for output in self.outputs)

    @property
    def is_proved(self) -> bool:
        return self.gaps == []

    @property
    def graph_differences(self) -> list[str]:
        return [gap.text for gap in self.gaps or () if gap.is_difference]

    @property
    def not_shown(self) -> list[str]:
        """What neither the graphs nor the runs have shown, of all that they had to."""
        unlike = [gap for gap in self.gaps or () if not gap.is_difference]
        if (
            not self.accepts_weak_outputs
            and self.outputs
            and all(output.weakness for output in self.outputs)
        ):
            weakness = f"each output is weak evidence: {self.outputs[0].weakness}"
            return [f"{gap.text}, and {weakness}" for gap in unlike]
        return [
            f"{gap.text}, and no input reached all of that" if is_unreached else gap.text
            for gap in unlike
            if (is_unreached := not gap.locations.isdisjoint(self.unreached)) or self.needs_proof
        ]

    @property
    def is_weak(self) -> bool:
        """Whether another input could show more."""
        is_unreached = any(not gap.locations.isdisjoint(self.unreached) for gap in self.gaps or ())
        return is_unreached or any(output.weakness for output in self.outputs)

    @property
    def is_same(self) -> bool:
        return not (self.runs_differ or self.interface or self.graph_differences or self.not_shown)

    def followed_by(self, later: "Diff") -> "Diff":
        """The run that differs, or else the worst errors and the best evidence of both."""
        both = replace(self, runs=self.runs + 1, unreached=self.unreached & later.unreached)
        if later.runs_differ:
            return replace(later, runs=both.runs)
        worst = {(row.phase, row.location): row for row in self.ops}
        for row in later.ops:
            key = row.phase, row.location
            worst[key] = max(worst.get(key, row), row, key=lambda each: each.error)
        again = {output.name: output for output in later.outputs}
        both.ops, both.outputs = list(worst.values()), []
        for output in self.outputs:
            other = again.get(output.name, output)
            weakness = other.weakness and output.weakness
            both.outputs.append(
                output._replace(error=max(output.error, other.error), weakness=weakness)
            )
        return both

    def __str__(self) -> str:
        ours, theirs = self.unmatched
        return (
            f"{self._verdict()}. {len(self.ops)} op(s) were compared; "
            f"{ours} of A's values and {theirs} of B's stayed unmatched."
        )

    def _verdict(self) -> str:
        if self.failure:
            return f"B fails on an input that A runs on: {self.failure}"
        if first := self.first:
            return (
                f"The first op that differs is {first.op} ({first.location}), against "
                f"{first.other_op} ({first.other_location}): {first.difference}"
            )
        for name, other_name, _, difference, _ in self.outputs:
            if difference:
                return f"The output {name or other_name!r} differs: {difference}"
        if self.interface:
            return f"The results agree, but {self.interface}"
        for text in self.graph_differences:
            return f"The results agree on the inputs tried, but the graphs do not: {text}"
        for text in self.not_shown:
            return f"The results agree on the inputs tried, but sameness is not shown: {text}"
        return "The results are the same" + (f", and {self.coverage}" if self.coverage else "")

    @property
    def coverage(self) -> str:
        if self.is_proved and not self.is_exact:
            return "the graphs are the same, as far as the tolerance tells their numbers apart"
        if self.is_proved:
            return "the graphs are the same, which covers every input"
        texts = [gap.text for gap in self.gaps or ()]
        return f"{len(texts)} place(s) rest on these runs alone, as {texts[0]}" if texts else ""

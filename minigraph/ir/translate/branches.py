"""Finding the five or more legacy ops that make one `if`."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from minigraph.ir.legacy import Operator, Variable


class Branch(NamedTuple):
    """conditional_block, logical_not, conditional_block, cast, and a select_input per result."""

    ops: Sequence[Operator]

    @property
    def selects(self) -> Sequence[Operator]:
        return self.ops[4:]

    @classmethod
    def at(cls, ops: Sequence[Operator], start: int, reads: Counter[Variable]) -> "Branch | None":
        """None unless its inner variables are private to it. `reads` counts each one's readers."""
        head = ops[start : start + 4]
        if [op.type for op in head] != [
            "conditional_block",
            "logical_not",
            "conditional_block",
            "cast",
        ]:
            return None
        then, negation, otherwise, cast = head
        if_true, if_false = ([write.variable for write in op.writes] for op in (then, otherwise))
        selects = ops[start + 4 : start + 4 + len(if_true)]
        if not (negation.writes and cast.writes) or any(
            op.type != "select_input" for op in selects
        ):
            return None
        opposite, mask = negation.writes[0].variable, cast.writes[0].variable
        condition, chosen = then.args["Cond"], [op.args["X"] for op in selects]
        is_wired = (
            negation.args["X"] is condition is cast.args["X"]
            and otherwise.args["Cond"] is opposite
            and all(op.args["Mask"] is mask and op.writes for op in selects)
            and Counter(pair[0] for pair in chosen) == Counter(if_false)
            and Counter(pair[1] for pair in chosen) == Counter(if_true)
        )
        is_private = reads[mask] == len(selects) and all(
            reads[variable] == 1 for variable in (opposite, *if_true, *if_false)
        )
        is_fresh = not any(block.carried for op in (then, otherwise) for block in op.regions)
        return cls([*head, *selects]) if is_wired and is_private and is_fresh else None

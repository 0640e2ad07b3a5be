"""Reading an op of either IR in PIR's terms, so that one rule serves every release."""

from collections.abc import Iterator
from itertools import zip_longest

from minigraph.core.types import OPEN, Shape
from minigraph.ir import pir
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.provenance import parts_of

WITHOUT_ONEDNN = "Call config.disable_mkldnn() before creating it"


def forms_of(names: str) -> Iterator[Definition]:
    """The PIR ops of these names, and the legacy ops that stand for them."""
    ops = [pir.PirOp.named(f"pd_op.{name}") for name in names.split()]
    return iter(dict.fromkeys(form for op in ops for form in (op, *op.counterparts)))


def first_input(definition: Definition, op: OpView) -> Operand:
    return parts_of(getattr(op, definition.signature.inputs[0]))[0]


def layout_field(op: OpView) -> str:
    return "data_format" if hasattr(op, "data_format") else "data_layout"


def copied(build: Build, x: Operand) -> Operand:
    """No fusion reaches across a copy, and oneDNN has no kernel for one."""
    return in_pir_terms(build)("pd_op.assign", x)


def may_grow(own: Shape, other: Shape) -> bool:
    """Whether broadcasting may enlarge the first. Two open sizes are taken to be equal."""
    pairs = zip_longest(reversed(own), reversed(other), fillvalue=1)
    return len(other) > len(own) or any(a in (1, OPEN) and b not in (1, a) for a, b in pairs)

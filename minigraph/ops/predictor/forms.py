"""Reading an op of either IR in PIR's terms, so that one rule serves every release."""

from collections.abc import Iterator

from minigraph.ir import pir
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation.integers import in_pir_terms

WITHOUT_ONEDNN = "Call config.disable_mkldnn() before creating it"


def forms_of(names: str) -> Iterator[Definition]:
    """The PIR ops of these names, and the legacy ops that stand for them."""
    ops = [pir.PirOp.named(f"pd_op.{name}") for name in names.split()]
    return iter(dict.fromkeys(form for op in ops for form in (op, *op.counterparts)))


def first_input(definition: Definition, op: OpView) -> Operand:
    operand: Operand = getattr(op, definition.signature.inputs[0])
    return operand


def layout_field(op: OpView) -> str:
    return "data_format" if hasattr(op, "data_format") else "data_layout"


def copied(build: Build, x: Operand) -> Operand:
    """No fusion reaches across a copy, and oneDNN has no kernel for one."""
    return in_pir_terms(build)("pd_op.assign", x)

"""PIR: typed SSA values with use lists, and ops with positional operands."""

from minigraph.ir.pir.builder import Builder
from minigraph.ir.pir.definition import PirOp, pir_op
from minigraph.ir.pir.graph import Block, Operation, Value
from minigraph.ir.pir.parser import parse
from minigraph.ir.pir.program import Program

__all__ = ["Block", "Builder", "Operation", "PirOp", "Program", "Value", "parse", "pir_op"]

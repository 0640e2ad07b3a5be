"""The legacy IR: named variables that may be written again, and ops with named slots."""

from minigraph.ir.legacy.builder import Builder
from minigraph.ir.legacy.definition import LegacyOp, legacy_op
from minigraph.ir.legacy.graph import Block, Operator, Variable
from minigraph.ir.legacy.program import Program

__all__ = ["Block", "Builder", "LegacyOp", "Operator", "Program", "Variable", "legacy_op"]

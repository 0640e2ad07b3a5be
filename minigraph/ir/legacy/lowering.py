"""From a legacy block to kernel calls: each op reads what its variables hold at that point."""

from typing import TYPE_CHECKING, Any

from minigraph.ir.common.operand import map_operands
from minigraph.runtime.control import Body
from minigraph.runtime.trace import Trace
from minigraph.tracing import Symbol

if TYPE_CHECKING:
    from minigraph.ir.legacy.graph import Block


def lower(block: "Block", trace: Trace) -> Trace:
    for variable in block.inputs():
        assert variable.declared is not None
        given = trace.state if variable.is_stored else trace.feeds
        trace.values[variable] = given[variable.name] = Symbol(variable.declared)
    _apply(block, trace.values, trace)
    return trace


def as_body(block: "Block", trace: Trace) -> Body:
    def run(*inputs: Symbol) -> list[Symbol]:
        held = dict(zip(block.reads, inputs, strict=True))
        _apply(block, held, trace)
        return [held[variable] for variable in block.writes]

    return Body(run, block.carried, block.types)


def _apply(block: "Block", held: dict[Any, Any], trace: Trace) -> None:
    for op in block.operators:
        args = map_operands(held.__getitem__, op.args)
        if op.sub_block:
            args["sub_block"] = as_body(op.sub_block, trace)
        for variable, tensor in op.written(trace.apply(op, args)):
            held[variable] = tensor
            if variable.is_stored and block.parent is None:
                trace.updates[variable.name] = tensor

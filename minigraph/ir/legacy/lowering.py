"""From a legacy block to kernel calls: each op reads what its variables hold at that point."""

from minigraph.ir.common.operand import map_operands
from minigraph.ir.legacy.graph import Block
from minigraph.kernels.tracing import Tensor
from minigraph.runtime.trace import Trace


def lower(block: Block) -> Trace:
    trace = Trace()
    held = trace.values
    for variable in block.inputs():
        assert variable.declared is not None
        given = trace.state if variable.is_stored else trace.feeds
        held[variable] = given[variable.name] = Tensor(variable.declared)

    for op in block.operators:
        results = trace.apply(op, map_operands(held.__getitem__, op.args))
        for variable, tensor in op.written(results):
            held[variable] = tensor
            if variable.is_stored:
                trace.updates[variable.name] = tensor
    return trace

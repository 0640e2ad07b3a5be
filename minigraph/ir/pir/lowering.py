"""From a PIR block to kernel calls: each op reads its operands."""

from typing import Any

from minigraph.ir.common.operand import map_operands
from minigraph.ir.pir import builtin
from minigraph.ir.pir.graph import Block, Value
from minigraph.runtime.trace import Trace


def lower(block: Block) -> Trace:
    trace = Trace()
    computed: dict[Value, Any] = {}
    for op in block.operations:
        operands = map_operands(computed.__getitem__, op.inputs())
        results = trace.apply(op, operands | op.attributes)
        computed.update(zip(op.values, results, strict=True))
        if op.definition is builtin.data:
            trace.feeds[op.attributes["name"]] = results[0]
        elif op.definition is builtin.parameter:
            trace.state[op.attributes["parameter_name"]] = results[0]
        elif op.definition is builtin.set_parameter:
            trace.updates[op.attributes["parameter_name"]] = operands["value"]

    # A fetch sees the end of the run, as it does of a legacy variable.
    for value in computed:
        is_updated = value.is_stored and value.label in trace.updates
        trace.values[value] = (
            trace.updates[value.name] if is_updated else computed[value.versions[-1]]
        )
    return trace

"""From a PIR block to kernel calls: each op reads its operands."""

from minigraph.ir.common.inferring import Result
from minigraph.ir.common.operand import map_operands
from minigraph.ir.pir import builtin
from minigraph.ir.pir.graph import Block, Operation, Value
from minigraph.runtime.control import Body
from minigraph.runtime.trace import Trace
from minigraph.tracing import Symbol


def lower(block: Block, trace: Trace) -> Trace:
    computed: dict[Value, Result] = {}

    def body(region: Block) -> Body:
        def run(*arguments: Symbol) -> list[Result]:
            computed.update(zip(region.arguments, arguments, strict=True))
            apply(region.operations[:-1])
            return [computed[value] for value in region.yielded]

        return Body(run, types=[value.type for value in region.arguments])

    def apply(ops: list[Operation]) -> None:
        for op in ops:
            args = map_operands(computed.__getitem__, op.inputs()) | op.attributes
            if op.definition.is_variadic:
                args |= {name: body(arg) for name, arg in args.items() if isinstance(arg, Block)}
            results = op.definition.spread(trace.apply(op, args))
            computed.update(zip(op.values, results, strict=True))
            if op.definition is builtin.data:
                trace.feeds[op.attributes["name"]] = results[0]
            elif op.definition is builtin.parameter:
                trace.state[op.attributes["parameter_name"]] = results[0]
            elif op.definition is builtin.set_parameter:
                trace.updates[op.attributes["parameter_name"]] = args["value"]

    apply(block.operations)

    # A fetch gets a tensor's last version, as in the legacy IR.
    for value in (value for value in computed if value.block is block):
        is_updated = value.is_stored and value.label in trace.updates
        trace.values[value] = (
            trace.updates[value.name] if is_updated else computed[value.versions[-1]]
        )
    return trace

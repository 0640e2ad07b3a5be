"""One run of a program, with every value on the way to its outputs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram
from minigraph.kernels.devices import Device
from minigraph.kernels.tracing import Tensor, tensors_in
from minigraph.runtime.execution import execute
from minigraph.runtime.plan import Plan
from minigraph.runtime.scope import Scope
from minigraph.runtime.trace import Application
from minigraph.verify.matching import Graph


@dataclass
class Subject:
    program: BaseProgram
    outputs: dict[str, Operand]
    weights: Mapping[str, Any]

    @staticmethod
    def loose_ends(program: BaseProgram) -> dict[str, Operand]:
        """The first result of each op whose results nothing reads."""
        trace = program.trace()
        read = {
            t for step in trace.applications for arg in step.args.values() for t in tensors_in(arg)
        }
        results = ([t for r in step.results for t in tensors_in(r)] for step in trace.applications)
        ends = {
            tensors[0]
            for tensors in results
            if tensors and tensors[0].call and read.isdisjoint(tensors)
        }
        return {
            v.name: v for v, t in list(trace.values.items()) if isinstance(t, Tensor) and t in ends
        }

    def run(self, plan: Plan, feed: Mapping[str, object], device: Device) -> list[Any]:
        """In a scope of its own, with a fixed seed, so that two runs draw the same numbers."""
        scope = Scope()
        scope.arrays.update(self.weights)
        return execute(
            self.program.trace(), plan, device, feed, scope, self.program.random_seed, True
        )


class Recording:
    def __init__(self, subject: Subject, feed: Mapping[str, object], device: Device) -> None:
        trace = subject.program.trace()
        self.outputs: dict[str, Tensor] = {n: trace.values[v] for n, v in subject.outputs.items()}
        self.graph = Graph(trace, self.outputs.values())
        computed = {result for call in self.graph.calls for result in call.results}
        self.makers: dict[Tensor, Application] = {}
        """The op that first gave each needed result, in program order."""
        for step in trace.applications:
            for tensor in (t for result in step.results for t in tensors_in(result)):
                if tensor in computed and tensor in self.graph.needed:
                    self.makers.setdefault(tensor, step)
        self.views: dict[Tensor, list[Tensor]] = defaultdict(list)
        for tensor in self.makers:
            self.views[self.graph.root(tensor)].append(tensor)

        args = (arg for step in self.makers.values() for arg in step.args.values())
        wanted = list(self.graph.needed.union(*map(tensors_in, args)))
        self.arrays = dict(
            zip(wanted, subject.run(Plan(trace, wanted, device), feed, device), strict=True)
        )

"""One run of a program, with every value on the way to its outputs."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from minigraph.core.array_types import is_array
from minigraph.core.errors import Location
from minigraph.core.types import HostArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram
from minigraph.kernels.devices import Device
from minigraph.kernels.math import logic, unary
from minigraph.runtime import control
from minigraph.runtime.execution import execute, stream
from minigraph.runtime.plan import Plan
from minigraph.runtime.scope import Scope
from minigraph.runtime.trace import Application, Trace, calls_behind
from minigraph.runtime.unrolling import Unroller
from minigraph.tracing import Array, Symbol, tensors_in
from minigraph.verify.matching import Graph, iteration
from minigraph.verify.window import Window

K = TypeVar("K")


@dataclass
class Side:
    program: BaseProgram
    outputs: dict[str, Operand]
    weights: Mapping[str, Array]
    _courses: dict[Device, "Course"] = field(default_factory=dict, init=False)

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
            v.name: v for v, t in list(trace.values.items()) if isinstance(t, Symbol) and t in ends
        }

    def course(self, feed: Mapping[str, object], device: Device) -> "Course":
        """With the branches and iterations that this feed leads to spelled out."""
        if device in self._courses:
            return self._courses[device]
        trace = self.program.trace()
        needed = set(calls_behind(trace.values[value] for value in self.outputs.values()))
        if not any(map(control.is_control, needed)):
            return self._courses.setdefault(device, Course(self, trace, device))
        idle = {
            step.op
            for step in trace.applications
            if step.op.block.parent is None
            and not any(t.call in needed for result in step.results for t in tensors_in(result))
        }
        unroller = Unroller(device, feed, self.weights, self.program.random_seed, idle)
        self.program.lower(unroller)
        unroller.forget_arrays()
        return Course(self, unroller, device)

    def run(self, plan: Plan, feed: Mapping[str, object], device: Device) -> list[HostArray]:
        """In a scope of its own, with a fixed seed, so that two runs draw the same numbers."""
        trace, seed = self.program.trace(), self.program.random_seed
        return execute(trace, plan, device, feed, self._scope(), seed, True)

    def streaming(
        self,
        trace: Trace,
        wanted: Mapping[K, Symbol],
        device: Device,
        stand_ins: Mapping[K, HostArray] = {},
    ) -> Callable[[Mapping[str, object]], Iterator[tuple[K, HostArray]]]:
        """Each call with a feed starts such a run, which gives the `wanted` arrays one by one.

        An op reads an operand from `stand_ins`, if that has it.
        """
        plan, keys = Plan(trace, list(wanted.values()), device), list(wanted)
        seed = self.program.random_seed

        def stand_in(position: int) -> HostArray | None:
            return stand_ins.get(keys[position]) if position < len(keys) else None

        def run(feed: Mapping[str, object]) -> Iterator[tuple[K, HostArray]]:
            made = stream(trace, plan, device, feed, self._scope(), seed, stand_in)
            return ((keys[position], array) for position, array in made if position < len(keys))

        return run

    def _scope(self) -> Scope:
        scope = Scope()
        scope.arrays.update(self.weights)
        return scope


class Digest(NamedTuple):
    """Of an array's elements, whatever their shape."""

    dtype: np.dtype[np.generic]
    sha256: bytes

    @classmethod
    def of(cls, array: HostArray) -> "Digest":
        return cls(array.dtype, hashlib.sha256(array.ravel().view(np.uint8).data).digest())


class Course:
    """The calls of a run. Without branches and loops they are the same for every feed."""

    def __init__(self, side: Side, trace: Trace, device: Device) -> None:
        conditions = trace.conditions if isinstance(trace, Unroller) else []
        self.conditions = list(dict.fromkeys(map(_base_condition, conditions)))
        self.loop_count = trace.loop_count if isinstance(trace, Unroller) else 0
        self.outputs: dict[str, Symbol] = {n: trace.values[v] for n, v in side.outputs.items()}
        self.graph = Graph(trace, [*self.outputs.values(), *self.conditions])
        computed = {result for call in self.graph.calls for result in call.results}
        self.producers: dict[Symbol, Application] = {}
        """The op that first gave each needed result, in program order."""
        for step in trace.applications:
            for tensor in (t for result in step.results for t in tensors_in(result)):
                if (
                    tensor in computed
                    and tensor in self.graph.needed
                    and not is_array(tensor.dtype)
                ):
                    self.producers.setdefault(tensor, step)
        self.views: dict[tuple[Symbol, str], list[Symbol]] = defaultdict(list)
        for tensor in self.producers:
            self.views[self.graph.root(tensor), iteration(tensor.call)].append(tensor)

        args = (arg for step in self.producers.values() for arg in step.args.values())
        wanted = {
            t: t for t in self.graph.needed.union(*map(tensors_in, args)) if not is_array(t.dtype)
        }
        self._lasting = {*self.outputs.values(), *trace.feeds.values(), *trace.state.values()}
        self._run = side.streaming(trace, wanted, device)

    def record(self, feed: Mapping[str, object]) -> "Window[Symbol, Digest]":
        return Window(partial(self._run, feed), self._lasting, Digest.of)


class Recording:
    def __init__(self, side: Side, feed: Mapping[str, object], device: Device) -> None:
        self.course = course = side.course(feed, device)
        self.graph, self.outputs, self.producers = course.graph, course.outputs, course.producers
        self.arrays = course.record(feed)
        self.unreached: frozenset[Location] = frozenset()
        if isinstance(run := self.graph.trace, Unroller):
            self.unreached = _unreached(side.program.trace(), run, self.outputs.values())


def _unreached(whole: Trace, run: Unroller, outputs: Iterable[Symbol]) -> frozenset[Location]:
    """The ops that have not run, or to no effect, as one that only an untaken branch reads."""
    behind, pending = set[Symbol](), [*outputs, *run.conditions]
    while pending:
        if (tensor := pending.pop()) not in behind:
            behind.add(tensor)
            pending += control.sources_in_runs(tensor.call) if tensor.call else ()
    effective = {
        step.op
        for step in (*run.applications, *run.in_rolled_loops)
        if any(t in behind for result in step.results for t in tensors_in(result))
    }
    applied = effective | {step.op for step in run.applications}
    places = {op.origin.location for op in effective}  # a file's op may have become several
    ops = (step.op for step in whole.applications)
    return frozenset(
        op.origin.location for op in ops if op not in applied or op.origin.location not in places
    )


def _base_condition(condition: Symbol) -> Symbol:
    """Without the negations and casts that the legacy IR adds to a condition."""
    wrappers = (logic.logical_not, unary.cast, unary.identity, control.is_one)
    while condition.call and condition.call.kernel in wrappers:
        condition = condition.call.args[0]
    return condition

"""A plan whose steps are captured as CUDA graphs, and then launched without Python.

It starts as one segment of steps. A call that a graph cannot hold, such as a product or a loop,
fails under capture, and from then on runs by itself between two shorter segments.
"""

import threading
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np

from minigraph.core.array_types import is_array
from minigraph.kernels.capture import Graph
from minigraph.kernels.deferred_checks import DeferredCheckFailed
from minigraph.kernels.devices import Device, TunedDevice
from minigraph.kernels.engines import run_subgraph
from minigraph.kernels.philox import RUN_COUNT, RunCell
from minigraph.runtime.plan import Plan, Slots, Step, perform
from minigraph.runtime.trace import Trace
from minigraph.tracing import Array, Backend, Call, Passing, Symbol

MOST_GRAPHS = 8
"""Per segment and thread, since each keeps its memory. Further shapes run step by step."""
_MOST_CALLS = 1000
"""Per segment, since each split reads all of it."""

Calls = Sequence[list[Step]]
"""Steps by call. Those that make its arguments stay with it, so that no stream is ever stale."""


def plan_for(trace: Trace, fetches: Sequence[Symbol], device: Device) -> Plan:
    return (ReplayedPlan if isinstance(device, TunedDevice) else Plan)(trace, fetches, device)


class ReplayedPlan(Plan):
    def __init__(self, trace: Trace, fetches: Sequence[Symbol], device: Device) -> None:
        self._transfers: list[Step] = []
        self._replays = True
        super().__init__(trace, fetches, device)
        variables = {*self.inputs.values(), *(slot for step in self.steps for slot in step.targets)}
        context = _Context(device.xp, variables, self.inputs.get(RUN_COUNT, -1))
        rest = self.steps[len(self._transfers) :]
        self._segments = []
        for may_capture, steps in groupby(rest, lambda step: _may_capture(step.call)):
            calls = [list(own) for _, own in groupby(steps, attrgetter("call"))]
            self._segments += [
                _Segment(context, calls[start : start + _MOST_CALLS], may_capture)
                for start in range(0, len(calls), _MOST_CALLS)
            ]

    def timed(self, seconds: dict[str, float]) -> Self:
        """Runs step by step, since a graph's steps cannot be timed."""
        timed = super().timed(seconds)
        timed._replays = False
        return timed

    def _schedule_all(self, trace: Trace, roots: list[Symbol]) -> list[int]:
        """Feeds move first, so that no transfer cuts a graph in two."""
        outputs = super()._schedule_all(trace, roots)
        fed = {self.inputs[tensor] for tensor in trace.feeds.values() if tensor in self.inputs}
        self._transfers = [step for step in self.steps if fed.intersection(step.sources)]
        self.steps = self._transfers + [step for step in self.steps if fed.isdisjoint(step.sources)]
        return outputs

    def _argument(self, arg: Any, passing: Passing, name: str, call: Call, device: Device) -> int:
        if passing is Passing.SHAPED and arg.call is None:
            # On the host, its values would be part of the capture key.
            return self._slot_on(self._device, arg, call)
        return super()._argument(arg, passing, name, call, device)

    def _perform(self, slots: Slots) -> None:
        if not self._replays:
            return perform(self.steps, slots)
        given, checks = slots.copy(), self._device.xp.checks
        with suppress(DeferredCheckFailed), checks.deferring():
            try:
                return self._replay(slots)
            finally:
                checks.resolve()
        slots[:] = given
        return perform(self.steps, slots)

    def _replay(self, slots: Slots) -> None:
        perform(self._transfers, slots)
        done, waiting = [], self._segments[::-1]
        while waiting:
            segment = waiting.pop()
            try:
                segment.run(slots)
                done.append(segment)
            except _NotCapturable as refusal:
                waiting += reversed(segment.split(refusal.position))
        self._segments = done  # only now, since a call also fails under capture on bad input


def _may_capture(call: Call) -> bool:
    """An engine would run unseen by the graph, and a tensor array would keep its memory."""
    tensors = [*call.results, *(tensor for tensor, _ in call.inputs)]
    return call.kernel is not run_subgraph and not any(is_array(t.dtype) for t in tensors)


class _Context(NamedTuple):
    xp: Backend
    variables: set[int]
    """The slots that do not hold constants."""
    run_count: int


class _NotCapturable(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


class _PerThread(threading.local):
    """Threads must not share a graph's memory."""

    def __init__(self) -> None:
        self.captures: dict[Hashable, _Capture] = {}


class _Segment:
    def __init__(self, context: _Context, calls: Calls, may_capture: bool) -> None:
        self.context, self.calls, self._may_capture = context, calls, may_capture
        self._steps = [step for call in calls for step in call]
        read = {slot for step in self._steps for slot in step.sources} & context.variables
        made = {slot for step in self._steps for slot in step.targets}
        ended = {slot for step in self._steps for slot in step.last_uses}
        self.draws = context.run_count in read
        self.inputs = sorted(read - made - {context.run_count})
        self.outputs, self._ended = made - ended, ended - made
        self._per_thread = _PerThread()

    def run(self, slots: Slots) -> None:
        if capture := self._may_capture and self._capture_for(slots):
            capture.launch(slots)
            for slot in self._ended:
                slots[slot] = None
        else:
            perform(self._steps, slots)

    def split(self, position: int) -> list["_Segment"]:
        parts = self.calls[:position], [self.calls[position]], self.calls[position + 1 :]
        return [
            _Segment(self.context, calls, may_capture)
            for calls, may_capture in zip(parts, (True, False, True), strict=True)
            if calls
        ]

    def _capture_for(self, slots: Slots) -> "_Capture | None":
        key = tuple([capture_key(slots[slot]) for slot in self.inputs])
        captures = self._per_thread.captures
        if known := captures.get(key):
            if moved := known.moved(slots):
                captures[key] = _Capture(self, slots, {*known.staged, *moved})
        elif len(captures) < MOST_GRAPHS:
            captures[key] = _Capture(self, slots, set())
        return captures.get(key)


class _Capture:
    """A graph that reads inputs at their captured addresses, and `staged` ones from copies."""

    def __init__(self, segment: _Segment, slots: Slots, staged: set[int]) -> None:
        (xp, _, run_count), own = segment.context, slots.copy()
        self._addresses = {
            slot: _address(slots[slot])
            for slot in segment.inputs
            if isinstance(slots[slot], xp.ndarray) and slot not in staged
        }
        for slot in segment.inputs:
            if isinstance(slots[slot], np.ndarray):
                own[slot] = slots[slot].copy()  # an output may be a view, and a feed may be reused
        self.staged = {
            slot: xp.empty(slots[slot].shape, slots[slot].dtype)
            for slot in (staged | {run_count} if segment.draws else staged)
        }
        for slot, copy in self.staged.items():
            own[slot] = RunCell(copy) if slot == run_count else copy

        def work() -> None:
            for position, steps in enumerate(segment.calls):
                try:
                    perform(steps, own)
                except Exception as error:
                    raise _NotCapturable(position) from error

        self._checks = xp.checks
        with self._checks.deferring() as self._flags:
            self._graph = Graph(xp, work)
        # As views, which are copied if they leave the run: the next launch overwrites them.
        self._outputs = {slot: own[slot].view() for slot in segment.outputs}

    def moved(self, slots: Slots) -> list[int]:
        return [slot for slot, where in self._addresses.items() if _address(slots[slot]) != where]

    def launch(self, slots: Slots) -> None:
        for slot, copy in self.staged.items():
            copy[...] = slots[slot]
        self._graph.launch()
        self._checks.add(self._flags)
        for slot, array in self._outputs.items():
            slots[slot] = array


def capture_key(value: Array) -> Hashable:
    is_on_host = isinstance(value, np.ndarray | np.generic)
    return value.shape, is_on_host and value.tobytes()


def _address(array: Array) -> Hashable:
    return array.data.ptr, array.strides

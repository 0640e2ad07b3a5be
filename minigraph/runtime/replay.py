"""A plan whose steps are captured as CUDA graphs, and then launched without Python.

It starts as one stretch of steps. A call that a graph cannot hold, such as a product or a loop,
fails under capture, and from then on runs by itself between two shorter stretches.
"""

import threading
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from minigraph.core.array_types import is_array
from minigraph.core.scoping import bound
from minigraph.kernels import doubts
from minigraph.kernels.capture import Graph
from minigraph.kernels.devices import Device, TunedDevice
from minigraph.kernels.engines import run_subgraph
from minigraph.kernels.philox import RUN_COUNT, RunCell
from minigraph.runtime.plan import Plan, Step, perform
from minigraph.runtime.trace import Trace
from minigraph.tracing import Array, Backend, Call, Passing, Symbol

MOST_GRAPHS = 8
"""Of one stretch in one thread, since each keeps its memory. Further shapes run step by step."""
_MOST_CALLS = 1000
"""In one stretch, since each split reads all of it."""

Calls = Sequence[list[Step]]
"""Steps by call. Those that make its arguments stay with it, so that no stream is ever stale."""


def plan_for(trace: Trace, fetches: Sequence[Symbol], device: Device) -> Plan:
    return (ReplayedPlan if isinstance(device, TunedDevice) else Plan)(trace, fetches, device)


class ReplayedPlan(Plan):
    def __init__(self, trace: Trace, fetches: Sequence[Symbol], device: Device) -> None:
        self._transfers: list[Step] = []
        super().__init__(trace, fetches, device)
        variables = {*self.inputs.values(), *(slot for step in self.steps for slot in step.targets)}
        setting = _Setting(device.xp, variables, self.inputs.get(RUN_COUNT, -1))
        rest = self.steps[len(self._transfers) :]
        self._stretches = []
        for is_worth_trying, steps in groupby(rest, lambda step: _fails_safely(step.call)):
            calls = [list(own) for _, own in groupby(steps, attrgetter("call"))]
            self._stretches += [
                _Stretch(setting, calls[start : start + _MOST_CALLS], is_worth_trying)
                for start in range(0, len(calls), _MOST_CALLS)
            ]

    def _schedule_all(self, trace: Trace, roots: list[Symbol]) -> list[int]:
        """Feeds move first, so that no transfer cuts a graph in two."""
        outputs = super()._schedule_all(trace, roots)
        fed = {self.inputs[tensor] for tensor in trace.feeds.values() if tensor in self.inputs}
        self._transfers = [step for step in self.steps if fed.intersection(step.sources)]
        self.steps = self._transfers + [step for step in self.steps if fed.isdisjoint(step.sources)]
        return outputs

    def _argument(self, arg: Any, passing: Passing, name: str, call: Call, device: Device) -> int:
        if passing is Passing.SHAPED and arg.call is None:
            return self._on(self._device, arg, call)  # on the host, its values would pick the graph
        return super()._argument(arg, passing, name, call, device)

    def _perform(self, slots: list[Any]) -> None:
        given = slots.copy()
        with suppress(doubts.DeferredCheckFailed), bound(doubts.pending, []):
            try:
                return self._replay(slots)
            finally:
                doubts.settle()
        slots[:] = given
        return perform(self.steps, slots)

    def _replay(self, slots: list[Any]) -> None:
        perform(self._transfers, slots)
        done, waiting = [], self._stretches[::-1]
        while waiting:
            stretch = waiting.pop()
            try:
                stretch.run(slots)
                done.append(stretch)
            except _Refused as refusal:
                waiting += reversed(stretch.split(refusal.position))
        self._stretches = done  # only now, since a call also fails under capture on bad input


def _fails_safely(call: Call) -> bool:
    """An engine would run unseen by the graph, and a tensor array would keep its memory."""
    tensors = [*call.results, *(tensor for tensor, _ in call.inputs)]
    return call.kernel is not run_subgraph and not any(is_array(t.dtype) for t in tensors)


class _Setting(NamedTuple):
    xp: Backend
    variables: set[int]
    """The slots that do not hold constants."""
    run_count: int


class _Refused(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


class _OfThisThread(threading.local):
    """Threads must not share a graph's memory."""

    def __init__(self) -> None:
        self.recordings: dict[Hashable, _Recording] = {}


class _Stretch:
    def __init__(self, setting: _Setting, calls: Calls, may_capture: bool) -> None:
        self.setting, self.calls, self._may_capture = setting, calls, may_capture
        self._steps = [step for call in calls for step in call]
        read = {slot for step in self._steps for slot in step.sources} & setting.variables
        made = {slot for step in self._steps for slot in step.targets}
        ended = {slot for step in self._steps for slot in step.last_uses}
        self.draws = setting.run_count in read
        self.inputs = sorted(read - made - {setting.run_count})
        self.outputs, self._ended = made - ended, ended - made
        self._own = _OfThisThread()

    def run(self, slots: list[Any]) -> None:
        if recording := self._may_capture and self._recording_for(slots):
            recording.launch(slots)
            for slot in self._ended:
                slots[slot] = None
        else:
            perform(self._steps, slots)

    def split(self, position: int) -> list["_Stretch"]:
        parts = self.calls[:position], [self.calls[position]], self.calls[position + 1 :]
        return [
            _Stretch(self.setting, calls, may_capture)
            for calls, may_capture in zip(parts, (True, False, True), strict=True)
            if calls
        ]

    def _recording_for(self, slots: list[Any]) -> "_Recording | None":
        key = tuple([capture_key(slots[slot]) for slot in self.inputs])
        recordings = self._own.recordings
        if known := recordings.get(key):
            if moved := known.moved(slots):
                recordings[key] = _Recording(self, slots, {*known.staged, *moved})
        elif len(recordings) < MOST_GRAPHS:
            recordings[key] = _Recording(self, slots, set())
        return recordings.get(key)


class _Recording:
    """Its graph reads each input where that lay at capture or, if it tends to move, from a copy."""

    def __init__(self, stretch: _Stretch, slots: list[Any], staged: set[int]) -> None:
        (xp, _, run_count), own = stretch.setting, slots.copy()
        self._addresses = {
            slot: _address(slots[slot])
            for slot in stretch.inputs
            if isinstance(slots[slot], xp.ndarray) and slot not in staged
        }
        for slot in stretch.inputs:
            if isinstance(slots[slot], np.ndarray):
                own[slot] = slots[slot].copy()  # an output may be a view, and a feed may be reused
        self.staged = {
            slot: xp.empty(slots[slot].shape, slots[slot].dtype)
            for slot in (staged | {run_count} if stretch.draws else staged)
        }
        for slot, copy in self.staged.items():
            own[slot] = RunCell(copy) if slot == run_count else copy

        def work() -> None:
            for position, steps in enumerate(stretch.calls):
                try:
                    perform(steps, own)
                except Exception as error:
                    raise _Refused(position) from error

        self._doubts: list[Array] = []
        with bound(doubts.pending, self._doubts):
            self._graph = Graph(xp, work)
        # As views, which are copied if they leave the run: the next launch overwrites them.
        self._outputs = {slot: own[slot].view() for slot in stretch.outputs}

    def moved(self, slots: list[Any]) -> list[int]:
        return [slot for slot, where in self._addresses.items() if _address(slots[slot]) != where]

    def launch(self, slots: list[Any]) -> None:
        for slot, copy in self.staged.items():
            copy[...] = slots[slot]
        self._graph.launch()
        doubts.put_off(self._doubts)
        for slot, array in self._outputs.items():
            slots[slot] = array


def capture_key(value: Array) -> Hashable:
    is_on_host = isinstance(value, np.ndarray | np.generic)
    return value.shape, is_on_host and value.tobytes()


def _address(array: Array) -> Hashable:
    return array.data.ptr, array.strides

"""A flat list of kernel calls over numbered slots, for one choice of fetches and device."""

import copy
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np

from minigraph.core.errors import blame
from minigraph.core.progress import counted
from minigraph.kernels import tuned
from minigraph.kernels.devices import HOST, Device, TunedDevice, to_host
from minigraph.kernels.philox import RUN_COUNT, SEED
from minigraph.runtime.placement import host_calls
from minigraph.runtime.trace import Trace, calls_behind
from minigraph.tracing import (
    Array,
    Call,
    Known,
    Passing,
    Results,
    Symbol,
    static_argument,
    tensors_in,
)

Slots = list[Any]
"""The values of one run: arrays, the numbers that kernels take by value, and None once freed."""
StandIn = Callable[[int], Array | None]
"""For a result's position, the array that later steps are to read in its place, if any."""


class Step(NamedTuple):
    function: Callable[..., Results]
    read: Callable[[Slots], Sequence[object]]
    target: int | slice
    """A slot or, for several results, a slice of them."""
    last_uses: list[int]
    sources: list[int]
    targets: list[int]
    call: Call

    @classmethod
    def of(
        cls, function: Callable[..., Results], sources: list[int], targets: list[int], call: Call
    ) -> "Step":
        first = sources[0] if sources else 0
        read = (
            itemgetter(*sources)
            if len(sources) > 1
            else itemgetter(slice(first, first + len(sources)))
        )
        target = targets[0] if len(targets) == 1 else slice(targets[0], targets[-1] + 1)
        return cls(function, read, target, [], sources, targets, call)


def perform(steps: Sequence[Step], slots: Slots) -> None:
    try:
        for function, read, target, last_uses, _, _, call in steps:  # noqa: B007
            slots[target] = function(*read(slots))
            for slot in last_uses:
                slots[slot] = None
    except Exception as error:
        assert call.origin is not None
        blame(error, *call.origin)
        raise


class Plan:
    """Computes only what the fetches and the updates need, and drops each array at its last use."""

    def __init__(
        self,
        trace: Trace,
        fetches: Sequence[Symbol],
        device: Device,
        precomputed: Container[Symbol] = (),
    ) -> None:
        """What is `precomputed` is an input, on the device, even if a call produces it."""
        self.steps: list[Step] = []
        self.inputs: dict[Symbol, int] = {}
        """The slot of each given tensor that is needed: feeds, state, the seed."""
        self._initial: Slots = []
        self._slots: dict[Symbol, dict[Device | None, int]] = {}
        """None stands for a feed's device, which only a run knows."""
        self._state, self._precomputed = set(trace.state.values()), precomputed
        self._device = device

        self._outputs = self._schedule_all(trace, [*fetches, *trace.updates.values()])
        self._mark_last_uses()

    @np.errstate(all="ignore")  # inf and nan are results here, not accidents
    def run(self, given: Mapping[Symbol, Array]) -> list[Array]:
        """The fetches and then the updates. Any of them may share memory with another array."""
        slots = self._initial.copy()
        for tensor, slot in self.inputs.items():
            slots[slot] = given[tensor]
        self._perform(slots)
        return [slots[slot] for slot in self._outputs]

    def stream(
        self, given: Mapping[Symbol, Array], stand_in: StandIn | None = None
    ) -> Iterator[tuple[int, Array]]:
        """Each result with its position, as soon as it is made. None is kept for being one."""
        slots, (positions, spent) = self._initial.copy(), self._results_by_slot
        for tensor, slot in self.inputs.items():
            slots[slot] = given[tensor]
            yield from ((position, slots[slot]) for position in positions.get(slot, ()))
        for number, step in enumerate(counted(self.steps, "step")):
            with np.errstate(all="ignore"), self._device.activate():
                perform((step,), slots)
            for slot in step.targets:
                for position in positions.get(slot, ()):
                    yield position, slots[slot]
                    if stand_in and (other := stand_in(position)) is not None:
                        slots[slot] = self._device.take(other)
            for slot in spent.get(number, ()):
                slots[slot] = None

    @cached_property
    def _results_by_slot(self) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
        """The positions of the results in each slot, and the slots that each step uses last."""
        positions, spent = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        last = {
            slot: n for n, step in enumerate(self.steps) for slot in step.targets + step.sources
        }
        for position, slot in enumerate(self._outputs):
            positions[slot].append(position)
        for slot in positions.keys() & last.keys():
            spent[last[slot]].append(slot)
        return positions, spent

    def timed(self, seconds: dict[str, float]) -> Self:
        """A copy that adds each step's time to its op's, and so waits for the device after each."""

        def with_timer(step: Step) -> Step:
            assert step.call.origin is not None
            op = step.call.origin[0]

            def function(*args: object) -> Results:
                start = time.perf_counter()
                result = step.function(*args)
                self._device.wait()
                seconds[op] = seconds.get(op, 0.0) + time.perf_counter() - start
                return result

            return step._replace(function=function)

        timed = copy.copy(self)
        timed.steps = list(map(with_timer, self.steps))
        return timed

    def _perform(self, slots: Slots) -> None:
        perform(self.steps, slots)

    def _schedule_all(self, trace: Trace, roots: list[Symbol]) -> list[int]:
        device, calls = self._device, calls_behind(roots, self._precomputed.__contains__)
        on_host = set() if device is HOST else host_calls(calls, set(trace.feeds.values()))
        for call in tuned.replaced(calls) if isinstance(device, TunedDevice) else calls:
            self._schedule(call, HOST if call in on_host else device)
        return [self._any_slot(root) for root in roots]

    def _schedule(self, call: Call, device: Device) -> None:
        kernel = call.kernel
        sources = [
            self._argument(arg, passing, name, call, device)
            for arg, passing, name in zip(call.args, kernel.passing, kernel.names, strict=True)
        ]
        targets = [self._new_slot() for _ in call.results]
        self.steps.append(Step.of(partial(kernel.compute, device.xp), sources, targets, call))
        for tensor, slot in zip(call.results, targets, strict=True):
            self._slots[tensor] = {device: slot}

    def _argument(self, arg: Any, passing: Passing, name: str, call: Call, device: Device) -> int:
        if passing.is_by_value:
            return self._by_value(arg, passing, name, call)
        if passing is Passing.ARRAY:
            return self._slot_on(device, arg, call)
        if passing is Passing.SHAPED:
            return self._any_slot(arg)
        return self._add_step(_as_tuple, [self._slot_on(device, item, call) for item in arg], call)

    def _by_value(self, arg: Any, passing: Passing, name: str, call: Call) -> int:
        unknown = [tensor for tensor in tensors_in(arg) if not tensor.is_constant]
        if not unknown:
            return self._new_slot(static_argument(arg, passing, name))
        if isinstance(arg, Symbol):
            read = _as_ints if passing is Passing.INTS else _as_number
            return self._add_step(read, [self._slot_on(HOST, arg, call)], call)
        gaps = [position for position, item in enumerate(arg) if item in unknown]
        fill = partial(_filled, static_argument(arg, Passing.INTS, name), gaps)
        return self._add_step(fill, [self._slot_on(HOST, tensor, call) for tensor in unknown], call)

    def _copies_of(self, tensor: Symbol) -> dict[Device | None, int]:
        if tensor not in self._slots:
            self.inputs[tensor] = self._new_slot()
            self._slots[tensor] = {self._device_of_input(tensor): self.inputs[tensor]}
        return self._slots[tensor]

    def _device_of_input(self, tensor: Symbol) -> Device | None:
        if self._device is HOST or tensor in self._state or tensor in self._precomputed:
            return self._device
        return HOST if tensor is SEED or tensor is RUN_COUNT else None

    def _any_slot(self, tensor: Symbol) -> int:
        return next(iter(self._copies_of(tensor).values()))

    def _slot_on(self, device: Device, tensor: Symbol, call: Call) -> int:
        """The slot that has `tensor` on `device`, after at most one transfer in the whole run."""
        copies = self._copies_of(tensor)
        if device not in copies:
            move = self._device.download if device is HOST else device.take
            copies[device] = self._add_step(move, [self._any_slot(tensor)], call)
        return copies[device]

    def _add_step(self, function: Callable[..., Results], sources: list[int], call: Call) -> int:
        target = self._new_slot()
        self.steps.append(Step.of(function, sources, [target], call))
        return target

    def _new_slot(self, initial: object = None) -> int:
        self._initial.append(initial)
        return len(self._initial) - 1

    def _mark_last_uses(self) -> None:
        seen, initial = set(self._outputs), self._initial
        for step in reversed(self.steps):
            for slot in step.targets + step.sources:
                if slot not in seen and initial[slot] is None:
                    seen.add(slot)
                    step.last_uses.append(slot)


def stream_inputs(seed: int, run_count: int) -> dict[Symbol, Array]:
    """The inputs from which random ops make their streams."""
    return {SEED: np.uint64(seed % 2**64), RUN_COUNT: np.uint64(run_count % 2**64)}


def _as_tuple(*items: object) -> tuple[object, ...]:
    return items


def _filled(known: Known, gaps: list[int], *arrays: Array) -> Known:
    numbers = list(known)
    for position, array in zip(gaps, arrays, strict=True):
        numbers[position] = _as_number(array)
    return tuple(numbers)


def _as_ints(array: Array) -> tuple[int, ...]:
    return tuple(to_host(array).reshape(-1).tolist())


def _as_number(array: Array) -> object:
    if array.size != 1:
        raise ValueError(f"expected a tensor of one element, but its shape is {list(array.shape)}")
    return array.item()

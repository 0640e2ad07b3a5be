"""Lowering a program while it runs, so that each op of each iteration has calls of its own."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from minigraph.core import dtypes
from minigraph.core.errors import InIteration, blame, user_location
from minigraph.core.types import TensorType
from minigraph.kernels.devices import Device, to_host
from minigraph.kernels.philox import in_iteration
from minigraph.runtime.execution import checked_feed
from minigraph.runtime.plan import Plan, stream_inputs
from minigraph.runtime.trace import Application, Trace, calls_behind
from minigraph.tracing import Array, Backend, Symbol, by_value, kernel

ITERATIONS = 1000
"""Of all loops in a run. What is left of a loop after these is one call."""


class Unroller(Trace):
    def __init__(
        self,
        device: Device,
        feed: Mapping[str, object],
        weights: Mapping[str, Array],
        seed: int,
        idle: Container[object],
    ) -> None:
        """The `idle` ops, which no output needs, are not unrolled, and so never run."""
        super().__init__()
        self.conditions: list[Symbol] = []
        self.loop_count = 0
        self._device, self._feed, self._weights, self._idle = device, feed, weights, idle
        self.iterations_left = ITERATIONS
        self.in_rolled_loops: list[Application] = []
        self._is_in_idle_op = self._is_rolled = False
        self._stream_inputs = stream_inputs(seed, 0)
        self._arrays: dict[Symbol, Array] = {}

    def apply(self, op: Any, args: dict[str, Any], **supplied: object) -> tuple[Any, ...]:
        if op.block.parent is None:
            self._is_in_idle_op = op in self._idle
        if op.definition.signature.can_unroll and not (self._is_in_idle_op or self._is_rolled):
            supplied["unroller"] = self
        try:
            return super().apply(op, args, **supplied)
        except ValueError as error:
            if "cause" not in vars(error):
                location = InIteration.of(op.origin.location, self.iterations)
                blame(error, op.definition.name, location)
            raise

    def is_true(self, condition: Symbol) -> bool:
        self.conditions.append(condition)
        return bool(self.value(condition))

    def value(self, tensor: Symbol) -> int:
        """Compute a condition or a counter now. Nothing is computed twice."""
        calls = calls_behind([tensor], self._arrays.__contains__)
        self.record("a condition", user_location(), [tensor])
        wanted = [*(result for call in calls for result in call.results), tensor]
        plan = Plan(Trace(), wanted, self._device, self._arrays)
        with self._device.activate():
            inputs = {source: self._array(source) for source in plan.inputs}
            self._arrays.update(zip(wanted, map(self._device.take, plan.run(inputs)), strict=True))
        return int(to_host(self._arrays[tensor]).item())

    def forget_arrays(self) -> None:
        self._arrays.clear()

    def _array(self, tensor: Symbol) -> Array:
        if tensor in self._arrays or tensor in self._stream_inputs:
            return self._arrays.get(tensor, self._stream_inputs.get(tensor))
        name = next(n for n, t in (self.feeds | self.state).items() if t is tensor)
        given = self._feed if name in self.feeds else self._weights
        if name not in given:
            raise ValueError(f"there is no value for {name!r}")
        return checked_feed(name, tensor.type, given[name])

    @contextmanager
    def iteration(self, number: int) -> Iterator[None]:
        outer = self.run_count, self.iterations
        self.run_count = _run_count(by_value(self.run_count), number)
        self.iterations += (number,)
        self.iterations_left -= 1
        try:
            yield
        finally:
            self.run_count, self.iterations = outer

    @contextmanager
    def rolled(self) -> Iterator[None]:
        """For a body that is lowered on symbols, which does not show that its ops have run."""
        applied, self._is_rolled = len(self.applications), True
        try:
            yield
        finally:
            self._is_rolled = False
            self.in_rolled_loops += self.applications[applied:]
            del self.applications[applied:]


@kernel(lambda *_: TensorType(dtypes.int64, ()), on_host=True)
def _run_count(xp: Backend, outer: int, number: int) -> Array:
    return xp.asarray(in_iteration(outer, number), dtype="uint64").view("int64")

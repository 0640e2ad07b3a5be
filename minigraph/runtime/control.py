"""Branches and loops, as kernels that run plans of their own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.array_types import all_joined, is_array
from minigraph.core.types import OPEN, TensorType
from minigraph.kernels.control import tensor_arrays
from minigraph.kernels.creation import filling
from minigraph.kernels.devices import Device, device_of, download
from minigraph.kernels.philox import RUN_COUNT, SEED, in_iteration
from minigraph.runtime.plan import Plan, stream_inputs
from minigraph.runtime.trace import Trace, calls_behind
from minigraph.runtime.unrolling import Unroller
from minigraph.tracing import (
    Array,
    Arrays,
    Backend,
    Call,
    Ints,
    Results,
    Symbol,
    by_value,
    kernel,
    tensors_in,
)

iteration_limit: ContextVar[int | None] = ContextVar("iteration_limit", default=None)


class EndlessLoop(ValueError):
    pass


class Body(NamedTuple):
    """A region as a function.

    A lowering calls it on symbols. A translation or gradient rule passes a builder first, and the
    region emits its ops there.
    """

    run: Callable[..., Sequence[Any]]
    carried: int = 0
    """How many of a legacy block's first inputs are also its first outputs."""
    types: Sequence[TensorType] = ()
    """Of a legacy block's outputs, or of a PIR block's arguments."""


class Routine:
    """A region's calls. What they read of earlier tensors is `captured`."""

    def __init__(self, body: Callable[..., Sequence[Symbol]], types: Sequence[TensorType]) -> None:
        self.parameters, start = list(map(Symbol, types)), Call.next_order()
        self.results = list(body(*self.parameters))

        def is_outside(tensor: Symbol) -> bool:
            return tensor.call is None or tensor.call.order < start

        calls = calls_behind(self.results, is_outside)
        read = dict.fromkeys([*(t for call in calls for t in call.needs()), *self.results])
        self.draws = RUN_COUNT in read
        given = {*self.parameters, SEED, RUN_COUNT}
        self.captured = [tensor for tensor in read if is_outside(tensor) and tensor not in given]
        self.has_run = False
        self._plans: dict[Backend, tuple[Plan, Device]] = {}

    @property
    def types(self) -> list[TensorType]:
        return [result.type for result in self.results]

    def run(self, xp: Backend, arrays: Sequence[Array], stream: Ints) -> list[Array]:
        inputs, self.has_run = [*self.parameters, *self.captured], True
        if xp not in self._plans:
            device = device_of(xp)
            self._plans[xp] = Plan(Trace(), self.results, device, set(inputs)), device
        plan, device = self._plans[xp]
        given = dict(zip(inputs, arrays, strict=True)) | (stream_inputs(*stream) if stream else {})
        return list(map(device.take, plan.run(given)))


def branch(
    condition: Symbol,
    then: Callable[[], Sequence[Symbol]],
    otherwise: Callable[[], Sequence[Symbol]],
    unroller: Unroller | None,
) -> list[Symbol]:
    """With an `unroller`, the condition is computed now and only the taken branch is lowered."""
    require_condition(condition)
    if unroller:
        return list(then() if unroller.is_true(condition) else otherwise())
    yes, no = Routine(then, ()), Routine(otherwise, ())
    return list(_branch(by_value(condition), yes.captured, no.captured, _stream(yes, no), yes, no))


def loop(
    condition: Symbol,
    initial: Sequence[Symbol],
    body: Body,
    rewinds: bool,
    unroller: Unroller | None,
) -> list[Symbol]:
    """`body` gives the next condition, and then the next values.

    A loop that `rewinds` is the backward pass of another: its first value counts down, and each
    iteration draws the random numbers of the matching forward one.
    """
    require_condition(condition)
    if not unroller:
        return _rolled(condition, initial, body, rewinds, 0)
    unroller.loop_count += 1
    for number in _iterations(0):
        if not unroller.is_true(condition):
            return list(initial)
        if not unroller.iterations_left:
            break
        with unroller.iteration(unroller.value(initial[0]) - 1 if rewinds else number):
            condition, *initial = body.run(*initial)
    with unroller.rolled():
        return _rolled(condition, initial, body, rewinds, number)


def _rolled(
    condition: Symbol, initial: Sequence[Symbol], body: Body, rewinds: bool, first: int
) -> list[Symbol]:
    types = [x.type for x in initial]
    types = all_joined(types, list(body.types or types), is_loop=True)
    while True:  # widen the carried types until the body keeps them
        routine = Routine(body.run, types)
        if not routine.results:
            raise ValueError("the body must give the next condition")
        require_condition(routine.results[0])
        widened = all_joined(types, routine.types[1:], is_loop=True)
        if widened == types:
            break
        types = widened
    given = by_value(condition), initial, routine.captured, _stream(routine)
    return list(_loop(*given, first, routine, rewinds))


def choose(index: Symbol, options: Sequence[Symbol], unroller: Unroller | None) -> Symbol:
    """The second of two `options` if `index` is 1, and the first if it is 0."""
    if len(options) != 2:
        raise NotImplementedError(f"it must choose between two inputs, not {len(options)}")
    dtypes.require(index.dtype, dtypes.INDICES, "the mask")
    [chosen] = branch(is_one(by_value(index)), lambda: options[1:], lambda: options[:1], unroller)
    return chosen


def is_control(call: Call) -> bool:
    return call.kernel in (_branch, _loop)


def sources_in_runs(call: Call) -> list[Symbol]:
    """What its results have come from. Of a branch or a loop, only the regions that have run."""
    if not is_control(call):
        return [tensor for tensor, _ in call.inputs]
    given = call.args[: 2 if call.kernel is _loop else 1]
    regions = (arg for arg in call.args if isinstance(arg, Routine) and arg.has_run)
    return [t for each in (*given, *(r.results for r in regions)) for t in tensors_in(each)]


def placeholder(type: TensorType) -> Symbol:
    """What a variable holds if the block that would write it has not run."""
    if is_array(type.dtype):
        return tensor_arrays.create(type.dtype)
    return filling.full(tuple(max(dim, 0) for dim in type.shape), 0, type.dtype)


def require_condition(condition: Any) -> None:
    if condition.dtype is not dtypes.bool_ or not set(condition.shape) <= {1, OPEN}:
        raise TypeError(f"a condition must be one bool, but is {condition.type}")


def _stream(*routines: Routine) -> Ints:
    return by_value((SEED, RUN_COUNT)) if any(routine.draws for routine in routines) else ()


def _iterations(first: int) -> Iterator[int]:
    limit, number = iteration_limit.get(), first
    while limit is None or number <= limit:
        yield number
        number += 1
    raise EndlessLoop(
        f"the loop has not ended after {limit:,} iterations; if it will, raise --max-iterations"
    )


@contextmanager
def _reporting(where: Callable[[], str]) -> Iterator[None]:
    """Keeps the inner op's name in an error that the outer one is about to claim."""
    try:
        yield
    except (TypeError, ValueError, NotImplementedError) as error:
        if not isinstance(error, EndlessLoop):
            vars(error)["cause"] = f"{where()}: {error}"
        raise


@kernel(lambda index: TensorType(dtypes.bool_, ()), on_host=True)
def is_one(xp: Backend, index: int) -> Array:
    if index not in (0, 1):
        raise ValueError(f"the mask must be 0 or 1, but is {index}")
    return np.asarray(index == 1)


@kernel(lambda *args: all_joined(args[-2].types, args[-1].types, is_loop=False))
def _branch(
    xp: Backend,
    condition: bool,
    for_then: Arrays,
    for_otherwise: Arrays,
    stream: Ints,
    then: Routine,
    otherwise: Routine,
) -> Results:
    routine, arrays = (then, for_then) if condition else (otherwise, for_otherwise)
    with _reporting(lambda: f"in its {str(condition).lower()} branch"):
        results = routine.run(xp, arrays, stream)
    return results if len(results) > 1 else results[0]


@kernel(lambda *args: [parameter.type for parameter in args[-2].parameters])
def _loop(
    xp: Backend,
    condition: bool,
    carried: Arrays,
    captured: Arrays,
    stream: Ints,
    first: int,
    body: Routine,
    rewinds: bool,
) -> Results:
    number = first
    with _reporting(lambda: f"in iteration {number}"):
        for number in _iterations(first):
            if not condition:
                break
            inner_stream: Ints = ()
            if stream:
                turn = download(xp, carried[0]).item() - 1 if rewinds else number
                inner_stream = stream[0], in_iteration(stream[1], turn)
            flag, *carried = body.run(xp, [*carried, *captured], inner_stream)
            condition = download(xp, flag).item()
    return carried if len(carried) > 1 else carried[0]

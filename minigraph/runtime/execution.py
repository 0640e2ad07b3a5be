"""One run of a plan: checking its feeds, and copying results that alias other arrays."""

from collections.abc import Iterator, Mapping

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.types import HostArray, TensorType
from minigraph.kernels.control.tensor_arrays import TensorArray
from minigraph.kernels.devices import HOST, Device, as_host_array, is_on_a_gpu, to_host
from minigraph.runtime.ownership import BUILT, Owner
from minigraph.runtime.plan import Plan, StandIn, stream_inputs
from minigraph.runtime.scope import Scope
from minigraph.runtime.trace import Trace
from minigraph.tracing import Array, Symbol


def execute(
    trace: Trace,
    plan: Plan,
    device: Device,
    feed: Mapping[str, object],
    scope: Scope,
    seed: int,
    return_numpy: bool,
    owner: Owner = BUILT,
) -> list[Array]:
    """Run `plan` and return its fetches. The scope changes only if the whole run succeeds."""
    number = scope.take_run() if trace.draws else 0
    given, updates = stream_inputs(seed, number), {}
    try:
        with device.activate():
            moved = _gather(given, trace, plan, device, feed, scope, owner)
            outputs = plan.run(given)

            taken, fetch_count = set(map(id, given.values())), len(outputs) - len(trace.updates)
            for position, (name, tensor) in enumerate(trace.updates.items(), fetch_count):
                if tensor is not trace.state.get(name):  # a batch norm may store what it has read
                    updates[name] = _unaliased(device.take(outputs[position]), taken)
            deliver = to_host if return_numpy else device.take
            fetched = [_unaliased(deliver(array), taken) for array in outputs[:fetch_count]]
    except BaseException:
        if trace.draws:
            scope.give_back_run(number)
        raise

    if updates or moved:
        scope.keep(owner, updates, moved)
    return fetched


def stream(
    trace: Trace,
    plan: Plan,
    device: Device,
    feed: Mapping[str, object],
    scope: Scope,
    seed: int,
    stand_in: StandIn | None = None,
) -> Iterator[tuple[int, HostArray]]:
    """A scope's first run, as `Plan.stream` gives it. It changes nothing, and copies nothing."""
    given = stream_inputs(seed, 0)
    with device.activate():
        _gather(given, trace, plan, device, feed, scope, BUILT)
    return ((position, to_host(array)) for position, array in plan.stream(given, stand_in))


def _gather(
    given: dict[Symbol, Array],
    trace: Trace,
    plan: Plan,
    device: Device,
    feed: Mapping[str, object],
    scope: Scope,
    owner: Owner,
) -> dict[str, tuple[Array, Array]]:
    """Adds the feeds and the state. Returns the state that has moved, as it was and as it is."""
    moved = {}
    for name, tensor in trace.feeds.items():
        if name in feed:
            given[tensor] = checked_feed(name, tensor.type, feed[name], device)
        elif tensor in plan.inputs:
            raise _missing_feeds(trace, plan, feed)
    for name, stored in _state(trace, plan, scope, owner).items():
        tensor = trace.state[name]
        given[tensor] = device.take(_checked(f"the scope's {name!r}", tensor.type, stored))
        if given[tensor] is not stored:
            moved[name] = stored, given[tensor]
    return moved


def _missing_feeds(trace: Trace, plan: Plan, feed: Mapping[str, object]) -> ValueError:
    missing = [name for name, t in trace.feeds.items() if t in plan.inputs and name not in feed]
    wanted = ", ".join(f"{name!r} ({trace.feeds[name].type})" for name in missing)
    return ValueError(f"the feed lacks {wanted}; it has {sorted(feed) or 'nothing'}")


def _unaliased(array: Array, taken: set[int]) -> Array:
    """`array`, copied if anyone else could reach its memory."""
    if isinstance(array, TensorArray):  # immutable
        return array
    if array.base is not None or id(array) in taken:
        array = array.copy()
    taken.add(id(array))
    return array


def _state(trace: Trace, plan: Plan, scope: Scope, owner: Owner) -> dict[str, Array]:
    needed = [name for name, tensor in trace.state.items() if tensor in plan.inputs]
    found = scope.read(owner, needed) if needed else {}
    if len(found) < len(needed):
        name = next(name for name in needed if name not in found)
        raise ValueError(
            f"{name!r} has no value in this scope: run the startup program first, "
            "with exe.run(startup_program), in the same scope"
        )
    return found


def checked_feed(name: str, declared: TensorType, value: Array, device: Device = HOST) -> Array:
    """On the host, unless it is on a GPU already and wanted on one."""
    is_ready = type(value) is np.ndarray and value.dtype is declared.dtype.numpy
    if is_ready and value.flags.c_contiguous and shapes.compatible(declared.shape, value.shape):
        return value
    what = f"the feed {name!r}"
    if is_on_a_gpu(value):
        return _checked(what, declared, device.adopt(value))
    value = as_host_array(value)
    try:
        array = np.asarray(value, order="C")
    except ValueError as error:
        raise ValueError(f"{what} is not an array: {error}") from None
    # Python's numbers have no width of their own, so they take the declared one.
    is_python = not hasattr(value, "dtype") and array.dtype.kind in "bifc"
    if is_python and _fits(array, declared.dtype):
        try:
            array = np.array(value, dtype=declared.dtype.numpy)
        except OverflowError as error:
            raise ValueError(f"{what} must be {declared.dtype}: {error}") from None
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    return _checked(what, declared, array)


def _fits(numbers: Array, dtype: dtypes.DType) -> bool:
    if numbers.dtype.kind == "f" and dtype in dtypes.INTEGERS:
        return all(map(float.is_integer, numbers.reshape(-1).tolist()))
    return not numbers.size or dtypes.as_dtype(numbers.dtype).category <= dtype.category


def _checked(what: str, declared: TensorType, array: Array) -> Array:
    if declared.dtype is dtypes.bfloat16 and array.dtype == np.uint16:
        array = array.view(declared.dtype.numpy)
    if array.dtype != declared.dtype.numpy:
        raise ValueError(
            f"{what} must have dtype {declared.dtype}, but has {array.dtype}; "
            "convert it with astype()"
        )
    if not shapes.compatible(declared.shape, array.shape):
        differs = "size" if array.ndim == len(declared.shape) else "rank"
        raise ValueError(
            f"{what} has the wrong {differs}: its shape must be {list(declared.shape)}, "
            f"but is {list(array.shape)}"
        )
    return array

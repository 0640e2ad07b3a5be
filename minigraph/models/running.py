"""Running a model, on input from a file or on generated input."""

from collections.abc import Collection, Mapping
from pathlib import Path

from minigraph.core.errors import suggestion
from minigraph.core.files import BadFile
from minigraph.core.types import HostArray, TensorType
from minigraph.formats.model import Model
from minigraph.kernels.devices import Device
from minigraph.models.arrays import read_inputs
from minigraph.runtime.execution import checked_feed
from minigraph.verify.recording import Side

Feed = dict[str, HostArray]


def as_side(model: Model) -> Side:
    return Side(model.program, {name: operand for name, operand, _ in model.outputs}, model.weights)


def run(model: Model, feed: Feed, device: Device) -> Feed:
    runnable = as_side(model)
    _, plan = model.program.plan(list(runnable.outputs.values()), device)
    return dict(zip(runnable.outputs, runnable.run(plan, feed, device), strict=True))


def seconds_by_op(model: Model, feed: Feed, device: Device) -> dict[str, float]:
    """For one more run, slowest first. A loop or a branch counts as one op."""
    runnable, seconds = as_side(model), dict[str, float]()
    _, plan = model.program.plan(list(runnable.outputs.values()), device)
    runnable.run(plan.timed(seconds), feed, device)
    return dict(sorted(seconds.items(), key=lambda entry: -entry[1]))


def read_feed(path: Path, types: Mapping[str, TensorType], ignored: Collection[str] = ()) -> Feed:
    feed = read_inputs(path, types)
    for name in (name for name in feed if name not in types and name not in ignored):
        raise BadFile(path, f"it has {name!r}, which is not an input; {suggestion(name, types)}")
    for name in (name for name in types if name not in feed):
        raise BadFile(path, f"it lacks the input {name!r} ({types[name]})")
    try:
        return {name: checked_feed(name, type, feed[name]) for name, type in types.items()}
    except ValueError as error:
        raise BadFile(path, str(error)) from None


def describe(arrays: Feed) -> str:
    return ", ".join(f"{n} {a.dtype}{list(a.shape)}" for n, a in arrays.items()) or "no input"


def input_types(model: Model) -> dict[str, TensorType]:
    return {operand.name: operand.type for operand in model.inputs}

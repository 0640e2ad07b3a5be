"""Running a model, on input from a file or on input that is made up."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from minigraph.core import shapes
from minigraph.core.dtypes import Category
from minigraph.core.errors import suggestion
from minigraph.core.files import BadFile
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.formats import limits
from minigraph.formats.model import Model
from minigraph.kernels.devices import Device
from minigraph.models.arrays import read_npz
from minigraph.runtime.control import EndlessLoop
from minigraph.runtime.execution import checked_feed
from minigraph.verify.compare import HostArray
from minigraph.verify.recording import Subject

Feed = dict[str, HostArray]

# Convolutional models mostly want a multiple of 32, and some one size only.
_SIZES = (64, 48, 32, 96, 128, 224, 3, 1)
_FEW = 16


def subject(model: Model) -> Subject:
    return Subject(
        model.program, {name: operand for name, operand, _ in model.outputs}, model.weights
    )


def run(model: Model, feed: Feed, device: Device) -> Feed:
    runnable = subject(model)
    _, plan = model.program.plan(list(runnable.outputs.values()), device)
    return dict(zip(runnable.outputs, runnable.run(plan, feed, device), strict=True))


def seconds_by_op(model: Model, feed: Feed, device: Device) -> dict[str, float]:
    """For one more run, slowest first. A loop or a branch counts as one op."""
    runnable, seconds = subject(model), dict[str, float]()
    _, plan = model.program.plan(list(runnable.outputs.values()), device)
    runnable.run(plan.timed(seconds), feed, device)
    return dict(sorted(seconds.items(), key=lambda entry: -entry[1]))


def read_feed(path: Path, types: Mapping[str, TensorType]) -> Feed:
    feed = read_npz(path)
    for name in (name for name in feed if name not in types):
        raise BadFile(path, f"it has {name!r}, which is not an input; {suggestion(name, types)}")
    for name in (name for name in types if name not in feed):
        raise BadFile(path, f"it lacks the input {name!r} ({types[name]})")
    try:
        return {name: checked_feed(name, type, feed[name]) for name, type in types.items()}
    except ValueError as error:
        raise BadFile(path, str(error)) from None


def generated_feed(
    model: Model,
    declared: Mapping[str, TensorType],
    chosen: Mapping[str, Shape],
    seed: int,
    device: Device,
) -> Feed:
    """Dimensions that `chosen` leaves open get the first usual size that the model takes."""
    types = dict(declared)
    for name, shape in chosen.items():
        if name not in types:
            raise ValueError(f"--shape: {name!r} is not an input; {suggestion(name, types)}")
        if not shapes.compatible(shape, types[name].shape):
            raise ValueError(f"--shape: {name!r} is {types[name]}, so it cannot be {list(shape)}")
        types[name] = types[name]._replace(shape=shape)
    guesses = dict.fromkeys(
        tuple(_closed(type, size) for type in types.values()) for size in _SIZES
    )
    has_images, failures = any(len(type.shape) >= 4 for type in types.values()), []
    for guess in guesses:
        rng = np.random.default_rng(seed)
        feed = {
            name: _sample(type, rng, has_images) for name, type in zip(types, guess, strict=True)
        }
        try:
            if len(guesses) > 1:
                run(model, feed, device)
            return feed
        except EndlessLoop:
            raise
        except ValueError as error:
            failures.append(f"with {describe(feed)}: {error}")
    raise ValueError(
        f"the model runs on no input tried; give --shape or --feed. It fails {failures[0]}"
    )


def describe(arrays: Feed) -> str:
    return ", ".join(f"{n} {a.dtype}{list(a.shape)}" for n, a in arrays.items()) or "no input"


def input_types(model: Model) -> dict[str, TensorType]:
    return {operand.name: operand.type for operand in model.inputs}


def _closed(type: TensorType, size: int) -> TensorType:
    batch = 1 if len(type.shape) >= 4 or size == 1 else 2
    dims = (dim if dim != OPEN else size if axis else batch for axis, dim in enumerate(type.shape))
    return type._replace(shape=tuple(dims))


def _sample(type: TensorType, rng: np.random.Generator, has_images: bool) -> HostArray:
    """0 and 1 are valid as any index. A few floats beside an image are its sizes or scales."""
    count = shapes.size(type.shape)
    if count > limits.ELEMENTS:
        raise ValueError(f"an input of {type} would have more than {limits.ELEMENTS:,} elements")
    values: HostArray
    if type.dtype.category < Category.FLOAT:
        values = rng.integers(0, 2, type.shape)
    elif has_images and count <= _FEW and len(type.shape) <= 2:
        values = rng.uniform(0.5, 1.5, type.shape)
    else:
        values = rng.normal(size=type.shape)
    return np.asarray(values).astype(type.dtype.numpy)

"""A model after passes, and how far they have moved its values."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from minigraph.core import dtypes
from minigraph.formats.model import Model
from minigraph.kernels.devices import Device
from minigraph.models.running import Feed, run, subject
from minigraph.passes.manager import run_passes
from minigraph.passes.registry import Pass
from minigraph.runtime.trace import calls_behind
from minigraph.verify.compare import relative_error
from minigraph.verify.tolerances import rewrite_limit

_TIMED_RUNS = 5


class Drift(NamedTuple):
    op: str
    location: str
    error: float
    """As a share of the value's largest element."""
    limit: float

    def __str__(self) -> str:
        return f"{self.op} ({self.location}) moves by {self.error:.2g}; the limit is {self.limit:g}"


class Optimization:
    def __init__(self, source: Model, passes: Sequence[Pass]) -> None:
        self.source, weights = source, dict(source.weights)
        ends = [output.operand for output in source.outputs]
        program, fetches, self._values, self.reports = run_passes(
            source.program, ends, passes, weights
        )
        self.model = replace(
            source,
            program=program,
            inputs=[self._values[operand] for operand in source.inputs],
            outputs=[o._replace(operand=f) for o, f in zip(source.outputs, fetches, strict=True)],
            weights={name: array for name, array in weights.items() if name in program.named},
        )

    def drifts(self, feed: Feed, device: Device) -> list[Drift]:
        """Of each value that the outputs need and that both models compute, in program order."""
        tensors = self.source.program.trace().values
        needed = set(calls_behind(tensors[output.operand] for output in self.source.outputs))
        ours = [value for value in self._values if tensors[value].call in needed]
        ours.sort(key=lambda value: tensors[value].call.order)
        before = _fetch(self.source, ours, feed, device)
        after = _fetch(self.model, [self._values[value] for value in ours], feed, device)
        return [
            Drift(op, str(location), relative_error(y, x), rewrite_limit(dtypes.as_dtype(x.dtype)))
            for value, x, y in zip(ours, before, after, strict=True)
            for op, location in [tensors[value].call.origin]
        ]


def _fetch(model: Model, values: list[Any], feed: Feed, device: Device) -> list[Any]:
    return subject(model).run(model.program.plan(values, device)[1], feed, device)


def seconds_to_run(models: Sequence[Model], feed: Feed, device: Device) -> list[float]:
    """The median for each, after a first run. They take turns, so that noise meets them alike."""

    def once(model: Model) -> float:
        start = time.perf_counter()
        run(model, feed, device)
        return time.perf_counter() - start

    rounds = [list(map(once, models)) for _ in range(1 + _TIMED_RUNS)]
    return [statistics.median(times[1:]) for times in zip(*rounds, strict=True)]

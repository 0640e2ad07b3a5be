"""A model after passes, and its speed."""

import statistics
import time
from collections.abc import Sequence

from minigraph.formats.model import Model
from minigraph.kernels.devices import Device
from minigraph.models.rewriting import Rewriting
from minigraph.models.running import Feed, run
from minigraph.passes.manager import run_passes
from minigraph.passes.registry import Pass

_TIMED_RUNS = 5


class Optimization(Rewriting):
    def __init__(self, source: Model, passes: Sequence[Pass]) -> None:
        weights, ends = dict(source.weights), [output.operand for output in source.outputs]
        program, _, values, self.reports = run_passes(source.program, ends, passes, weights)
        super().__init__(source, program, values, weights)


def seconds_to_run(models: Sequence[Model], feed: Feed, device: Device) -> list[float]:
    """The median for each, after a first run. They take turns, so that noise meets them alike."""

    def once(model: Model) -> float:
        start = time.perf_counter()
        run(model, feed, device)
        return time.perf_counter() - start

    rounds = [list(map(once, models)) for _ in range(1 + _TIMED_RUNS)]
    return [statistics.median(times[1:]) for times in zip(*rounds, strict=True)]

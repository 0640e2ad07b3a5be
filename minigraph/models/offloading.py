"""A model on an engine, and the first op at which it differs from our kernels."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from minigraph import offload
from minigraph.core import dtypes
from minigraph.core.types import HostArray, Shape
from minigraph.formats.model import Model
from minigraph.ir.common.operand import Operand
from minigraph.kernels.devices import Device
from minigraph.kernels.engines import Engine
from minigraph.models.rewriting import Drift, Reference, Rewriting, streaming
from minigraph.models.running import Feed
from minigraph.runtime.scope import Scope
from minigraph.verify import window
from minigraph.verify.tolerances import Tolerance
from minigraph.verify.window import Window

# ONNX Runtime's sigmoid is off by up to 1e-7, however small its result.
_LEAST_SIZE = 0.01
_MOST_SIZES = 16
"""A float tensor this small may hold sizes, which must stay whole."""
_NUDGE = 5e-7
"""About as much as two correct kernels differ by in float32."""


class Settings(NamedTuple):
    engine: Engine
    deny: Collection[str] = ()
    min_subgraph_size: int = 1
    shapes: Mapping[str, Sequence[Shape]] = {}


def reference_for(
    engine: Engine, model: Model, feed: Feed, device: Device, tolerance: Tolerance | None = None
) -> Reference:
    is_half = getattr(engine, "precision", None) == "float16"
    precision = dtypes.float16 if is_half else dtypes.float64
    return Reference(model, feed, device, tolerance, precision, _LEAST_SIZE)


class Offloading(Rewriting):
    def __init__(
        self,
        source: Model,
        settings: Settings,
        also: Sequence[Operand] = (),
        cuts: Sequence[Operand] = (),
    ) -> None:
        """The values in `also` can be fetched, like the outputs."""
        self.settings, scope = settings, Scope()
        scope.arrays.update(source.weights)
        fetches = [*(output.operand for output in source.outputs), *also]
        options = settings._asdict()
        self.result = offload.apply(source.program, fetches, **options, scope=scope, cuts=cuts)
        super().__init__(source, self.result.program, self.result.values, source.weights)


class EngineDiff:
    """An engine fuses ops unless their results are fetched, so this runs it both ways."""

    def __init__(self, whole: Offloading, reference: Reference, feed: Feed, device: Device) -> None:
        self._whole, self._reference, self._feed, self._device = whole, reference, feed, device
        ends = [output.operand for output in whole.source.outputs]
        self.outputs = self._drifts(whole, ends)
        values, cuts = reference.values, list(_cuts(reference))
        self._unfused = Offloading(whole.source, whole.settings, values, cuts)
        self.inner = self._drifts(self._unfused, values)
        self.first = next((drift for drift in self.inner if drift.is_too_far), None)
        wrong = [end for end, drift in zip(ends, self.outputs, strict=True) if drift.is_too_far]
        self.is_from_fusion = bool(wrong) and self.first is None
        if self.is_from_fusion:
            self.first = self._bisect(wrong[0], next(d for d in self.outputs if d.is_too_far))

    def on_like_operands(self) -> list[Drift]:
        """Of each op, where our kernel reads the engine's operands. That is its own error alone."""
        done, run = self._unfused, (self._feed, self._device)
        wanted = {value: done.values[value] for value in self._reference.values}
        theirs = Window(streaming(done.model, wanted, *run), (), lambda array: None)
        ours = Reference(done.source, *run, least_size=_LEAST_SIZE, stand_ins=theirs)
        return [ours.drift(value, theirs[value]) for value in wanted]

    def from_rounding(self) -> float:
        """How far some value moves on our own kernels, if each op rounds a little otherwise."""
        rng, nudged, errors = np.random.default_rng(0), dict[Operand, HostArray](), [0.0]
        values = {value: value for value in self._reference.values}
        made = streaming(self._whole.source, values, self._feed, self._device, nudged)
        with suppress(ValueError):  # as when an index has moved out of range
            for value, array in made():
                errors.append(self._reference.drift(value, array).error)
                nudged.clear()
                if array.dtype.kind == "f" and array.size > _MOST_SIZES:
                    factors = rng.uniform(1 - _NUDGE, 1 + _NUDGE, array.shape)
                    nudged[value] = (array * factors).astype(array.dtype)
        return min(max(errors), 1.0)

    def _drifts(self, done: Offloading, values: list[Operand]) -> list[Drift]:
        return done.drifts_of(values, self._reference, self._feed, self._device)

    def _drift_alone(self, value: Operand) -> Drift:
        offloading = Offloading(self._whole.source, self._whole.settings, [value])
        return self._drifts(offloading, [value])[0]

    def _bisect(self, value: Operand, drift: Drift) -> Drift:
        """A value that differs though its operands do not, by bisection of what it is made from."""
        while True:
            sources = self._reference.sources(value)
            low, high = -1, len(sources)
            while high - low > 1:
                middle = (low + high) // 2
                if (found := self._drift_alone(sources[middle])).is_too_far:
                    high, value, drift = middle, sources[middle], found
                else:
                    low = middle
            operands = ((v, self._drift_alone(v)) for v in self._reference.operands(value))
            earlier = next((pair for pair in operands if pair[1].is_too_far), None)
            if earlier is None:
                return drift
            value, drift = earlier


def _cuts(reference: Reference) -> Iterator[Operand]:
    """An engine gives all of a subgraph's values at once, so each must fit in a window."""
    held = 0
    for value in reference.values:
        held += math.prod(reference.arrays.shapes[value]) * value.dtype.bits // 8
        if held > window.BYTES:
            held = 0
            yield value

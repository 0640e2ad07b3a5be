"""A model after a rewrite that changes its rounding, and how far that has moved its values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.core.dtypes import DType
from minigraph.core.types import HostArray
from minigraph.formats.model import Model, Weights
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram
from minigraph.kernels.devices import Device
from minigraph.models.running import Feed, as_side
from minigraph.runtime.trace import calls_behind
from minigraph.verify.compare import largest_error, largest_size, tolerance_difference
from minigraph.verify.tolerances import EXACT, Tolerance, rewrite_limit
from minigraph.verify.window import Window


class Drift(NamedTuple):
    op: str
    location: str
    error: float
    """As a share of the largest element."""
    difference: str | None
    """None if it is within the limit."""

    @property
    def is_too_far(self) -> bool:
        return self.difference is not None

    def __str__(self) -> str:
        return f"{self.op} ({self.location}): {self.difference}"


class Reference:
    """Each value that a model's outputs need, on one input, in program order.

    Without a `tolerance`, a value may move by a share of its largest element, or of `least_size`.
    Its dtype, or a lower `precision`, decides the share.
    """

    def __init__(
        self,
        model: Model,
        feed: Feed,
        device: Device,
        tolerance: Tolerance | None = None,
        precision: DType = dtypes.float64,
        least_size: float = 0.0,
        stand_ins: Mapping[Operand, HostArray] = {},
    ) -> None:
        """With `stand_ins`, each op reads its operands there, so that no error builds up."""
        self._tolerance, self._precision, self._least_size = tolerance, precision, least_size
        self._tensors = tensors = model.program.trace().values
        self._outputs = {output.operand for output in model.outputs}
        ends = [tensors[output] for output in self._outputs]
        needed = {t for call in calls_behind(ends) for t, _ in call.inputs if t.call}
        values = [v for v, t in tensors.items() if not isinstance(t, list) and t in needed]
        values = [value for value in values if not is_array(value.dtype)]
        values = list(dict.fromkeys([*values, *(output.operand for output in model.outputs)]))
        values.sort(key=lambda value: tensors[value].call.order if tensors[value].call else -1)
        self.values = values
        run = streaming(model, {value: value for value in values}, feed, device, stand_ins)
        self.arrays = Window(run, self._outputs, largest_size)
        self._by_tensor = {tensors[value]: value for value in values}

    def operands(self, value: Operand) -> list[Operand]:
        call = self._tensors[value].call
        return [
            self._by_tensor[t] for t, _ in (call.inputs if call else ()) if t in self._by_tensor
        ]

    def sources(self, value: Operand) -> list[Operand]:
        behind = set(calls_behind([self._tensors[value]])) - {self._tensors[value].call}
        return [source for source in self.values if self._tensors[source].call in behind]

    def drift(self, value: Operand, new: HostArray) -> Drift:
        """A relu may keep only small elements, whose errors are those of the large ones.

        So an inner value is measured against its operands too. If it is wrong, the next one shows.
        """
        old, call = self.arrays[value], self._tensors[value].call
        related = [value, *([] if value in self._outputs else self.operands(value))]
        size = max(self.arrays.summary(v) for v in related if v.dtype is value.dtype)
        size, tolerance = max(size, self._least_size), self._tolerance or EXACT
        if self._tolerance is None and value.dtype.is_inexact:
            share = max(map(rewrite_limit, (value.dtype, self._precision)))
            tolerance = Tolerance(0, share * size)
        difference = tolerance_difference(new, old, tolerance, equal_nan=True)
        if new.dtype != old.dtype:
            difference = f"the dtype is {new.dtype} against {old.dtype}"
        op, location = call.origin if call else ("the input", value.name)
        return Drift(op, str(location), largest_error(new, old) / (size or 1), difference)


class Rewriting:
    def __init__(
        self,
        source: Model,
        program: BaseProgram,
        values: Mapping[Operand, Operand],
        weights: Weights,
    ) -> None:
        self.source, self.values = source, values
        used = {name: array for name, array in weights.items() if name in program.names}
        self.model = replace(source.remapped(program, values), weights=used)

    def drifts(self, reference: Reference, feed: Feed, device: Device) -> list[Drift]:
        """Of each value that both models compute."""
        return self.drifts_of(
            [v for v in reference.values if v in self.values], reference, feed, device
        )

    def drifts_of(
        self, values: Sequence[Operand], reference: Reference, feed: Feed, device: Device
    ) -> list[Drift]:
        made = streaming(self.model, {value: self.values[value] for value in values}, feed, device)
        found = {value: reference.drift(value, array) for value, array in made()}
        return [found[value] for value in values]


def streaming(
    model: Model,
    values: Mapping[Operand, Operand],
    feed: Feed,
    device: Device,
    stand_ins: Mapping[Operand, HostArray] = {},
) -> Callable[[], Iterator[tuple[Operand, HostArray]]]:
    """The array of each of the model's `values`, under its key."""
    trace = model.program.trace()
    wanted = {key: trace.values[value] for key, value in values.items()}
    return partial(as_side(model).streaming(trace, wanted, device, stand_ins), feed)

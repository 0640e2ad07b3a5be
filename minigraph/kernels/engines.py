"""What minigraph asks of an inference engine, and the kernel that calls one."""

import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from minigraph.core import shapes
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.devices import download, upload
from minigraph.tracing import Array, Arrays, Backend, Results, Symbol, kernel

if TYPE_CHECKING:
    import onnx


class ShapeRange(NamedTuple):
    min: Shape
    opt: Shape
    max: Shape

    @classmethod
    def around(cls, three: Sequence[Shape]) -> "ShapeRange | None":
        """Of a tensor with these shapes at the feeds' min, opt and max, if all are known."""
        if any(OPEN in shape for shape in three) or len(set(map(len, three))) != 1:
            return None
        return cls(tuple(map(min, *three)), three[1], tuple(map(max, *three)))

    def holds(self, shape: Shape) -> bool:
        return len(shape) == len(self.min) and all(
            low <= n <= high for low, n, high in zip(self.min, shape, self.max, strict=True)
        )


class Compiled(Protocol):
    def run(self, inputs: Sequence[Array]) -> Sequence[Array]:
        """Inputs and results are in the graph's order.

        It must not write to its inputs, or reuse its outputs' memory.
        """

    def release(self) -> None: ...


class Engine(Protocol):
    name: str
    takes_device_arrays: bool
    """Whether `run` gets CuPy's arrays on a GPU. Otherwise it always gets NumPy's."""

    def objection(self, model: "onnx.ModelProto") -> str | None:
        """Why it cannot run this model of one op, or None if it can."""

    def compile(self, model: "onnx.ModelProto", ranges: Mapping[str, ShapeRange]) -> Compiled:
        """`ranges` is empty, or has each of the graph's inputs whose shape is open."""


class Input(NamedTuple):
    label: str
    type: TensorType
    allowed: ShapeRange | None = None


class Subgraph:
    """An ONNX model with its weights, compiled once, and released with the last op to hold it."""

    def __init__(
        self,
        model: "onnx.ModelProto",
        engine: Engine,
        inputs: Sequence[Input],
        outputs: Sequence[Symbol],
        ranges: Mapping[str, ShapeRange],
    ) -> None:
        self.model, self.engine, self.inputs, self.outputs = model, engine, inputs, outputs
        self._compiled = engine.compile(model, ranges)
        self._finalizer = weakref.finalize(self, self._compiled.release)

    def release(self) -> None:
        """Free the engine now, without waiting for garbage collection."""
        self._finalizer()

    def check(self, given: Sequence[Symbol]) -> None:
        if len(given) != len(self.inputs):
            raise ValueError(f"the model takes {len(self.inputs)} input(s), not {len(given)}")
        for x, (label, type, _) in zip(given, self.inputs, strict=True):
            if x.dtype is not type.dtype or not shapes.compatible(x.shape, type.shape):
                raise TypeError(f"the model's input {label!r} is {type}, not {x.type}")

    def run(self, arrays: Sequence[Array]) -> Sequence[Array]:
        if not self._finalizer.alive:
            raise ValueError("its engine has been released")
        for x, (label, _, allowed) in zip(arrays, self.inputs, strict=True):
            if allowed and not allowed.holds(x.shape):
                raise ValueError(
                    f"{label!r} has the shape {list(x.shape)}, outside the range that the engine "
                    f"was built for: {list(allowed.min)} to {list(allowed.max)}"
                )
        results = self._compiled.run(arrays)
        if len(results) != len(self.outputs):
            raise ValueError(f"{self} gave {len(results)} result(s), for {len(self.outputs)}")
        for y, wanted in zip(results, self.outputs, strict=True):
            if y.dtype != wanted.dtype.numpy or not shapes.compatible(y.shape, wanted.shape):
                raise ValueError(f"{self} gave {y.dtype}{list(y.shape)} for a {wanted.type}")
        return results

    def __repr__(self) -> str:
        return f"<{len(self.model.graph.node)} ONNX node(s) on {self.engine.name}>"


def _infer(inputs: list[Symbol], subgraph: Subgraph) -> list[TensorType]:
    subgraph.check(inputs)
    return [output.type for output in subgraph.outputs]


@kernel(_infer)
def run_subgraph(xp: Backend, inputs: Arrays, subgraph: Subgraph) -> Results:
    if xp is np or not subgraph.engine.takes_device_arrays:
        inputs = [download(xp, x) for x in inputs]
    results = [upload(xp, y) for y in subgraph.run(inputs)]
    return tuple(results) if len(results) > 1 else results[0]

"""A legacy program as data, in the form that Paddle's auto-scan tests have."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from minigraph.core import dtypes
from minigraph.core.errors import require_default, suggestion
from minigraph.core.types import OPEN, HostArray, TensorType
from minigraph.formats.assembly import OpNumber
from minigraph.formats.model import Model, Output
from minigraph.ir import legacy
from minigraph.testing.bfloat16 import as_array


class TensorConfig:
    """`data_gen` is called at once. A `shape` alone gives standard normal float32s."""

    def __init__(
        self,
        lod: None = None,
        data_gen: Callable[[], Any] | None = None,
        shape: Sequence[int] | None = None,
    ) -> None:
        require_default("lod", lod, None)
        if data_gen is None and shape is None:
            raise ValueError("a TensorConfig needs data_gen or shape")
        self.data: HostArray = as_array(
            data_gen() if data_gen else np.random.normal(size=shape).astype(np.float32)
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    def __repr__(self) -> str:
        array = f"np.array({self.data.ravel().tolist()}, {self.dtype.name!r}).reshape({self.shape})"
        return f"TensorConfig(data_gen=lambda: {array})"


class OpConfig:
    """Slots hold lists of names. Further keywords are attributes; types are inferred, not given."""

    def __init__(
        self,
        type: str,
        inputs: Mapping[str, Sequence[str]],
        outputs: Mapping[str, Sequence[str]],
        attrs: Mapping[str, Any] | None = None,
        outputs_var_type: object = None,
        outputs_dtype: object = None,
        **kwargs: Any,
    ) -> None:
        self.type, self.inputs, self.outputs = type, inputs, outputs
        self.attrs = {**(attrs or {}), **kwargs}

    def __repr__(self) -> str:
        attrs = {n: v.tolist() if isinstance(v, np.generic) else v for n, v in self.attrs.items()}
        return f"OpConfig({self.type!r}, {self.inputs!r}, {self.outputs!r}, {attrs!r})"


class ProgramConfig:
    def __init__(
        self,
        ops: Sequence[OpConfig],
        weights: Mapping[str, TensorConfig],
        inputs: Mapping[str, TensorConfig],
        outputs: Sequence[str],
    ) -> None:
        self.ops, self.weights, self.inputs = list(ops), dict(weights), dict(inputs)
        self.outputs = list(outputs)
        if not self.outputs:
            raise ValueError("a ProgramConfig needs an output")

    def set_input_type(self, dtype: DTypeLike) -> "ProgramConfig":
        """Casts the inputs and weights that are floats."""
        for tensor in (*self.inputs.values(), *self.weights.values()):
            if dtypes.as_dtype(tensor.dtype) in dtypes.FLOATS:
                tensor.data = tensor.data.astype(dtype)
        return self

    @property
    def feed(self) -> dict[str, HostArray]:
        return {name: tensor.data for name, tensor in self.inputs.items()}

    def as_model(self, open_axes: Mapping[str, Sequence[int]] | None = None) -> Model:
        program = legacy.Program()
        for name in (open_axes or {}).keys() - self.inputs.keys():
            raise ValueError(f"{name!r} is not an input; {suggestion(name, self.inputs)}")
        for name, tensor in (*self.inputs.items(), *self.weights.items()):
            axes = (open_axes or {}).get(name, ())
            shape = tuple(OPEN if axis in axes else n for axis, n in enumerate(tensor.shape))
            type = TensorType(dtypes.as_dtype(tensor.dtype), shape)
            program.declare(name, type, "data" if name in self.inputs else "parameter")
        block = program.global_block()
        for number, op in enumerate(self.ops):
            outputs = {
                slot: list(map(block.create_var, names)) for slot, names in op.outputs.items()
            }
            added = block.append_op(op.type, op.inputs, outputs, op.attrs)
            added.origin = added.origin._replace(location=OpNumber("the program", number))
        return Model(
            program,
            list(map(block.var, self.inputs)),
            [Output(name, block.var(name), block.var(name).type) for name in self.outputs],
            {name: tensor.data for name, tensor in self.weights.items()},
        )

    def with_attribute(self, position: int, name: str, value: object) -> "ProgramConfig":
        changed, op = copy.copy(self), copy.copy(self.ops[position])
        op.attrs = op.attrs | {name: value}
        changed.ops = [*self.ops[:position], op, *self.ops[position + 1 :]]
        return changed

    def __repr__(self) -> str:
        def tensors(configs: dict[str, TensorConfig]) -> str:
            return "{" + "".join(f"\n        {n!r}: {t!r}," for n, t in configs.items()) + "\n    }"

        ops = "".join(f"\n        {op!r}," for op in self.ops)
        return (
            f"ProgramConfig(\n    ops=[{ops}\n    ],\n    weights={tensors(self.weights)},\n"
            f"    inputs={tensors(self.inputs)},\n    outputs={self.outputs!r},\n)"
        )

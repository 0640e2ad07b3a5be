"""The rules that say what a PIR op is in ONNX. Only turning their nodes into a model needs onnx."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.building import OpView
from minigraph.ir.common.kinds import IntsOrTensors
from minigraph.ir.common.on_demand import Table
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.pir import PirOp
from minigraph.tracing import Ints

OPSET = 18

ONNX_FLOATS = (dtypes.float16, dtypes.float32, dtypes.float64)
ONNX_NUMBERS = (*dtypes.INDICES, *ONNX_FLOATS)
ONNX_DTYPES = (dtypes.bool_, *dtypes.INTEGERS, *ONNX_FLOATS)


class Declined(Exception):
    """ONNX has no way to say exactly this."""


@dataclass(eq=False)
class Node:
    type: str
    inputs: list["Wire | None"]
    attributes: dict[str, Any]
    output_count: int
    order: int = field(default_factory=itertools.count().__next__)
    """Sorting by it puts producers first."""


@dataclass(frozen=True)
class Outlet:
    node: Node
    position: int


@dataclass(eq=False)
class Constant:
    array: NDArray[Any]


Wire = Operand | Outlet | Constant
Input = Wire | complex | Sequence[int] | None


class OnnxBuilder:
    """`onnx("Add", op.x, 1)` makes a node. A number takes the op's dtype, and a list is int64."""

    def __init__(self, dtype: DType) -> None:
        self._dtype = dtype

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, type: str, /, *inputs: Input, outputs: int, **attrs: object
    ) -> list[Wire]: ...
    @overload
    def __call__(self, type: str, /, *inputs: Input, **attrs: object) -> Wire: ...
    def __call__(self, type: str, /, *inputs: Input, **attrs: Any) -> Wire | list[Wire]:
        """Its output or, given `outputs=N`, a list of them."""
        outputs = attrs.pop("outputs", None)
        for name, value in attrs.items():
            is_exact = not isinstance(value, float) or survives_narrowing(value, self._dtype)
            self.require(is_exact, f"ONNX would round its {name} to a float32")
        node = Node(type, list(map(self._wire, inputs)), attrs, outputs or 1)
        return Outlet(node, 0) if outputs is None else [Outlet(node, n) for n in range(outputs)]

    @staticmethod
    def require(condition: object, reason: str) -> None:
        """Declines the op unless `condition` holds. `reason` says why."""
        if not condition:
            raise Declined(reason)

    @overload
    def fixed(self, arg: float | Operand, what: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def fixed(self, arg: IntsOrTensors, what: str) -> Ints: ...
    def fixed(self, arg: object, what: str) -> object:
        """A number or a list of ints, which must be known before the run."""
        self.require(not isinstance(arg, Operand), f"a tensor gives its {what}")
        return arg

    @staticmethod
    def constant(values: object, dtype: DType) -> Wire:
        with np.errstate(over="ignore"):
            return Constant(np.asarray(values, dtype.numpy))

    def cast(self, x: Wire, dtype: DType) -> Wire:
        is_there = isinstance(x, Operand) and x.dtype is dtype
        return x if is_there else self("Cast", x, to=dtype)

    def scalar(self, arg: complex | Operand, dtype: DType) -> Wire:
        """A number or a tensor of one element, as a 0-D tensor."""
        if isinstance(arg, Operand):
            return self("Reshape", self.cast(arg, dtype), [])
        return self.constant(dtypes.convert_number(arg, dtype), dtype)

    def ints(self, arg: IntsOrTensors) -> Wire:
        """Ints, a tensor of them or a list of such tensors, as a 1-D int64 tensor."""
        if isinstance(arg, Operand):
            wide = self.cast(arg, dtypes.int64)
            return wide if arg.ndim == 1 else self("Reshape", wide, [-1])
        if tensors := [item for item in arg if isinstance(item, Operand)]:
            assert len(tensors) == len(arg)
            return self("Concat", *map(self.ints, tensors), axis=0)
        return self.constant(arg, dtypes.int64)

    def _wire(self, arg: Input) -> Wire | None:
        if arg is None or isinstance(arg, Operand | Outlet | Constant):
            return arg
        if isinstance(arg, Sequence):
            return self.constant(arg, dtypes.int64)
        number = dtypes.convert_number(arg, self._dtype)
        if self._dtype is dtypes.float16:  # the kernels would hold it in a float32
            is_near = np.isclose(float(number), arg, rtol=1e-3, atol=0)
            self.require(is_near, f"a float16 cannot hold {arg}")
        return self.constant(number, self._dtype)


Build = Callable[[OnnxBuilder, OpView], object]
"""Returns a result for each output, or None for one that it cannot give."""


class OnnxRule(NamedTuple):
    build: Build
    dtypes: tuple[DType, ...]
    ranks: range


ONNX_RULES = Table[PirOp, OnnxRule]("ONNX rules")


def to_onnx(
    definition: PirOp, dtypes: tuple[DType, ...] = ONNX_FLOATS, ranks: range = range(64)
) -> Callable[[Build], Build]:
    """Decorator: how this op is written in ONNX, if its first operand has such a dtype and rank.

    Sizes, axes and scalars that are known before the run come as numbers.
    """

    def register(build: Build) -> Build:
        if definition in ONNX_RULES.so_far:
            raise ValueError(f"{definition!r} already has an ONNX rule")
        ONNX_RULES[definition] = OnnxRule(build, dtypes, ranks)
        return build

    return register


def same_in_onnx(definition: PirOp, type: str, dtypes: tuple[DType, ...] = ONNX_FLOATS) -> None:
    """The rule for an op that is one ONNX op of the same operands, with no attributes."""
    names = definition.signature.inputs
    to_onnx(definition, dtypes)(lambda onnx, op: onnx(type, *(getattr(op, n) for n in names)))

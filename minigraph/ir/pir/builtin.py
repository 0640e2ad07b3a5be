"""The ops that give a PIR program its structure: inputs, stores, and vectors of values."""

from minigraph.core.dtypes import DType
from minigraph.core.types import TensorType
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.storage import PLACE, WideShape
from minigraph.ir.pir.definition import pir_op
from minigraph.tracing import Ints, Symbol


@pir_op("pd_op.data", api_order="name shape dtype place", ignores=PLACE)
def data(*, name: str, shape: WideShape, dtype: DType) -> Symbol:
    return Symbol(TensorType(dtype, shape))


@pir_op("builtin.parameter")
def parameter(*, parameter_name: str, shape: Ints, dtype: DType, is_parameter: bool) -> Symbol:
    """What the scope holds when the run begins. Optimizer state is not `is_parameter`."""
    return Symbol(TensorType(dtype, shape))


@pir_op("builtin.set_parameter", results="", differentiable=False)
def set_parameter(value: Symbol, *, parameter_name: str) -> tuple[()]:
    """PIR's only effect: what the scope will hold when the run ends."""
    return ()


@pir_op("builtin.combine")
def combine(inputs: Symbols) -> list[Symbol]:
    return list(inputs)


@pir_op("builtin.split")
def split(vector: Symbols) -> tuple[Symbol, ...]:
    return tuple(vector)


@pir_op("cf.yield", results="", variadic=True)
def yield_(values: Symbols) -> tuple[()]:
    """The last op of a region, which gives its results."""
    return ()


@pir_op("builtin.block_arguments", variadic=True)
def block_arguments() -> list[Symbol]:
    """The producer of a region's arguments. It is in no block."""
    return []


@pir_op("builtin.slice")
def slice_(vector: Symbols, *, index: int) -> Symbol:
    """Paddle's translator picks a vector's parts with this."""
    if not 0 <= index < len(vector):
        raise ValueError(f"a vector of {len(vector)} has no part {index}")
    return vector[index]


@slice_.gradient
def _(build: Build, op: OpView) -> dict[str, object]:
    return {
        "vector": [op.out_grad if n == op.index else None for n in range(len(op.vector.symbol))]
    }


@combine.gradient
def _(build: Build, op: OpView) -> dict[str, object]:
    return {"inputs": op.out_grad}


@split.gradient
def _(build: Build, op: OpView) -> dict[str, object]:
    return {"vector": op.out_grad}

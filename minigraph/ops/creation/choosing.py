"""randint, bernoulli and multinomial."""

from typing import Annotated

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.errors import require_default
from minigraph.ir.common.history import Changed, Fault, Symptom
from minigraph.ir.common.kinds import IntArray, Scalar, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import PLACE, Mark, WideInts
from minigraph.ir.context import emit
from minigraph.ir.correspondence import correspond
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.legacy import legacy_op
from minigraph.ir.pir import pir_op
from minigraph.kernels.creation import choosing
from minigraph.kernels.philox import Stream
from minigraph.ops.arguments import DTypeLike, IntsLike, overridden
from minigraph.ops.creation.full import full_like
from minigraph.ops.creation.random import record_two_shapes
from minigraph.ops.manipulation.integers import integer
from minigraph.tracing import Symbol

_SHAPE = "ShapeTensorList|ShapeTensor|shape"


@legacy_op(
    "randint",
    differentiable=False,
    dtypes=choosing.integers.dtypes,
    api_order=f"low high {_SHAPE} dtype",
    legacy_only="seed",
)
def legacy_randint(
    ShapeTensor: Symbol | None = None,
    ShapeTensorList: Symbols = (),
    *,
    low: int,
    high: int,
    shape: WideInts = (),
    dtype: DType = dtypes.int64,
    seed: int = 0,
    stream: Stream,
) -> Symbol:
    sizes = overridden(shape, ShapeTensorList, ShapeTensor)
    return choosing.integers(sizes, dtype, low, high, Stream.fixed(seed) if seed else stream)


@pir_op(
    "pd_op.randint", differentiable=False, api_order="low high shape dtype place", ignores=PLACE
)
def pir_randint(
    shape: IntArray, *, low: int, high: int, dtype: DType = dtypes.int64, stream: Stream
) -> Symbol:
    return choosing.integers(shape, dtype, low, high, stream)


correspond(legacy_randint, pir_randint, shape=_SHAPE, low="low", high="high", dtype="dtype")
record_two_shapes(legacy_randint)


@export("paddle", "tensor.random")
def randint(
    low: int = 0,
    high: int | None = None,
    shape: IntsLike = (1,),
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """Integers drawn evenly from [low, high), or from 0 up to a lone bound."""
    bounds = (0, low) if high is None else (low, high)
    return emit(pir_randint, shape, *bounds, dtypes.int64 if dtype is None else dtype, name=name)


@op("bernoulli", differentiable=False, dtypes=choosing.bernoulli.dtypes)
def bernoulli_op(x: Symbol, *, stream: Stream) -> Symbol:
    return choosing.bernoulli(x, stream)


@export("paddle", "tensor.random")
def bernoulli(x: Operand, p: float | None = None, name: str | None = None) -> Operand:
    """1 with the probability in `x`, or else 0. If `p` is given, it is that of every element."""
    return emit(bernoulli_op, x if p is None else full_like(x, p), name=name)


@op("multinomial", differentiable=False, dtypes=choosing.multinomial.dtypes)
def multinomial_op(
    x: Symbol,
    num_samples: Annotated[Scalar, Mark.INTEGERS] = 1,
    *,
    replacement: bool = False,
    stream: Stream,
) -> Symbol:
    return choosing.multinomial(x, integer("num_samples", num_samples), replacement, stream)


@export("paddle", "tensor.random", method=True)
def multinomial(
    x: Operand,
    num_samples: int | Operand = 1,
    replacement: bool = False,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """For each row of weights, int64 positions in it, each drawn in proportion to its weight."""
    require_default("out", out, None)
    return emit(multinomial_op, x, integer("num_samples", num_samples), replacement, name=name)


bernoulli_op.record(
    Changed(
        (3, 0),
        "`bernoulli` takes `p`",
        "paddle.bernoulli(float32([0]), p=1.0)",
        before="TypeError",
        after="float32 [1]",
    )
)
multinomial_op.record(
    Fault(
        "Translation to PIR rounds the `num_samples` of `multinomial` to a float32",
        "paddle.shape(legacy_op('multinomial', X=float32(np.ones([0, 1])), "
        "num_samples=2**24 + 1, replacement=True))[1].astype('int64')",
        paddle2="int64 16777217",
        paddle3="int64 16777216",
        minigraph="int64 16777217",
        shows=(
            Symptom("differs", lambda op: np.max(op.num_samples) > 2**24, routes="pir_translated"),
        ),
    )
)

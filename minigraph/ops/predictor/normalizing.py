"""Norms that the predictor gets wrong."""

from minigraph.core.dtypes import float32, float64, uint8
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.nn.batch_norm import is_frozen
from minigraph.ops.predictor.avoiding import avoids, on
from minigraph.ops.provenance import (
    may_vary,
)


@avoids("ignores the scale or the bias of a layer norm that lacks the other", "layer_norm")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, scale, bias = definition.signature.inputs
    given = [each for each in (getattr(op, scale), getattr(op, bias)) if each is not None]
    if len(given) != 1:
        return None
    # Adding 0.0 would turn -0.0 into 0.0.
    name, neutral = (scale, 1.0) if getattr(op, scale) is None else (bias, -0.0)
    filled = in_pir_terms(build)("pd_op.full_like", given[0], neutral, given[0].dtype)
    return on(definition, build, op, x, **{name: filled})


@avoids("refuses a layer norm over several axes", "layer_norm", since=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if op.begin_norm_axis == x.ndim - 1:
        return None
    rows = build("pd_op.flatten", x, start_axis=op.begin_norm_axis, stop_axis=-1)
    y, *statistics = build(definition, **vars(op) | {"x": rows})
    tail = list(x.shape[op.begin_norm_axis :])
    shape = build("pd_op.shape", x) if OPEN in tail else [0] * op.begin_norm_axis + tail
    return build("pd_op.reshape", y, shape), *statistics


@avoids(
    "fails on folding a batch norm of constants",
    "batch_norm_",
    since=(3, 0),
    dtypes=[float32, float64],
)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """As the steps of its kernel."""
    if may_vary(x) or not is_frozen(op.is_test, op.use_global_stats, op.trainable_statistics):
        return None
    epsilon, one = (build("pd_op.full", op.variance.shape, n, x.dtype) for n in (op.epsilon, 1))
    std = build("pd_op.sqrt", build("pd_op.add", op.variance, epsilon))
    slope = inverse_std = build("pd_op.divide", one, std)
    slope = slope if op.scale is None else build("pd_op.multiply", slope, op.scale)
    bias = build("pd_op.full_like", slope, 0, x.dtype) if op.bias is None else op.bias
    offset = build("pd_op.subtract", bias, build("pd_op.multiply", op.mean, slope))
    channels = [-1] + [1] * (0 if op.data_format == "NHWC" else x.ndim - 2)
    slope, offset = (build("pd_op.reshape", each, channels) for each in (slope, offset))
    y = build("pd_op.add", build("pd_op.multiply", x, slope), offset)
    return y, op.mean, op.variance, op.mean, inverse_std, build("pd_op.full", [0], 0, uint8)

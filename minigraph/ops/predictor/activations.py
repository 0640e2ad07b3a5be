"""Activations that the predictor gets wrong."""

from functools import partial

from minigraph.core.dtypes import FLOATS
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.nn.smooth_activations_history import softplus_in_steps
from minigraph.ops.predictor.avoiding import avoids, on
from minigraph.ops.predictor.layouts import with_channels_first

_STRAIGHT = 15
"""From here up, a float32 softplus is its argument whatever the threshold."""


@avoids("ignores the threshold of a softplus", "softplus")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if op.threshold >= _STRAIGHT:
        return None
    if x.ndim:
        return softplus_in_steps(build, x, op.beta, op.threshold)
    reshape = partial(in_pir_terms(build), "pd_op.reshape")  # 2.6 fails on such steps in 0-D
    return reshape(softplus_in_steps(build, reshape(x, [1]), op.beta, op.threshold), [])


@avoids("ignores the threshold of a mish", "mish")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    [name] = definition.signature.attributes
    if (threshold := getattr(op, name)) >= _STRAIGHT:
        return None
    pir = in_pir_terms(build)
    gate = pir("pd_op.tanh", pir("pd_op.softplus", x, threshold=threshold))
    return pir("pd_op.multiply", x, gate)


@avoids("takes the channels of a prelu to be first", "prelu", dtypes=FLOATS)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if op.data_format == "NCHW":
        return None
    if op.mode == "channel":
        return with_channels_first(definition, build, op)
    return on(definition, build, op, x, data_format="NCHW")  # the other modes have no channels


@avoids("needs the slopes of a prelu in the shape of its input", "prelu")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, slot = definition.signature.inputs
    alpha: Operand = getattr(op, slot)
    if alpha.ndim <= 1 or op.data_format != "NCHW":
        return None
    if op.mode == "element":
        shape = [1, *x.shape[1:]]
        if list(alpha.shape) == shape or OPEN in shape:
            return None
    elif alpha.ndim == x.ndim and all(n == 1 for n in (alpha.shape[0], *alpha.shape[2:])):
        return None
    else:
        shape = [-1]
    reshaped = in_pir_terms(build)("pd_op.reshape", alpha, shape)
    return on(definition, build, op, x, **{slot: reshaped})

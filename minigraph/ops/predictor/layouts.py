"""Ops on images whose channels come last, which are written with their channels first.

The predictor keeps one layout for a whole thread. After one such op it takes every tensor on oneDNN
to have its channels last, and permutes the axes of those that do not.
"""

from functools import partial

from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition, as_returned, as_tuple
from minigraph.ir.common.releases import ClientFault
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.predictor.forms import first_input, forms_of, layout_field

_CHANNELS_LAST = ClientFault("Paddle's predictor mixes up the axes of a model with channels last")
_CHANNELS_FIRST = {"NHWC": "NCHW", "NDHWC": "NCDHW"}
_ON_IMAGES = (
    "affine_channel channel_shuffle group_norm lrn pixel_unshuffle temporal_shift "
    "batch_norm_ conv2d conv2d_transpose conv3d conv3d_transpose depthwise_conv2d "
    "depthwise_conv2d_transpose pad3d pixel_shuffle pool2d "
    "bicubic_interp bilinear_interp linear_interp nearest_interp trilinear_interp"
)


def with_channels_first(definition: Definition, build: Build, op: OpView) -> object:
    x, field = first_input(definition, op), layout_field(op)
    layout = _CHANNELS_FIRST.get(getattr(op, field))
    if layout is None:
        return None
    transpose, last = partial(in_pir_terms(build), "pd_op.transpose"), x.ndim - 1
    planes = transpose(x, (0, last, *range(1, last))) if last > 1 else x
    changed = {definition.signature.inputs[0]: planes, field: layout}
    results = as_tuple(build(definition, **vars(op) | changed))
    back = 0, *range(2, x.ndim), 1
    return as_returned([transpose(y, back) if y.ndim == x.ndim > 2 else y for y in results])


for _op in forms_of(_ON_IMAGES):
    _op.written_as(_CHANNELS_LAST)(partial(with_channels_first, _op))

"""Convolutions whose filter is computed, as a tracker's or SOLOv2's is."""

from minigraph.core.dtypes import float32
from minigraph.ir.common.building import OpView
from minigraph.ir.common.releases import ClientFault
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN, forms_of
from minigraph.ops.provenance import may_vary

_STALE_FILTER = ClientFault(
    "From its second run, Paddle's predictor silently reuses a convolution's first filter"
)


def _advice(op: OpView) -> str | None:
    _, weight, *_ = vars(op).values()
    return WITHOUT_ONEDNN if weight.dtype is float32 and may_vary(weight) else None


for _op in forms_of("conv2d depthwise_conv2d conv2d_transpose conv3d"):
    _op.warns(_STALE_FILTER)(_advice)

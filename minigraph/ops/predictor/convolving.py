"""What oneDNN gets wrong in a convolution, or after one."""

from minigraph.core.dtypes import float32
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import ClientFault
from minigraph.ops.predictor.avoiding import avoids
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN, copied, forms_of
from minigraph.ops.provenance import may_be_laid_out_by_a_convolution, may_vary

_STALE_FILTER = ClientFault(
    "From its second run, Paddle's predictor silently reuses a convolution's first filter"
)


def _advice(op: OpView) -> str | None:
    _, weight, *_ = vars(op).values()
    return WITHOUT_ONEDNN if weight.dtype is float32 and may_vary(weight) else None


for _op in forms_of("conv2d depthwise_conv2d conv2d_transpose conv3d"):
    _op.warns(_STALE_FILTER)(_advice)


@avoids("multiplies a convolution's result as if it were in C order", "matmul matmul_with_flatten")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    factors = {name: getattr(op, name) for name in definition.signature.inputs}
    copies = {
        name: copied(build, factor)
        for name, factor in factors.items()
        if may_be_laid_out_by_a_convolution(factor)
    }
    return build(definition, **vars(op) | copies) if copies else None

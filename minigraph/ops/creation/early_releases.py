"""fill_zeros_like, which Paddle 1 wrote for `zeros_like`."""

from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.substitutes import Slot, substitute


@substitute("fill_zeros_like")
def _(build: Build, X: Slot) -> Operand:
    return build("fill_any_like", X, value=0.0)

"""The functions of `_C_ops` that Paddle's tests call in other ways than ours take."""

from minigraph import _C_ops
from minigraph.ir.common.operand import Operand

__all__ = ["adam_", "batch_norm", "share_data"]

batch_norm, share_data = _C_ops.batch_norm_, _C_ops.share_data_

_BEFORE_AMSGRAD = 16


def adam_(*args: object) -> tuple[Operand | None, ...]:
    """With a last result for the master copy; and before 3.0, without amsgrad's argument."""
    if len(args) > _BEFORE_AMSGRAD:
        return (*_C_ops.adam_(*args), None)
    results = _C_ops.adam_(*args[:5], None, *args[5:])
    return (*results[:3], *results[4:], None)

"""Max pooling with a mask in the files of Paddle 2, which has no `ceil_mode` for it."""

from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy
from minigraph.kernels.nn.windows import sweeps
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.nn.pool import POOL_WITH_INDEX
from minigraph.ops.nn.pool_history import CEILING

_END = 2**31 - 1


def _rounded_down(build: Build, op: Legacy.max_pool2d_with_index) -> tuple[Operand, ...] | None:
    if not op.ceil_mode:
        return None
    definition = POOL_WITH_INDEX[op.X.ndim - 2].legacy
    return tuple(build(definition, **vars(op) | {"ceil_mode": False}))


def _rounded_up(build: Build, op: Legacy.max_pool2d_with_index) -> tuple[Operand, ...] | None:
    """Where it adds a window, take them all with more padding, and keep those a stride apart.

    Padding the input on one side would do less work, but would change the mask's numbers.
    """
    if not op.ceil_mode or op.adaptive or op.global_pooling:
        return _rounded_down(build, op)
    ones = (1,) * len(op.ksize)
    axes = sweeps(op.X.shape[2:], op.ksize, op.strides, ones, op.paddings, "EXPLICIT")
    steps = [a.stride if a.is_open or a.counted(True) != a.counted() else 1 for a in axes]
    changed = {
        "strides": [axis.stride // step for axis, step in zip(axes, steps, strict=True)],
        "paddings": [axis.before + step - 1 for axis, step in zip(axes, steps, strict=True)],
        "ceil_mode": False,
    }
    results = tuple(build(POOL_WITH_INDEX[len(axes)].legacy, **vars(op) | changed))
    if max(steps) == 1:
        return results
    bounds = [step - 1 for step in steps], [_END] * len(steps), steps
    spatial = list(range(2, op.X.ndim))
    return tuple(
        in_pir_terms(build)("pd_op.strided_slice", each, *bounds, axes=spatial) for each in results
    )


for _op in POOL_WITH_INDEX.values():
    _op.legacy.read_as(CEILING)(_rounded_down)
    _op.legacy.written_as(CEILING)(_rounded_up)

"""Max pooling with a mask in the files of Paddle 2, which has no `ceil_mode` for it."""

from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy
from minigraph.kernels.nn.pooling import Settings, rounded_axes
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
    how = Settings(
        op.strides, op.paddings, "EXPLICIT", op.ceil_mode, True, op.global_pooling, op.adaptive
    )
    if not (axes := rounded_axes(op.X.shape, op.ksize, how)):
        return _rounded_down(build, op)
    strides, paddings = list(op.strides), list(op.paddings)
    steps = [strides[axis - 2] for axis in axes]
    for axis, step in zip(axes, steps, strict=True):
        strides[axis - 2] = 1
        paddings[axis - 2] += step - 1
    changed = {"strides": strides, "paddings": paddings, "ceil_mode": False}
    results = build(POOL_WITH_INDEX[op.X.ndim - 2].legacy, **vars(op) | changed)
    bounds = [step - 1 for step in steps], [_END] * len(steps), steps
    return tuple(in_pir_terms(build)("pd_op.strided_slice", y, *bounds, axes=axes) for y in results)


for _op in POOL_WITH_INDEX.values():
    _op.legacy.read_as(CEILING)(_rounded_down)
    _op.legacy.written_as(CEILING)(_rounded_up)

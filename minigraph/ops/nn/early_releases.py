"""Activations and pooling in the files of early releases.

Paddle 1.8.5 gave each `before`. The release of each change is read off Paddle's commits.
"""

from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.substitutes import Slot, substitute
from minigraph.ir.fields import Legacy
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.pool import pool2d_op


# Later releases compute these three with their default attributes, whatever a file says.
@substitute("relu6", until=(2, 6), ignores=IS_TEST)
def _(build: Build, X: Slot, *, threshold: float = 6.0) -> Operand:
    return build("clip", X, min=0.0, max=threshold)


@substitute("swish", until=(2, 6), ignores=IS_TEST)
def _(build: Build, X: Slot, *, beta: float = 1.0) -> Operand:
    return build("elementwise_mul", X, build("sigmoid", build("scale", X, scale=beta)))


@substitute("hard_swish", until=(2, 5), ignores=IS_TEST)
def _(
    build: Build, X: Slot, *, threshold: float = 6.0, scale: float = 6.0, offset: float = 3.0
) -> Operand:
    gate = build("clip", build("scale", X, bias=offset), min=0.0, max=threshold)
    divisor = build("fill_constant", shape=(), dtype=X.dtype, value=scale)
    return build("elementwise_div", build("elementwise_mul", X, gate), divisor)


_CLIPPED_WINDOW = Changed(
    (2, 0),
    "An average that counts the padding leaves out what lies beyond the first side's width of it",
    "legacy_op('pool2d', X=float32(counting(1, 1, 1, 3)), ksize=[1, 2], strides=[1, 2], "
    "pooling_type='avg', ceil_mode=True, exclusive=False)",
    before="float32 1x1x1x2 [1.5, 1.5]",
    after="float32 1x1x1x2 [1.5, 3]",
    before_in=(1, 8),
)
pool2d_op.record(_CLIPPED_WINDOW)


@pool2d_op.legacy.read_as(_CLIPPED_WINDOW)
def _(build: Build, op: Legacy.pool2d) -> Operand | None:
    """With the padding made part of the input, every window is whole."""
    if op.pooling_type != "avg" or op.exclusive or op.adaptive or op.global_pooling:
        return None
    if op.X.ndim != 4 or not isinstance(op.ksize, tuple):
        return None  # the op itself says what is wrong
    first = 1 if op.data_format == "NHWC" else 2
    widths = [_widths(op, n, op.X.shape[first + n], size) for n, size in enumerate(op.ksize)]
    if all(after <= before for before, after in widths):
        return None
    paddings = [0] * 8
    paddings[2 * first : 2 * first + 4] = [width for pair in widths for width in pair]
    plain = {"paddings": (0, 0), "padding_algorithm": "EXPLICIT", "ceil_mode": False}
    padded = build("pad", op.X, paddings=paddings)
    return build(pool2d_op.legacy, **vars(op) | plain | {"X": padded})


def _widths(op: Legacy.pool2d, axis: int, size: int, window: int) -> tuple[int, int]:
    """How far the windows may reach before the input, and after it."""
    stride = op.strides[axis]
    if op.padding_algorithm == "SAME":
        if size == OPEN and stride > 1:
            raise NotImplementedError("its release's average needs fixed sizes for SAME padding")
        total = max(window - (size % stride or stride), 0)
        before, after = total // 2, total - total // 2
    elif op.padding_algorithm == "VALID":
        before = after = 0
    elif len(op.paddings) == 2:
        before = after = op.paddings[axis]
    else:
        before, after = op.paddings[2 * axis : 2 * axis + 2]
    return before, after + (stride - 1) * op.ceil_mode

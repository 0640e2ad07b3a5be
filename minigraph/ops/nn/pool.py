"""The pooling ops: max, average, global and adaptive, and maxima with their positions."""

from typing import Annotated

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.storage import Wide
from minigraph.ir.declaration import LegacyForm, RegularOp, op
from minigraph.kernels.nn import pooling
from minigraph.kernels.nn.pooling import Settings
from minigraph.kernels.nn.windows import require_images
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.pool_history import HISTORY, HISTORY_WITH_INDEX
from minigraph.tracing import Ints, Symbol


def is_max(pooling_type: str) -> bool:
    if pooling_type not in ("max", "avg"):
        raise ValueError(f"pooling_type must be 'max' or 'avg', but is {pooling_type!r}")
    return pooling_type == "max"


_Steps = Annotated[Ints, Wide(since=2)]


@op("pool2d", dtypes=FLOATS, legacy=LegacyForm(ignores=IS_TEST), kernel_size="ksize")
def pool2d_op(
    x: Symbol,
    kernel_size: IntArray,
    *,
    strides: _Steps = (1, 1),
    paddings: _Steps = (0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: str = "NCHW",
    pooling_type: str,
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: str = "EXPLICIT",
) -> Symbol:
    require_images(x.shape, 2, data_format)
    window = strides, paddings, padding_algorithm, ceil_mode
    how = Settings(*window, exclusive, global_pooling, adaptive, data_format)
    kernel = pooling.max_pool if is_max(pooling_type) else pooling.average_pool
    return kernel(x, kernel_size, how)


@op("pool3d", dtypes=FLOATS, legacy=LegacyForm(ignores={"is_test": None}), kernel_size="ksize")
def pool3d_op(
    x: Symbol,
    *,
    kernel_size: _Steps,
    strides: _Steps = (1, 1, 1),
    paddings: _Steps = (0, 0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: str = "NCDHW",
    pooling_type: str,
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: str = "EXPLICIT",
) -> Symbol:
    require_images(x.shape, 3, data_format, last="NDHWC")
    window = strides, paddings, padding_algorithm, ceil_mode
    how = Settings(*window, exclusive, global_pooling, adaptive, data_format)
    kernel = pooling.max_pool if is_max(pooling_type) else pooling.average_pool
    return kernel(x, kernel_size, how)


def _gradient(
    x: Symbol, out_grad: Symbol, kernel_size: Ints, pooling_type: str, how: Settings
) -> Symbol:
    kernel = pooling.max_pool_grad if is_max(pooling_type) else pooling.average_pool_grad
    return kernel(x, out_grad, kernel_size, how)


POOL: dict[int, RegularOp[..., Symbol]] = {2: pool2d_op, 3: pool3d_op}
"""By the number of axes."""
for _op in POOL.values():
    _op.grad("x")(_gradient)
    _op.record(*HISTORY)

# Paddle 2's functions give the op with a mask all of the plain op's attributes, and it reads none.
_UNREAD = dict.fromkeys(["pooling_type", "exclusive", "padding_algorithm", "data_format"])


def _with_index(count: int) -> RegularOp[..., tuple[Symbol, ...]]:
    @op(
        f"max_pool{count}d_with_index",
        "out mask",
        dtypes=FLOATS,
        legacy=LegacyForm(ignores=_UNREAD),
        kernel_size="ksize",
    )
    def definition(
        x: Symbol,
        *,
        kernel_size: Ints,
        strides: Ints = (1,) * count,
        paddings: Ints = (0,) * count,
        global_pooling: bool = False,
        adaptive: bool = False,
        ceil_mode: bool = False,
    ) -> tuple[Symbol, ...]:
        require_images(x.shape, count)
        if len(paddings) != count:
            raise ValueError(f"paddings must be {count} sizes, but is {list(paddings)}")
        how = Settings(strides, paddings, "EXPLICIT", ceil_mode, True, global_pooling, adaptive)
        if not pooling.rounded_axes(x.shape, kernel_size, how):  # as a file for Paddle 2 says it
            how = how._replace(ceil_mode=False)
        return pooling.max_pool_with_index(x, kernel_size, how)

    @definition.grad("x")
    def _(x: Symbol, mask: Symbol, out_grad: Symbol) -> Symbol:
        return pooling.max_pool_with_index_grad(x, mask, out_grad)

    definition.record(*HISTORY_WITH_INDEX)
    return definition


POOL_WITH_INDEX = {count: _with_index(count) for count in (2, 3)}

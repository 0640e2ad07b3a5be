"""pool2d, which is max, average, global and adaptive pooling."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from minigraph.core.dtypes import FLOATS, float32, float64
from minigraph.core.errors import require_default
from minigraph.core.types import OPEN, HostArray
from minigraph.ir.common.history import CaseView, Fault, Symptom
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import pooling
from minigraph.kernels.nn.pooling import Settings
from minigraph.kernels.nn.windows import nchw_shape
from minigraph.ops.arguments import IntsLike, require_tensor
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.onnx_windows import channels_first, window_attributes
from minigraph.ops.nn.window_arguments import Padding, as_padding, as_pair, as_size, require_format
from minigraph.tracing import Ints, Symbol


def _is_max(pooling_type: str) -> bool:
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
    window = strides, paddings, padding_algorithm, ceil_mode
    how = Settings(*window, exclusive, global_pooling, adaptive, data_format)
    kernel = pooling.max_pool if _is_max(pooling_type) else pooling.average_pool
    return kernel(x, kernel_size, how)


@pool2d_op.grad("x")
def _(x: Symbol, out_grad: Symbol, kernel_size: Ints, pooling_type: str, how: Settings) -> Symbol:
    kernel = pooling.max_pool_grad if _is_max(pooling_type) else pooling.average_pool_grad
    return kernel(x, out_grad, kernel_size, how)


def _pool(
    x: Operand,
    kernel_size: object,
    stride: object,
    padding: object,
    ceil_mode: bool,
    data_format: str,
    name: str | None,
    **others: object,
) -> Operand:
    size = as_pair("kernel_size", kernel_size)
    paddings, algorithm = as_padding(padding, data_format)
    if ceil_mode and algorithm == "VALID":
        raise ValueError("ceil_mode pads the input, so it cannot go with padding='VALID'")
    return emit(
        pool2d_op,
        x,
        size,
        strides=size if stride is None else as_pair("stride", stride),
        paddings=paddings,
        padding_algorithm=algorithm,
        ceil_mode=ceil_mode,
        data_format=data_format,
        name=name,
        **others,
    )


@export("nn.functional")
def max_pool2d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """The maximum of each window. At a tie, its gradient goes to the first in reading order."""
    require_default("return_mask", return_mask, False)
    window = kernel_size, stride, padding, ceil_mode
    return _pool(x, *window, data_format, pooling_type="max", name=name)


@export("nn.functional")
def avg_pool2d(
    x: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """The mean of each window, in which padding counts as zeros unless `exclusive`."""
    require_default("divisor_override", divisor_override, None)
    window = kernel_size, stride, padding, ceil_mode
    return _pool(x, *window, data_format, pooling_type="avg", exclusive=exclusive, name=name)


@export("nn.functional")
def adaptive_avg_pool2d(
    x: Operand,
    output_size: IntsLike | Sequence[int | Operand | None],
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """The means of as many windows as `output_size` asks for, where None keeps the input's size."""
    lengths = nchw_shape(tuple(require_tensor(x).shape), require_format(data_format))[2:]
    if isinstance(output_size, list | tuple) and len(output_size) == 2:
        pairs = list(zip(output_size, lengths, strict=True))
        if any(size is None and length == OPEN for size, length in pairs):
            raise ValueError(f"None in output_size cannot keep an open size of {list(x.shape)}")
        output_size = [length if size is None else size for size, length in pairs]
    how = {"pooling_type": "avg", "adaptive": True, "data_format": data_format}
    return emit(pool2d_op, x, as_size(output_size), name=name, **how)


@to_onnx(pool2d_op)
def _(onnx: OnnxBuilder, op: Pir.pool2d) -> Wire:
    type = "MaxPool" if _is_max(op.pooling_type) else "AveragePool"
    how: dict[str, Any] = {}
    onnx.require(not (op.global_pooling and op.adaptive), "it is both global and adaptive")
    if op.global_pooling or (op.adaptive and op.kernel_size == (1, 1)):
        type = f"Global{type}"
    elif op.adaptive:
        lengths = nchw_shape(op.x.shape, op.data_format)[2:]
        pairs = list(zip(lengths, onnx.fixed(op.kernel_size, "size"), strict=True))
        is_even = all(length > 0 and length % stops == 0 for length, stops in pairs)
        onnx.require(is_even, "its windows are not known to be of one size")
        taps = tuple(length // stops for length, stops in pairs)
        how = {"kernel_shape": taps, "strides": taps}
    else:
        taps = onnx.fixed(op.kernel_size, "size")
        how = window_attributes(onnx, op, op.x, taps, (1, 1), op.ceil_mode)
        del how["dilations"]
        pads = how.get("pads", ())
        is_inside = all(pad < size for pad, size in zip(pads, taps * 2, strict=False))
        onnx.require(is_inside, "a window may lie wholly in the padding")
        if type == "AveragePool" and not op.exclusive and ("pads" not in how or any(pads[:2])):
            lengths = nchw_shape(op.x.shape, op.data_format)[2:]
            sizes = zip(lengths, pads, taps, strict=False)
            fits = all(n != OPEN or size <= 1 + 2 * pad for n, pad, size in sizes)
            onnx.require(fits, "it counts padding, and a window may be larger than the image")
            onnx.require(pads and pads[:2] == pads[2:], "it counts padding that is uneven")
            how |= {"count_include_pad": 1}
    return channels_first(onnx, op.x, op.data_format, lambda x: onnx(type, x, **how))


def _has_a_maximum(op: CaseView, is_odd: Callable[[HostArray], HostArray]) -> bool:
    if op.pooling_type != "max":
        return False
    how = Settings(*(getattr(op, name) for name in Settings._fields))
    with np.errstate(all="ignore"):
        return bool(is_odd(pooling.max_pool.compute(np, op.X, tuple(op.ksize), how)).any())


_LOWEST = np.finfo(np.float32).min

pool2d_op.record(
    Fault(
        "Max pooling never goes below the lowest float32",
        "F.max_pool2d(float32([[[[-inf, -inf]]]]), (1, 2))",
        paddle2="float32 1x1x1x1 [-3.4028235e+38]",
        paddle3="float32 1x1x1x1 [-3.4028235e+38]",
        minigraph="float32 1x1x1x1 [-inf]",
        shows=(Symptom("differs", lambda op: _has_a_maximum(op, lambda x: x < _LOWEST)),),
    ),
    Fault(
        "Max pooling loses a nan that is not last in its window",
        "F.max_pool2d(float32([[[[nan, 1]]]]), (1, 2))",
        paddle2="float32 1x1x1x1 [1]",
        paddle3="float32 1x1x1x1 [1]",
        minigraph="float32 1x1x1x1 [nan]",
        shows=(Symptom("differs", lambda op: _has_a_maximum(op, np.isnan)),),
    ),
    Fault(
        "An adaptive max `pool2d` op slides a fixed window instead",
        "the op `pool2d`, adaptive and max, from [1, 2, 3, 4, 5] to 2 elements",
        paddle2="float32 1x1x1x2 [2, 3]",
        paddle3="float32 1x1x1x2 [2, 3]",
        minigraph="float32 1x1x1x2 [3, 5]",
        shows=(Symptom("differs crashes", lambda op: op.adaptive and op.pooling_type == "max"),),
    ),
    Fault(
        "The gradient of average pooling divides by the window's area in float32",
        "grad(F.avg_pool2d(float64([[[[0, 0, 0]]]]), (1, 3)))",
        paddle2="float64 1x1x1x3 [0.3333333432674408, 0.3333333432674408, 0.3333333432674408]",
        paddle3="float64 1x1x1x3 [0.3333333432674408, 0.3333333432674408, 0.3333333432674408]",
        minigraph="float64 1x1x1x3 [0.3333333333333333, 0.3333333333333333, 0.3333333333333333]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.pooling_type == "avg" and op.data_type is float64,
                kind="gradient",
                within=float32,
            ),
        ),
    ),
)

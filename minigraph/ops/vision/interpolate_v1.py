"""The retired nearest_interp and bilinear_interp, whose scale only chooses the size.

Their successors space the pixels 1 / scale apart. These space them by the ratio of the two sizes,
which is another number wherever the size was rounded down.
"""

from minigraph.core import dtypes
from minigraph.ir.common.building import Build
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.declaration import RegularOp
from minigraph.ir.fields import Legacy
from minigraph.ir.legacy import legacy_op
from minigraph.ir.rules import to_pir
from minigraph.kernels.vision import resampling
from minigraph.kernels.vision.resampling import Sampling
from minigraph.ops.arguments import overridden
from minigraph.ops.manipulation.shape import shape_op
from minigraph.ops.math.cast import pir_cast
from minigraph.ops.math.scale import scale_op
from minigraph.ops.vision.interpolate import BY_METHOD
from minigraph.ops.vision.interpolate_history import RETIRED_HISTORY
from minigraph.tracing import Symbol


def _factors(scale: float) -> tuple[float, ...]:
    """The scale of each axis, as a float32. One that is not positive stands for none."""
    return resampling.as_float32((scale, scale)) if scale > 0 else ()


def _forward(
    X: Symbol,
    OutSize: Symbol | None = None,
    SizeTensor: Symbols = (),
    Scale: Symbol | None = None,
    *,
    data_layout: str = "NCHW",
    out_h: int = 0,
    out_w: int = 0,
    scale: float = 0.0,
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Symbol:
    if X.ndim != 4:
        raise ValueError(f"X must be 4-D, but is {X.type}")
    if Scale and Scale.shape not in ((), (1,)):
        raise ValueError(f"Scale must have one element, but is {Scale.type}")
    size = SizeTensor or OutSize
    if not size and (Scale or scale > 0):
        size = resampling.scaled_size(X, [Scale] if Scale else [], _factors(scale), data_layout)
    how = Sampling(data_layout, interp_method, align_corners, align_mode)
    return resampling.resize(X, overridden((out_h, out_w), size), (), (), how)


def _backward(
    X: Symbol,
    Out_GRAD: Symbol,
    *,
    data_layout: str = "NCHW",
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Symbol:
    how = Sampling(data_layout, interp_method, align_corners, align_mode)
    return resampling.resize_grad(X, Out_GRAD, (), (), how)


def _sampling(op: "Legacy.nearest_interp | Legacy.nearest_interp_grad") -> dict[str, object]:
    names = ("interp_method", "align_corners", "align_mode")
    return {"data_format": op.data_layout, **{name: getattr(op, name) for name in names}}


def _size(build: Build, op: "Legacy.nearest_interp") -> dict[str, object]:
    """Arguments that give the successor this op's size, and no scale that would move a pixel."""
    if op.SizeTensor or op.OutSize is not None:
        return {"size_tensor": op.SizeTensor, "out_size": op.OutSize}
    if op.Scale is None:
        factors = _factors(op.scale)
        if all(factor.is_integer() for factor in factors):  # none, or nothing is rounded
            return {"out_h": op.out_h, "out_w": op.out_w, "scale": factors}
        height, width = resampling.scaled_size(op.X.symbol, [], factors, op.data_layout).known or (
            None,
            None,
        )
        if None not in (height, width):
            return {"out_h": height, "out_w": width}
    axes = resampling.spatial_axes(4, op.data_layout)
    old = build("pd_op.slice", build(shape_op, op.X), [axes.start], [axes.stop], axes=[0])
    old = build(pir_cast, old, dtypes.float32 if op.Scale is None else op.Scale.dtype)
    new = build(scale_op, old, op.scale if op.Scale is None else op.Scale)
    return {"out_size": build(pir_cast, new, dtypes.int32)}


def _retire(method: str, successor: RegularOp[..., Symbol]) -> None:
    name, taken = f"{method}_interp", resampling.DTYPES[method]
    legacy = legacy_op(name, retired=True, dtypes=taken, ignores={"out_d": None})(_forward)
    legacy_grad = legacy.gradient_op("X")(_backward)
    legacy.record(*RETIRED_HISTORY)

    @to_pir(legacy, successor)
    def _(build: Build, op: Legacy.nearest_interp) -> Operand:
        return build(successor, op.X, **_size(build, op), **_sampling(op))

    @to_pir(legacy_grad)
    def _(build: Build, op: Legacy.nearest_interp_grad) -> Operand:
        return build(f"{successor.name}_grad", op.X, op.Out_GRAD, **_sampling(op))


for _method in ("nearest", "bilinear"):
    _retire(_method, BY_METHOD[_method])

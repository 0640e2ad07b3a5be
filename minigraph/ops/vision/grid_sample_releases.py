"""The nearest pixel of `grid_sample`, in the files of releases before 3.2.

Ops work out the pixel as the source release would, and the op then gets the pixel's centre, about
which all releases agree.
"""

from functools import partial

import numpy as np

from minigraph.core.dtypes import DType, float32, float64
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import CaseView, Changed, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.kernels.vision.warping import Sampling, axes_of
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.vision.grid_sample import grid_sample_op


def _picks_another_pixel(op: CaseView) -> bool:
    if op.mode != "nearest":
        return False
    with np.errstate(all="ignore"):
        axes = axes_of(np, op.X, op.Grid, Sampling(op.mode, op.padding_mode, op.align_corners))
        return any(
            (points % 1 == 0.5).any()
            or (op.X.ndim == 5 and ((points < 0) | (points > size - 1)).any())
            for (points, _), size in zip(axes, op.X.shape[2:], strict=True)
        )


_TIES_TO_EVEN = Changed(
    (3, 2),
    "`grid_sample` takes the even pixel of two that are as near, and in 3-D all of an outer voxel",
    "F.grid_sample(float32([[[[[1, 2, 4]]]]]), float32([[[[[-0.5, 0, 0], [1.25, 0, 0]]]]]), "
    "'nearest')",
    before="float32 1x1x1x1x2 [2, 0]",
    after="float32 1x1x1x1x2 [1, 4]",
    shows=(Symptom("differs", _picks_another_pixel),),
)
grid_sample_op.record(_TIES_TO_EVEN)


class _Arithmetic:
    """PIR ops by their short names, where a number is a tensor of the grid's dtype."""

    def __init__(self, build: Build, like: Operand) -> None:
        self._build, self._dtype = build, like.dtype

    def __call__(self, name: str, *operands: Operand | float) -> Operand:
        tensors = (
            each if isinstance(each, Operand) else self._build("pd_op.full", [1], each, self._dtype)
            for each in operands
        )
        return self._build(f"pd_op.{name}", *tensors)


def _points(do: _Arithmetic, grid: Operand, sizes: Operand, op: OpView) -> Operand:
    """In pixels, by the kernel's own steps, since another rounding could pick another one."""
    margin, span = (0.0, do("subtract", sizes, 1)) if op.align_corners else (0.5, sizes)
    points = do("subtract", do("multiply", do("add", grid, 1), do("multiply", span, 0.5)), margin)
    if op.padding_mode != "reflection":
        return points
    period = do("maximum", do("multiply", span, 2), 1)
    far = do("abs", do("add", points, margin))
    ahead = do("subtract", far, do("multiply", do("floor", do("divide", far, period)), period))
    return do("subtract", do("minimum", ahead, do("subtract", period, ahead)), margin)


def _rounded(do: _Arithmetic, points: Operand, to_even: bool) -> Operand:
    """A tie goes to the even pixel, or else away from 0."""
    low = do("floor", points)
    rest = do("subtract", points, low)
    oddness = do("subtract", low, do("multiply", do("floor", do("multiply", low, 0.5)), 2))
    tie_rises = do("greater_than", oddness if to_even else points, 0)
    rises = do("logical_and", do("greater_equal", rest, 0.5), tie_rises)
    return do(
        "where", do("logical_or", do("greater_than", rest, 0.5), rises), do("add", low, 1), low
    )


def _snapped(build: Build, x: Operand, grid: Operand, op: OpView, is_since_3_2: bool) -> Operand:
    """A grid for unaligned corners and a padding of zeros."""
    do, shape = _Arithmetic(build, grid), build("pd_op.shape", x)
    lengths = [build("pd_op.slice", shape, [n], [n + 1], axes=[0]) for n in range(2, x.ndim)]
    sizes = build("pd_op.cast", build("pd_op.concat", lengths[::-1], 0), grid.dtype)
    points = _points(do, grid, sizes, op)
    pixels = _rounded(do, points, to_even=is_since_3_2)
    # An outer pixel is met a quarter in from its centre, beyond which a voxel may count as outside.
    last = do("maximum", do("subtract", sizes, 1.25), 0)
    aims = do("minimum", do("maximum", pixels, 0.25), last)
    if op.padding_mode == "zeros":
        judged = pixels if is_since_3_2 or x.ndim == 4 else points
        sides = do("greater_equal", judged, 0), do("less_equal", judged, do("subtract", sizes, 1))
        aims = do("where", do("logical_and", *sides), aims, build("pd_op.full_like", aims, -2))
    return do("subtract", do("divide", do("add", do("multiply", aims, 2), 1), sizes), 1)


def _at_centres(is_since_3_2: bool, build: Build, op: OpView) -> Operand | None:
    if op.mode != "nearest":
        return None
    build = in_pir_terms(build)

    def cast(x: Operand, dtype: DType) -> Operand:
        return x if x.dtype is dtype else build("pd_op.cast", x, dtype)

    given = (op.x, op.grid) if hasattr(op, "x") else (op.X, op.Grid)
    x, grid = (cast(each, float64 if each.dtype is float64 else float32) for each in given)
    grid = _snapped(build, x, grid, op, is_since_3_2)
    return cast(build(grid_sample_op, x, grid, "nearest", "zeros", False), given[0].dtype)


for _form in (grid_sample_op, grid_sample_op.legacy):
    _form.read_as(_TIES_TO_EVEN)(partial(_at_centres, False))
    _form.written_as(_TIES_TO_EVEN)(partial(_at_centres, True))

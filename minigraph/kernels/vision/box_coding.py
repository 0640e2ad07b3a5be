"""Boxes as offsets from priors: a shift in units of the prior's size, and the log of a zoom."""

import math
from typing import NamedTuple

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import narrow, widen
from minigraph.kernels.vision.boxes import Reals
from minigraph.kernels.vision.regions import require_boxes
from minigraph.tracing import Array, Arrays, Backend, Rule, Symbol, kernel

ENCODE, DECODE = "encode_center_size", "decode_center_size"


class Coding(NamedTuple):
    """In decoding, the priors are repeated along `axis` of the offsets."""

    code_type: str
    normalized: bool
    axis: int
    variance: Reals

    def result_shape(self, priors: Shape, variances: list[Shape], targets: Shape) -> Shape:
        require_boxes(priors, "prior_box")
        if self.variance and (variances or len(self.variance) != 4):
            raise ValueError("the variances must be either a tensor or 4 numbers")
        for shape in (shape for shape in variances if not shapes.compatible(shape, priors)):
            raise ValueError(
                f"prior_box_var must have the shape {list(priors)}, but has {list(shape)}"
            )
        if self.code_type == ENCODE:
            require_boxes(targets, "target_box")
            return targets[0], priors[0], 4
        if self.code_type != DECODE:
            raise ValueError(f"code_type must be {ENCODE} or {DECODE}, but is {self.code_type!r}")
        if self.axis not in (0, 1):
            raise ValueError(f"axis must be 0 or 1, but is {self.axis}")
        wanted = (priors[0], OPEN, 4) if self.axis else (OPEN, priors[0], 4)
        if not shapes.compatible(targets, wanted):
            raise ValueError(
                f"target_box must have the shape {list(wanted)}, but has {list(targets)}"
            )
        return shapes.common([targets, wanted])


def extents(boxes: Array, normalized: bool) -> Array:
    """Widths and heights. A box in pixels includes its last row and column."""
    return boxes[..., 2:] - boxes[..., :2] + (not normalized)


def decoded(
    xp: Backend, priors: Array, offsets: Array, normalized: bool, most_zoom: float = math.inf
) -> Array:
    sizes = extents(priors, normalized)
    centres = offsets[..., :2] * sizes + (priors[..., :2] + sizes / 2)
    halves = xp.exp(xp.minimum(offsets[..., 2:], math.log(most_zoom))) * sizes / 2
    return xp.concatenate([centres - halves, centres + halves - (not normalized)], -1)


def _encoded(xp: Backend, priors: Array, boxes: Array, normalized: bool) -> Array:
    sizes = extents(priors, normalized)
    shifts = (boxes[..., 2:] + boxes[..., :2]) / 2 - (priors[..., :2] + sizes / 2)
    return xp.concatenate([shifts / sizes, xp.log(abs(extents(boxes, normalized) / sizes))], -1)


def _infer(priors: Symbol, variances: list[Symbol], targets: Symbol, how: Coding) -> TensorType:
    shape = how.result_shape(priors.shape, [each.shape for each in variances], targets.shape)
    return TensorType(same_dtype((priors, *variances, targets), FLOATS), shape)


@kernel(Rule(_infer, FLOATS))
def box_coder(xp: Backend, priors: Array, variances: Arrays, targets: Array, how: Coding) -> Array:
    how.result_shape(priors.shape, [each.shape for each in variances], targets.shape)
    bases, wide = widen(priors), widen(targets)
    units = widen(variances[0]) if variances else xp.asarray([how.variance or [1] * 4], wide.dtype)
    if how.code_type == ENCODE:
        return narrow(_encoded(xp, bases, wide[:, None], how.normalized) / units, priors)
    if how.axis:
        bases, units = bases[:, None], units[:, None]
    return narrow(decoded(xp, bases, units * wide, how.normalized), priors)

"""prior_box."""

from typing import Any

from minigraph.ir.common import kinds
from minigraph.kernels.vision import boxes
from minigraph.kernels.vision.boxes import Priors, Reals
from minigraph.ops.toolkit import Numbers, Operand, Symbol, api, correspond, emit, legacy_op, pir_op


def _reals(name: str, given: object) -> Reals:
    numbers = given if isinstance(given, list | tuple) else [given]
    return tuple(float(kinds.accept(f"each of {name}", kinds.real, n)) for n in numbers)


def _priors(*attributes: Any) -> Priors:
    lists: Any = map(_reals, Priors._fields, attributes[:4])
    return Priors(*lists, *attributes[4:])


@legacy_op("prior_box", "Boxes Variances", differentiable=False)
def legacy_prior_box(
    Input: Symbol,
    Image: Symbol,
    *,
    min_sizes: Numbers,
    max_sizes: Numbers = (),
    aspect_ratios: Numbers = (),
    variances: Numbers = (),
    flip: bool = True,
    clip: bool = True,
    step_w: float = 0.0,
    step_h: float = 0.0,
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
) -> Any:
    placing = (flip, clip, step_w, step_h, offset, min_max_aspect_ratios_order)
    priors = _priors(min_sizes, max_sizes, aspect_ratios, variances, *placing)
    return boxes.prior_box(Input, Image, priors)


@pir_op("pd_op.prior_box", "out var", differentiable=False)
def pir_prior_box(
    input: Symbol,
    image: Symbol,
    *,
    min_sizes: Numbers,
    max_sizes: Numbers = (),
    aspect_ratios: Numbers = (),
    variances: Numbers = (),
    flip: bool = True,
    clip: bool = True,
    step_w: float = 0.0,
    step_h: float = 0.0,
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
) -> Any:
    placing = (flip, clip, step_w, step_h, offset, min_max_aspect_ratios_order)
    priors = _priors(min_sizes, max_sizes, aspect_ratios, variances, *placing)
    return boxes.prior_box(input, image, priors)


correspond(
    legacy_prior_box,
    pir_prior_box,
    input="Input",
    image="Image",
    **{name: name for name in Priors._fields},
)


@api
def prior_box(
    input: Operand,
    image: Operand,
    min_sizes: object,
    max_sizes: object = None,
    aspect_ratios: object = (1.0,),
    variance: object = (0.1, 0.1, 0.2, 0.2),
    flip: bool = False,
    clip: bool = False,
    steps: object = (0.0, 0.0),
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
    name: str | None = None,
) -> Any:
    """SSD's boxes for each cell of `input`, and their variances, both [H, W, boxes, 4].

    `steps` is the distance between cells, across and down; if either is 0 they span `image`.
    """
    if len(distances := _reals("steps", steps)) != 2:
        raise ValueError(f"steps must be a width and a height, but is {steps!r}")
    lists = (
        _reals("min_sizes", min_sizes),
        _reals("max_sizes", () if max_sizes is None else max_sizes),
        _reals("aspect_ratios", aspect_ratios),
        _reals("variance", variance),
    )
    placing = (flip, clip, *distances, offset, min_max_aspect_ratios_order)
    return emit(pir_prior_box, input, image, *lists, *placing, name=name)

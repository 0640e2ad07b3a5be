"""prior_box."""

from collections.abc import Sequence

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common import kinds
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.common.kinds import Numbers
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.kernels.vision import boxes
from minigraph.kernels.vision.boxes import Priors, Reals
from minigraph.tracing import Symbol


def reals(name: str, given: object) -> Reals:
    numbers = given if isinstance(given, list | tuple) else [given]
    return tuple(float(kinds.accept(f"each of {name}", kinds.real, n)) for n in numbers)


@op(
    "prior_box",
    "out var",
    legacy=LegacyForm(outputs="Boxes Variances"),
    dtypes=FLOATS,
    differentiable=False,
)
def prior_box_op(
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
) -> tuple[Symbol, ...]:
    sizes = reals("min_sizes", min_sizes), reals("max_sizes", max_sizes)
    lists = *sizes, reals("aspect_ratios", aspect_ratios), reals("variances", variances)
    priors = Priors(*lists, flip, clip, step_w, step_h, offset, min_max_aspect_ratios_order)
    return boxes.prior_box(input, image, priors)


prior_box_op.record(
    Fault(
        "`prior_box` gives zeros for an empty batch or no channels, though it reads only sizes",
        "paddle.vision.ops.prior_box(float32(counting(1, 0, 1, 1)), float32([[[[1]]]]), [1.0])[0]",
        paddle2="float32 1x1x1x4 [0, 0, 1, 1]",
        paddle3="float32 1x1x1x4 [0, 0, 0, 0]",
        minigraph="float32 1x1x1x4 [0, 0, 1, 1]",
        shows=(Symptom("differs", lambda op: not (op.Input.size and op.Image.size), since=(3, 1)),),
    )
)


@export("vision.ops")
def prior_box(
    input: Operand,
    image: Operand,
    min_sizes: float | Sequence[float],
    max_sizes: float | Sequence[float] | None = None,
    aspect_ratios: float | Sequence[float] = (1.0,),
    variance: Sequence[float] = (0.1, 0.1, 0.2, 0.2),
    flip: bool = False,
    clip: bool = False,
    steps: Sequence[float] = (0.0, 0.0),
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
    name: str | None = None,
) -> tuple[Operand, ...]:
    """SSD's boxes for each cell of `input`, and their variances, both [H, W, boxes, 4].

    `steps` is the distance between cells, across and down; if either is 0 they span `image`.
    """
    if len(distances := reals("steps", steps)) != 2:
        raise ValueError(f"steps must be a width and a height, but is {steps!r}")
    lists = (
        reals("min_sizes", min_sizes),
        reals("max_sizes", () if max_sizes is None else max_sizes),
        reals("aspect_ratios", aspect_ratios),
        reals("variance", variance),
    )
    placing = (flip, clip, *distances, offset, min_max_aspect_ratios_order)
    return emit(prior_box_op, input, image, *lists, *placing, name=name)

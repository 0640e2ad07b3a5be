"""yolo_box in the files of Paddle 1."""

from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.vision.yolo_box import yolo_box_op

_ANY_GRID = Changed(
    (2, 0),
    "`yolo_box` divides an image's width by the number of columns, and not of rows",
    "paddle.vision.ops.yolo_box(float32(np.zeros((1, 6, 1, 2))), int32([[8, 8]]), [1, 1], 1, "
    "0.25, 2)[0][0, 0]",
    before="float32 [2, 2, 6, 6]",
    after="float32 [1, 2, 3, 6]",
    before_in=(1, 8),
)
yolo_box_op.record(_ANY_GRID)


@yolo_box_op.legacy.read_as(_ANY_GRID)
def _(build: Build, op: Legacy.yolo_box) -> tuple[Operand, Operand] | None:
    """Before it is clipped, each box is stretched by columns / rows."""
    if op.X.ndim != 4 or op.X.shape[2] == op.X.shape[3] != OPEN:
        return None
    boxes, scores = build(yolo_box_op.legacy, **vars(op) | {"clip_bbox": False})
    in_pir = in_pir_terms(build)

    def part(x: Operand, axis: int, start: int, end: int) -> Operand:
        return in_pir("pd_op.slice", x, [start], [end], axes=[axis])

    sizes = in_pir("pd_op.cast", in_pir("pd_op.shape", op.X), boxes.dtype)
    rows = part(sizes, 0, 2, 3)
    stretch = in_pir("pd_op.divide", in_pir("pd_op.concat", [part(sizes, 0, 3, 4), rows]), rows)
    low, high = (in_pir("pd_op.multiply", part(boxes, 2, n, n + 2), stretch) for n in (0, 2))
    if op.clip_bbox:
        image = in_pir("pd_op.concat", [part(op.ImgSize, 1, n, n + 1) for n in (1, 0)], 1)
        last = in_pir("pd_op.scale", in_pir("pd_op.cast", image, boxes.dtype), 1.0, -1.0)
        low = in_pir("pd_op.relu", low)
        high = in_pir("pd_op.minimum", high, in_pir("pd_op.unsqueeze", last, [1]))
    return in_pir("pd_op.concat", [low, high], 2), scores

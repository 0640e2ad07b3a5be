import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

DEFAULTS = {
    "min_sizes": [2.1, 4.0],
    "max_sizes": [5.3, 10.0],
    "aspect_ratios": [2.2],
    "variances": [0.1, 0.15, 0.2, 0.25],
    "flip": False,
    "clip": False,
    "step_w": 0.0,
    "step_h": 0.0,
    "offset": 0.5,
    "min_max_aspect_ratios_order": False,
}
HEIGHT, WIDTH = 10, 14


def priors(Input, ratios, **attrs):
    (rows, columns), extents = Input.shape[2:], []
    for i, least in enumerate(attrs["min_sizes"]):
        first, *others = [(least * ratio**0.5, least / ratio**0.5) for ratio in ratios]
        square = [((least * attrs["max_sizes"][i]) ** 0.5,) * 2] if attrs["max_sizes"] else []
        others = square + others if attrs["min_max_aspect_ratios_order"] else others + square
        extents += [first, *others]
    boxes = np.zeros((rows, columns, len(extents), 4))
    for row, column, k in np.ndindex(boxes.shape[:3]):
        steps = attrs["step_w"], attrs["step_h"]
        across, down = steps if all(steps) else (WIDTH / columns, HEIGHT / rows)
        x, y = (column + attrs["offset"]) * across, (row + attrs["offset"]) * down
        w, h = extents[k]
        boxes[row, column, k] = x - w / 2, y - h / 2, x + w / 2, y + h / 2
    boxes /= [WIDTH, HEIGHT, WIDTH, HEIGHT]
    return boxes.clip(0, 1) if attrs["clip"] else boxes, np.full(boxes.shape, attrs["variances"])


def prior_box(x, image, min_sizes, max_sizes, ratios, variances, flip, clip, w, h, offset, order):
    lists = (min_sizes, max_sizes, ratios, variances)
    return paddle.vision.ops.prior_box(x, image, *lists, flip, clip, [w, h], offset, order)


def case(label, ratios=(1, 2.2), Input=(1, 2, 2, 3), **attrs):
    """`ratios` are those that the boxes must have, in order."""
    image = (1, 1, HEIGHT, WIDTH)
    return Case(label, Input=Input, Image=image, **DEFAULTS | attrs).means(ratios=ratios)


def call(arguments, x=(1, 1, 2, 3)):
    return Call(f"paddle.vision.ops.prior_box(x, image, {arguments})", x=x, image=(1, 1, 20, 36))


TestPriorBox = op_cases(
    "prior_box",
    prior_box,
    case("two sizes"),
    case("flip without repeats", [1, 2, 0.5, 3, 1 / 3], aspect_ratios=[2, 1, 0.5, 3], flip=True),
    case("squares first", min_max_aspect_ratios_order=True),
    case("no max sizes", [1], max_sizes=[], aspect_ratios=[]),
    case("clipped", clip=True),
    case("steps", step_w=3.1, step_h=4.3, offset=0.3),
    case("one step is not enough", step_w=3.1),
    case("no channels", Input=(1, 0, 2, 3)),
    case("no cells", Input=(1, 2, 0, 3)),
    call("[2.0, 4.0]"),
    call("[2.0, 4.0], [5.0, 9.0], [2.0, 1.0, 0.5, 3.0], flip=True"),
    call("[2.0, 4.0], [5.0, 9.0], [2.0], min_max_aspect_ratios_order=True"),
    call("[2.0, 4.0], steps=[3.0, 40.0], offset=0.25, clip=True"),
    call("[2.0, 4.0], steps=[3.0, 0.0]"),
    Call("paddle.vision.ops.prior_box(data([1, 1, -1, 3]), data([1, 3, -1, -1]), 2, 4, 2)").infers(
        [-1, 3, 3, 4], [-1, 3, 3, 4]
    ),
    call("2", x=(2, 2)).raises(ValueError, "input and image must be 4-D"),
    call("[]").raises(ValueError, "min_sizes must not be empty"),
    call("[1j]").raises(TypeError, "each of min_sizes"),
    call("2, max_sizes=[3, 4]").raises(ValueError, "as long as min_sizes"),
    call("2, max_sizes=2").raises(ValueError, "must exceed its min size"),
    call("2, aspect_ratios=0, flip=True").raises(ValueError, "aspect_ratios must be positive"),
    call("2, variance=0.1").raises(ValueError, "must be 4 variances"),
    call("2, steps=1").raises(ValueError, "steps must be a width and a height"),
    call("2, steps=[1, -1]").raises(ValueError, "steps must not be negative"),
    reference=priors,
)

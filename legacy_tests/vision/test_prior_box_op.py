import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, sample
from minigraph.testing import OpTest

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


def priors(rows, columns, ratios, attrs):
    extents = []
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
    return boxes.clip(0, 1) if attrs["clip"] else boxes


def prior_box(x, image, min_sizes, max_sizes, ratios, variances, flip, clip, w, h, offset, order):
    lists = (min_sizes, max_sizes, ratios, variances)
    return paddle.vision.ops.prior_box(x, image, *lists, flip, clip, [w, h], offset, order)


class TestPriorBox(OpTest):
    op_type = "prior_box"
    python_api = prior_box

    def check(self, ratios, attrs, dtype="float64", grid=(2, 3)):
        image = sample((1, 1, HEIGHT, WIDTH), dtype)
        self.inputs = {"Input": sample((1, 2, *grid), dtype), "Image": image}
        self.attrs = DEFAULTS | attrs
        boxes = priors(*grid, ratios, self.attrs)
        self.outputs = {"Boxes": boxes, "Variances": np.full(boxes.shape, self.attrs["variances"])}
        self.check_output()

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check([1, 2.2], {}, dtype)

    @cases(
        flipped_without_repeats=(
            [1, 2, 0.5, 3, 1 / 3],
            {"aspect_ratios": [2, 1, 0.5, 3], "flip": True},
        ),
        squares_first=([1, 2.2], {"min_max_aspect_ratios_order": True}),
        no_max_sizes=([1], {"max_sizes": [], "aspect_ratios": []}),
        clipped=([1, 2.2], {"clip": True}),
        steps=([1, 2.2], {"step_w": 3.1, "step_h": 4.3, "offset": 0.3}),
        one_step_is_not_enough=([1, 2.2], {"step_w": 3.1}),
    )
    def test_attributes(self, ratios, attrs):
        self.check(ratios, attrs)

    def test_no_cells(self):
        self.check([1, 2.2], {}, grid=(0, 3))

import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise
from minigraph.testing import OpTest

DEFAULTS = {
    "score_threshold": 0.25,
    "nms_top_k": -1,
    "keep_top_k": -1,
    "nms_threshold": 0.4,
    "normalized": True,
    "nms_eta": 1.0,
    "background_label": -1,
}


def overlap(a, b, normalized):
    def area(left, top, right, bottom):
        extra = 0 if normalized else 1
        return (
            0 if right < left or bottom < top else (right - left + extra) * (bottom - top + extra)
        )

    if any(a[:2] > b[2:]) or any(b[:2] > a[2:]):
        return 0
    shared = area(*np.maximum(a, b)[:2], *np.minimum(a, b)[2:])
    with np.errstate(invalid="ignore"):
        return shared / np.float64(area(*a) + area(*b) - shared)


def detections(boxes, scores, attrs):
    """(class, box) pairs by class and then by score, from boxes and scores by class and box."""

    def best(pairs, count):
        return sorted(pairs, key=lambda pair: -scores[pair])[: None if count < 0 else count]

    found = []
    for label in sorted(set(range(len(scores))) - {attrs["background_label"]}):
        kept, threshold = [], attrs["nms_threshold"]
        likely = [(label, i) for i, s in enumerate(scores[label]) if s > attrs["score_threshold"]]
        for pair in best(likely, attrs["nms_top_k"]):
            if all(overlap(boxes[pair], boxes[k], attrs["normalized"]) <= threshold for k in kept):
                kept.append(pair)
                threshold *= attrs["nms_eta"] if threshold > 0.5 else 1
        found += kept
    return sorted(best(found, attrs["keep_top_k"]), key=lambda pair: pair[0])


def outputs(images):
    """From a list for each image of (index, class, score, box)."""
    rows = [row for image in images for row in image]
    return {
        "Out": np.array([[label, score, *box] for _, label, score, box in rows]).reshape(-1, 6),
        "Index": np.array([row[0] for row in rows], "int32").reshape(-1, 1),
        "NmsRoisNum": np.array([len(image) for image in images], "int32"),
    }


def crowd(*shape):
    corners = np.random.uniform(0, 2, (*shape, 2))
    return np.concatenate([corners, corners + np.random.uniform(1, 4, (*shape, 2))], -1)


def tied_scores(*shape):
    return np.random.randint(1, 8, shape) / 8


class Suppression:
    """What both ops have in common."""

    def check(self, boxes, scores, **attrs):
        self.inputs, self.attrs = {"BBoxes": boxes, "Scores": scores}, DEFAULTS | attrs
        images = []
        for n, (own, rated) in enumerate(zip(precise(boxes), precise(scores), strict=True)):
            found = detections(np.stack([own] * len(rated)), rated, self.attrs)
            images.append([(n * len(own) + i, c, rated[c, i], own[i]) for c, i in found])
        self.outputs = {k: v for k, v in outputs(images).items() if k in self.slots}
        self.check_output()

    @cases(
        best_of_each_class=({"nms_top_k": 3, "background_label": 1},),
        best_of_each_image=({"keep_top_k": 5, "normalized": False},),
        shrinking_threshold=({"nms_threshold": 0.9, "nms_eta": 0.7},),
        nothing_detected=({"score_threshold": 0.875},),
    )
    def test_attributes(self, attrs):
        self.check(crowd(2, 20), tied_scores(2, 3, 20), **attrs)

    @cases(at=(0.0,), just_past=(1e-12,))
    def test_thresholds_beside_the_values(self, step):
        """The second box overlaps the first by 0.5, and the third scores 0.25."""
        boxes = np.array([[[0.0, 0, 2, 2], [0, 0, 2, 1], [5, 5, 6, 6]]])
        scores = np.array([[[0.9, 0.8, 0.25]]])
        self.check(boxes, scores, score_threshold=0.25 - step, nms_threshold=0.5 - step)

    def test_zero_score_is_not_above_a_zero_threshold(self):
        self.check(crowd(1, 1), np.array([[[0.0], [0.5]]]), score_threshold=0.0)

    def test_nan_score_is_no_detection(self):
        self.check(crowd(1, 2), np.array([[[np.nan, 0.5]]]))

    def test_threshold_shrinks_in_double_precision(self):
        boxes = np.array([[[0.0, 0, 2, 2], [0, 0, 2, 1]]])
        self.check(boxes, np.array([[[0.9, 0.8]]]), nms_threshold=1.0, nms_eta=0.5 - 1e-12)


class TestMulticlassNms3(Suppression, OpTest):
    op_type = "multiclass_nms3"
    python_api = paddle._C_ops.multiclass_nms3
    slots = ("Out", "Index", "NmsRoisNum")

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(crowd(2, 8).astype(dtype), tied_scores(2, 2, 8).astype(dtype))

    def test_areas_beyond_float16(self):
        self.check((crowd(1, 8) * 300).astype("float16"), tied_scores(1, 1, 8).astype("float16"))

    def test_degenerate_boxes(self):
        """The two points overlap by 0 / 0, which is not at most the threshold."""
        boxes = np.array([[[1.0, 1, 1, 1], [1, 1, 1, 1], [9, 9, 7, 7], [6, 6, 10, 10]]])
        self.check(boxes, np.array([[[0.9, 0.8, 0.7, 0.6]]]))

    @cases(no_images=(0, 4), no_boxes=(2, 0))
    def test_empty(self, batch, count):
        self.check(crowd(batch, count), tied_scores(batch, 2, count))

    def test_a_box_for_each_class_and_region(self):
        boxes, scores, counts = crowd(14, 3), tied_scores(14, 3), np.array([8, 0, 6], "int32")
        self.inputs = {"BBoxes": boxes, "Scores": scores, "RoisNum": counts}
        self.attrs = DEFAULTS | {"keep_top_k": 6}
        images = []
        for start, stop in [(0, 8), (8, 8), (8, 14)]:
            found = detections(boxes[start:stop].swapaxes(0, 1), scores[start:stop].T, self.attrs)
            pairs = sorted((c, start + i) for c, i in found)
            images.append([(3 * i + c, c, scores[i, c], boxes[i, c]) for c, i in pairs])
        self.outputs = outputs(images)
        self.check_output()


class TestMulticlassNms(Suppression, OpTest):
    op_type = "multiclass_nms"
    slots = ("Out",)

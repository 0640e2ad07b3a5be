import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from legacy_tests.vision.detections import crowd, distinct_scores, listed, overlap
from minigraph.testing import Call, Case, op_cases

DEFAULTS = {
    "score_threshold": 0.25,
    "nms_top_k": -1,
    "keep_top_k": -1,
    "post_threshold": 0.125,
    "use_gaussian": False,
    "gaussian_sigma": 2.0,
    "background_label": -1,
    "normalized": True,
}


def best(items, score_of, count):
    return sorted(items, key=lambda item: -score_of(item))[: None if count < 0 else count]


def decays(boxes, attrs):
    worst = []  # each earlier box's own overlap
    for n, box in enumerate(boxes):
        overlaps = [overlap(box, better, attrs["normalized"]) for better in boxes[:n]]
        pairs = list(zip(overlaps, worst, strict=True))
        if attrs["use_gaussian"]:
            yield min([1, *(math.exp((w**2 - o**2) * attrs["gaussian_sigma"]) for o, w in pairs)])
        else:
            yield min([1, *((1 - o) / (1 - w) for o, w in pairs if w < 1)])
        worst.append(max([0, *overlaps]))


def decayed(BBoxes, Scores, **attrs):
    images = []
    for n, (boxes, rated) in enumerate(zip(BBoxes, Scores, strict=True)):
        rows = []
        for label in sorted(set(range(len(rated))) - {attrs["background_label"]}):
            likely = [i for i, s in enumerate(rated[label]) if s > attrs["score_threshold"]]
            ranked = best(likely, rated[label].item, attrs["nms_top_k"])
            for i, decay in zip(ranked, decays(boxes[ranked], attrs), strict=True):
                if (score := decay * rated[label, i]) > attrs["post_threshold"]:
                    rows.append((n * len(boxes) + i, label, score, *boxes[i]))
        images.append(best(rows, lambda row: row[2], attrs["keep_top_k"]))
    return listed(images)


def case(label, boxes=crowd(2, 6), scores=(2, 3, 6), **changes):  # noqa: B008
    return Case(label, BBoxes=boxes, Scores=scores, **DEFAULTS | changes)


# The second box overlaps the first by 0.5.
THREE = [[[0, 0, 2, 2], [0, 0, 2, 1], [5, 5, 6, 6]]], [[[1, 0.75, 0.25]]]
# Twins overlap by 1, and points by 0 / 0.
TWINS = [[[0, 0, 2, 2], [0, 0, 2, 2], [0, 0, 2, 1], [7, 7, 7, 7], [7, 7, 7, 7]]]

TestMatrixNms = op_cases(
    "matrix_nms",
    paddle._C_ops.matrix_nms,
    case("linear"),
    case("gaussian", use_gaussian=True, gaussian_sigma=1.3),
    case("best of each class", nms_top_k=2, background_label=1),
    case("best of each image", keep_top_k=5, normalized=False),
    case("nothing detected", score_threshold=1.0),
    case("only background", scores=(2, 1, 6), background_label=0),
    case("at the thresholds", *THREE, post_threshold=0.375),
    case("just past them", *THREE, score_threshold=0.25 - 1e-12, post_threshold=0.25 - 1e-12),
    case("0 is not above 0", crowd(1, 2), [[[0, 0.5]]], score_threshold=0.0, post_threshold=-1.0),
    case("nan is no detection", crowd(1, 3), [[[nan, 0.5, nan]]]),
    case("twins", TWINS, [[[0.9, 0.8, 0.7, 0.6, 0.5]]]),
    case("ties", [[[n, 0, n + 0.5, 1] for n in range(3)]], [[[0.5] * 3] * 2]),
    case("no boxes", crowd(2, 0), (2, 2, 0)),
    Call(
        "paddle.vision.ops.matrix_nms(b, s, 0.5, 0.0, -1, -1, return_index=True)",
        b=THREE[0],
        s=[[[1, 1, 1], [1, 0.75, 0.25]]],
    ).gives([[1, 1, 0, 0, 2, 2], [1, 0.375, 0, 0, 2, 1]], np.int32([2]), np.int32([[0], [1]])),
    case("flat scores", scores=(2, 6)).raises(ValueError, "scores must be 3-D"),
    case("polygons", (2, 6, 8)).raises(ValueError, r"bboxes must have the shape \[2, 6, 4\]"),
    reference=decayed,
    sampler=distinct_scores,
)

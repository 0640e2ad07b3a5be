from itertools import pairwise

import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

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


def suppressed(BBoxes, Scores, RoisNum=None, **attrs):
    images = []  # for each, its rows of (index, class, score, *box)
    if RoisNum is None:
        for n, (own, rated) in enumerate(zip(BBoxes, Scores, strict=True)):
            found = detections(np.stack([own] * len(rated)), rated, attrs)
            images.append([(n * len(own) + i, c, rated[c, i], *own[i]) for c, i in found])
    else:
        classes = Scores.shape[1]
        for start, stop in pairwise([0, *RoisNum.cumsum()]):
            found = detections(BBoxes[start:stop].swapaxes(0, 1), Scores[start:stop].T, attrs)
            pairs = sorted((c, start + i) for c, i in found)
            images.append([(classes * i + c, c, Scores[i, c], *BBoxes[i, c]) for c, i in pairs])
    rows = np.reshape([row for image in images for row in image], (-1, 7))
    return rows[:, 1:], rows[:, :1].astype("int32"), np.int32([*map(len, images)])


def crowd(*shape, zoom=1):
    def boxes(dtype):
        corners = np.random.uniform(0, 2, (*shape, 2))
        ends = corners + np.random.uniform(1, 4, corners.shape)
        return (zoom * np.concatenate([corners, ends], -1)).astype(dtype)

    return boxes


def tied_scores(shape, dtype):
    return (np.random.randint(1, 8, shape) / 8).astype(dtype)


def case(label, boxes, scores, **arguments):
    return Case(label, BBoxes=boxes, Scores=scores, **DEFAULTS | arguments)


def call(boxes, scores, more=""):
    return Call(f"paddle.vision.ops.multiclass_nms(b, s, 0.1, -1, -1{more})", b=boxes, s=scores)


MANY = crowd(2, 20), (2, 3, 20)
# The second box overlaps the first by 0.5.
THREE = [[[0, 0, 2, 2], [0, 0, 2, 1], [5, 5, 6, 6]]], [[[0.9, 0.8, 0.25]]]
# The two points overlap by 0 / 0, which is not at most the threshold.
DEGENERATE = [[[1, 1, 1, 1], [1, 1, 1, 1], [9, 9, 7, 7], [6, 6, 10, 10]]]

COMMON = [
    case("ties", crowd(2, 8), (2, 2, 8)),
    case("best of each class", *MANY, nms_top_k=3, background_label=1),
    case("best of each image", *MANY, keep_top_k=5, normalized=False),
    case("shrinking threshold", *MANY, nms_threshold=0.9, nms_eta=0.7),
    case("nothing detected", *MANY, score_threshold=0.875),
    case("at the thresholds", *THREE, score_threshold=0.25, nms_threshold=0.5),
    case("just past them", *THREE, score_threshold=0.25 - 1e-12, nms_threshold=0.5 - 1e-12),
    case("threshold shrinks in double precision", *THREE, nms_threshold=1.0, nms_eta=0.5 - 1e-12),
    case("zero is not above a zero threshold", crowd(1, 1), [[[0], [0.5]]], score_threshold=0.0),
    case("nan is no detection", crowd(1, 2), [[[nan, 0.5]]]),
]

TestMulticlassNms = op_cases(
    "multiclass_nms", None, *COMMON, reference=suppressed, sampler=tied_scores
)

TestMulticlassNms3 = op_cases(
    "multiclass_nms3",
    paddle._C_ops.multiclass_nms3,
    *COMMON,
    case("areas beyond float16", crowd(1, 8, zoom=300), (1, 1, 8)).on("float16"),
    case("degenerate boxes", DEGENERATE, [[[0.9, 0.8, 0.7, 0.6]]]),
    case("no images", crowd(0, 4), (0, 2, 4)),
    case("no boxes", crowd(2, 0), (2, 2, 0)),
    case("regions", crowd(14, 3), (14, 3), RoisNum=np.int32([8, 0, 6]), keep_top_k=6),
    # By default class 0 is the background.
    call([[[0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6]]], [[[1, 1, 1], [0.5, 0.75, 0.25], [1, 0, 0]]])
    .gives(
        [[1, 0.75, 0, 0, 4, 3], [1, 0.25, 5, 5, 6, 6], [2, 1, 0, 0, 4, 4]],
        np.int32([[1], [2], [0]]),
        np.int32([3]),
    )
    .ours_alone(),
    Call(
        "paddle.vision.ops.multiclass_nms(data([-1, -1, 4]), data([3, -1, -1]), 0.1, -1, -1)"
    ).infers([-1, 6], [-1, 1], [3]),
    *(
        call(*arguments).raises(error, message).open_sizes()
        for *arguments, error, message in [
            ((1, 5, 4), (5,), ValueError, "scores must be 2-D or 3-D"),
            ((1, 5, 4), (1, 2, 6), ValueError, r"bboxes must have the shape \[1, 6, 4\]"),
            ((2, 3, 4), (3, 2), ", rois_num=int32([2])", ValueError, "bboxes must have the shape"),
            ((2, 3, 4), (2, 3), ", rois_num=int32([2, 1])", ValueError, "there are 2 regions"),
            ((1, 5, 4), (1, 2, 5), ", rois_num=data([1])", TypeError, "rois_num"),
            ((1, 5, 8), (1, 2, 5), NotImplementedError, "polygons"),
            ((5, 2, 4), (5, 2), NotImplementedError, "LoD"),
        ]
    ),
    reference=suppressed,
    sampler=tied_scores,
)

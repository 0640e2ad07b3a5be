from itertools import pairwise

import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from legacy_tests.vision.detections import crowd, greedy, listed, overlap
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


def cross(a, b):
    return a[0] * b[1] - a[1] * b[0]


def sides(polygon):
    return pairwise([*polygon, *polygon[:1]])


def signed_area(polygon):
    return sum(cross(a, b) for a, b in sides(polygon)) / 2


def clipped(polygon, convex):
    for start, end in sides(convex):
        inside = []
        for a, b in sides(polygon):
            da, db = (cross(end - start, p - start) * signed_area(convex) for p in (a, b))
            inside += [a] if da >= 0 else []
            inside += [a + (b - a) * da / (da - db)] if da * db < 0 else []
        polygon = inside
    return polygon


def polygon_overlap(worse, better):
    """The better of the two must be convex."""
    a, b = worse.reshape(-1, 2), better.reshape(-1, 2)
    one, other, shared = (abs(signed_area(p)) for p in (a, b, clipped(a, b)))
    return shared / (one + other - shared) if one and other else 0


def detections(boxes, scores, attrs):
    """(class, box) pairs by class and then by score, from boxes and scores by class and box."""

    def best(pairs, count):
        return sorted(pairs, key=lambda pair: -scores[pair])[: None if count < 0 else count]

    def overlap_of(worse, better):
        a, b = boxes[worse], boxes[better]
        return overlap(a, b, attrs["normalized"]) if len(a) == 4 else polygon_overlap(a, b)

    found = []
    for label in sorted(set(range(len(scores))) - {attrs["background_label"]}):
        likely = [(label, i) for i, s in enumerate(scores[label]) if s > attrs["score_threshold"]]
        ranked = best(likely, attrs["nms_top_k"])
        found += greedy(ranked, overlap_of, attrs["nms_threshold"], attrs["nms_eta"])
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
    return listed(images, BBoxes.shape[2])


def ovals(*shape, vertices):
    """Convex polygons, of which some run clockwise."""

    def polygons(dtype):
        turns = np.random.uniform(0, 1, (*shape, 1)) + np.arange(vertices) / vertices
        circles = np.stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)], -1)
        stretch = np.random.uniform(1, 3, (*shape, 1, 2)) * np.random.choice(
            [-1, 1], (*shape, 1, 2)
        )
        centres = np.random.uniform(0, 2, (*shape, 1, 2))
        return (circles * stretch + centres).reshape(*shape, -1).astype(dtype)

    return polygons


def on_a_lattice(dtype):
    """Most of these have no area, and many touch."""
    corners = np.random.randint(0, 4, (2, 24, 2))
    return np.concatenate([corners, corners + np.random.randint(0, 2, corners.shape)], 2).astype(
        dtype
    )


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
# A dart that covers a quarter of the square, the square again, and a line across it.
SQUARE = [0, 0, 4, 0, 4, 4, 0, 4]
ODD = [[SQUARE, [0, 0, 4, 0, 1, 1, 0, 4], SQUARE, [0, 0, 4, 4, 2, 2, 1, 1]]], [[[9, 8, 7, 6]]]

COMMON = [
    case("ties", crowd(2, 8), (2, 2, 8)),
    case("best of each class", *MANY, nms_top_k=3, background_label=1),
    case("best of each image", *MANY, keep_top_k=5, normalized=False),
    case("every limit", *MANY, nms_top_k=9, keep_top_k=7, background_label=1)
    .on("float32")
    .onnx("static"),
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

TestMulticlassNms2 = op_cases(
    "multiclass_nms2",
    None,
    *COMMON,
    reference=lambda **arguments: suppressed(**arguments)[:2],
    sampler=tied_scores,
)

TestMulticlassNms3 = op_cases(
    "multiclass_nms3",
    paddle._C_ops.multiclass_nms3,
    *COMMON,
    case("areas beyond float16", crowd(1, 8, zoom=300), (1, 1, 8)).on("float16"),
    case("degenerate boxes", DEGENERATE, [[[0.9, 0.8, 0.7, 0.6]]]).on("float32", "float64"),
    case("lines and points", on_a_lattice, (2, 3, 24), nms_top_k=30).on("float32"),
    case("none left", *MANY, score_threshold=0.875, keep_top_k=99).on("float32"),
    case("in pixels", *THREE, normalized=False).on("float32").onnx(False),
    case("no images", crowd(0, 4), (0, 2, 4)),
    case("no boxes", crowd(2, 0), (2, 2, 0)),
    case("regions", crowd(14, 3), (14, 3), RoisNum=np.int64([8, 0, 6]), keep_top_k=6),
    case("quadrangles", ovals(2, 12, vertices=4), (2, 2, 12), normalized=False),
    case("octagons", ovals(1, 12, vertices=8), (1, 2, 12)),
    case("a dart at the threshold", *ODD, nms_threshold=0.25),
    case("a dart past it", *ODD, nms_threshold=0.24),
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
            ((1, 5, 6), (1, 2, 5), ValueError, "bboxes must have the shape"),
            ((2, 3, 8), (2, 3), ", rois_num=int32([2])", ValueError, "bboxes must have the shape"),
            ((5, 2, 4), (5, 2), NotImplementedError, "LoD"),
        ]
    ),
    reference=suppressed,
    sampler=tied_scores,
)

import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import index_tensor, nan
from legacy_tests.vision.detections import area, crowd, decoded, distinct_scores, greedy, overlap
from minigraph.testing import Call, Case, op_cases


def proposals(candidates, height, width, attrs):
    """Rows of (*box, score), from each anchor's (score, anchor, offsets)."""
    extra, rows = int(attrs["pixel_offset"]), []
    before, after = (attrs[n] if attrs[n] > 0 else None for n in ("pre_nms_topN", "post_nms_topN"))
    for score, anchor, offsets in sorted(candidates, key=lambda each: -each[0])[:before]:
        box = decoded(anchor, [*offsets[:2], *offsets[2:].clip(None, math.log(62.5))], not extra)
        box = box.clip(0, np.array([width, height] * 2) - extra)
        if min(box[2:] - box[:2]) + extra >= max(attrs["min_size"], 1):
            rows.append(np.append(box, score))
    if rows and attrs["nms_thresh"] > 0:
        ranked = [rows[n] for n in sorted(range(len(rows)), key=lambda n: (-rows[n][4], -n))]
        limits = attrs["nms_thresh"], attrs["eta"]
        return greedy(ranked, lambda a, b: overlap(a[:4], b[:4], not extra), *limits)[:after]
    return rows or [np.zeros(5)]


def proposed(Scores, BboxDeltas, ImShape, Anchors, Variances, **attrs):
    count, *cells = Scores.shape[1:]
    anchors, units = (each.reshape(*cells, count, 4) for each in (Anchors, Variances))
    images = []
    for scores, deltas, size in zip(Scores, BboxDeltas, ImShape, strict=True):
        candidates = [
            (scores[a, y, x], anchors[y, x, a], deltas[4 * a : 4 * a + 4, y, x] * units[y, x, a])
            for y, x, a in np.ndindex(*cells, count)
        ]
        images.append(proposals(candidates, *size[:2], attrs))
    rows = np.reshape([row for image in images for row in image], (-1, 5))
    return rows[:, :4], rows[:, 4:], np.int32([*map(len, images)])


def small_moves(dtype):
    return np.random.uniform(-0.5, 0.5, (2, 8, 2, 3)).astype(dtype)


def case(label, **changes):
    arguments = {
        "Scores": (2, 2, 2, 3),
        "BboxDeltas": small_moves,
        "ImShape": [[16, 20], [18, 12]],
        "Anchors": crowd(2, 3, 2, zoom=4),
        "Variances": (2, 3, 2, 4),
        "pre_nms_topN": -1,
        "post_nms_topN": -1,
        "nms_thresh": 0.4,
        "min_size": 0.0,
        "eta": 1.0,
        "pixel_offset": False,
    }
    return Case(label, **arguments | changes)


def in_one_cell(label, scores, anchors, zoom=0, **changes):
    count = len(scores)
    tensors = {
        "Scores": np.reshape(scores, (1, count, 1, 1)).tolist(),
        "BboxDeltas": np.reshape([0, 0, zoom, 0] * count, (1, -1, 1, 1)).tolist(),
        "ImShape": [[500, 500]],
        "Anchors": anchors,
        "Variances": [[1] * 4] * count,
    }
    return case(label, **tensors | changes)


HALVED = [0.5, 0.25], [[0, 0, 4, 4], [0, 0, 4, 2]]

TestGenerateProposals = op_cases(
    "generate_proposals_v2",
    paddle._C_ops.generate_proposals,
    case("no limits"),
    case("in pixels", pixel_offset=True, min_size=9.0, pre_nms_topN=0, post_nms_topN=0),
    case("the best before", pre_nms_topN=4, nms_thresh=0.7),
    case("the best after", post_nms_topN=2),
    case("shrinking threshold", nms_thresh=0.9, eta=0.6),
    case("no suppression, and so no limit after", nms_thresh=0.0, post_nms_topN=2),
    case("none large enough", min_size=50.0),
    case("no images", Scores=(0, 2, 2, 3), BboxDeltas=(0, 8, 2, 3), ImShape=(0, 2)),
    in_one_cell("the later of a tie", [0.5, 0.5], [[0, 0, 4, 4], [0, 0, 4, 3]]),
    case(
        "the first of many ties", Scores=lambda dtype: np.ones((2, 2, 2, 3), dtype), pre_nms_topN=4
    ),
    in_one_cell("at least a pixel", [0.5, 0.25], [[0, 0, 4, 0.5], [5, 5, 6, 6]]),
    in_one_cell("just too small", *HALVED, min_size=2 + 1e-12, nms_thresh=0.75),
    in_one_cell("just too close", *HALVED, nms_thresh=0.5 - 1e-12),
    in_one_cell("threshold shrinks in double precision", *HALVED, nms_thresh=1.0, eta=0.5 - 1e-12),
    in_one_cell(
        "nan", [0.5], [[1, 1, 4, 4]], BboxDeltas=[[[[nan]], [[0]], [[0]], [[0]]]], pixel_offset=True
    ),
    in_one_cell("zoom is capped", [0.5], [[200, 0, 202, 2]], zoom=5),
    Call(
        "paddle.vision.ops.generate_proposals(s, 0 * d, float32([[9, 9]]), a, a, "
        "return_rois_num=True)",
        s=(1, 1, 1, 1),
        d=(1, 4, 1, 1),
        a=(1, 1, 1, 4),
    ).gives([[1, 2, 3, 4]], [[1]], np.int32([1])),
    case("flat scores", Scores=(2, 12)).raises(ValueError, "scores must be 4-D"),
    case("few deltas", BboxDeltas=(2, 4, 2, 3)).raises(ValueError, r"shape \[2, 8, 2, 3\]"),
    case("no widths", ImShape=(2, 1)).raises(ValueError, r"im_shape must have the shape \[2, 2\]"),
    case("few variances", Variances=(1, 4)).raises(ValueError, "variances must hold 48 numbers"),
    reference=proposed,
    sampler=distinct_scores,
)


def distributed(FpnRois, RoisNum, min_level, max_level, refer_level, refer_scale, pixel_offset):
    def level_of(box):
        side = math.sqrt(area(box, not pixel_offset)) / refer_scale + 1e-6
        reached = (n for n in range(min_level, max_level + 1) if side >= 2.0 ** (n - refer_level))
        return max(reached, default=min_level)

    images = np.repeat(range(len(RoisNum)), RoisNum)
    levels = [
        [n for n in range(len(images)) if level_of(FpnRois[n]) == level]
        for level in range(min_level, max_level + 1)
    ]
    joined = [n for level in levels for n in level]
    return (
        [FpnRois[level] for level in levels],
        [np.bincount(images[level], minlength=len(RoisNum)).astype("int32") for level in levels],
        np.int32([joined.index(n) for n in range(len(images))]).reshape(-1, 1),
    )


def pyramid(label, boxes, counts, dtype="int32", **changes):
    attrs = {"min_level": 2, "max_level": 4, "refer_level": 3, "refer_scale": 8}
    attrs |= {"pixel_offset": False} | changes
    return Case(label, FpnRois=boxes, RoisNum=index_tensor(counts, dtype), **attrs)


SQUARES = [[1, 2, 1 + side, 2 + side] for side in (16, 7, 100, 8, 1, 15)]

TestDistributeFpnProposals = op_cases(
    "distribute_fpn_proposals",
    paddle._C_ops.distribute_fpn_proposals,
    pyramid("squares", SQUARES, [4, 2]),
    pyramid("in pixels", SQUARES, [1, 5], "int64", pixel_offset=True, min_level=1, max_level=5),
    pyramid("oblong and inside out", [[0, 0, 64, 2], [20, 20, 0, 0], [0, 0, 8, 32]], [3]),
    pyramid("a hair too small", [[0, 0, 8, 8 - 1e-5], [0, 0, 8, 8 - 1e-4]], [2]),
    pyramid("an image without boxes", SQUARES, [2, 0, 4]),
    pyramid("boxes left over", SQUARES, [2, 1]),
    pyramid("no boxes", (0, 4), [0]),
    Call(
        "paddle.vision.ops.distribute_fpn_proposals(b, 1, 2, 2, 4, rois_num=int32([2]))[1]",
        b=[[0, 0, 4, 4], [0, 0, 3, 3]],
    ).gives(np.int32([[1], [0]])),
    Call("paddle.vision.ops.distribute_fpn_proposals(b, 1, 2, 2, 4)", b=(1, 4)).raises(
        NotImplementedError, "LoD"
    ),
    Call(
        "paddle.vision.ops.distribute_fpn_proposals(b, 1, 2, 2, 4, rois_num=int32([2]))", b=(1, 4)
    ).raises(ValueError, "there are 1 regions"),
    pyramid("no corners", (1, 3), [1]).raises(ValueError, "fpn_rois must have the shape"),
    pyramid("no levels", SQUARES, [6], max_level=1).raises(ValueError, "1 to 99 levels"),
    pyramid("no scale", SQUARES, [6], refer_scale=0).raises(ValueError, "must be positive"),
    reference=distributed,
)

"""Seeds of the ops that sample images at points, and of those on a detector's boxes."""

from tools.mutants.seeds.data import PICTURES, Arguments, Data, ints, of

_NMS: Arguments = {"BBoxes": of(2, 5, 4), "Scores": of(2, 3, 5), "score_threshold": 0.1}
_GRID: Arguments = {"X": PICTURES, "Grid": of(2, 3, 7, 2)}
_LEVELS: Arguments = {"min_level": 2, "max_level": 3, "refer_level": 3, "refer_scale": 1}
# So many images that, at random sizes of under a pixel, one still has room for a box.
_ANCHORS: Arguments = {
    "Scores": of(9, 1, 3, 5),
    "BboxDeltas": of(9, 4, 3, 5),
    "ImShape": Data((9, 2), fill=9),
    "Anchors": Data((3, 5, 1, 4), fill=4),
    "Variances": Data((3, 5, 1, 4), fill=0.125),
}
_PROPOSING: Arguments = {"nms_thresh": 0.5, "min_size": 1.0, "eta": 1.0}

SEEDS: dict[str, list[Arguments]] = {
    "affine_grid": [
        {"Theta": of(4, 2, 3), "output_shape": [4, 1, 5, 6]},
        {"Theta": of(4, 2, 3), "OutputShape": ints(4, 4)},
    ],
    "box_coder": [
        {"PriorBox": of(3, 4), "PriorBoxVar": of(3, 4), "TargetBox": of(2, 4)},
        {"PriorBox": of(3, 4), "TargetBox": of(2, 3, 4), "code_type": "decode_center_size"},
    ],
    "distribute_fpn_proposals": [{"FpnRois": of(6, 4), "RoisNum": ints(3, 2)} | _LEVELS],
    "generate_proposals_v2": [_ANCHORS | _PROPOSING | {"pre_nms_topN": 9, "post_nms_topN": 4}],
    "grid_sampler": [
        _GRID,
        _GRID | {"mode": "nearest"},
        *(_GRID | {"padding_mode": mode} for mode in ("border", "reflection")),
    ],
    "matrix_nms multiclass_nms2": [_NMS | {"nms_top_k": -1, "keep_top_k": -1}],
    "roi_align": [{"X": of(2, 3, 5, 7), "ROIs": of(6, 4), "RoisNum": ints(3, 2)}],
}

"""Seeds of the vision ops."""

from tools.mutants.seeds.data import PICTURES, Arguments, Data, ints, of

_NMS: Arguments = {"BBoxes": of(2, 5, 4), "Scores": of(2, 3, 5), "score_threshold": 0.1}
_SCALE = Data((1,), "float32", 2)


def _resizes(method: str, scale: object) -> list[Arguments]:
    sizes: list[Arguments] = [
        {"out_h": 3, "out_w": 7},
        {"scale": scale},
        {"Scale": _SCALE},
        {"OutSize": ints(3, 2)},
        {"SizeTensor": [ints(3), Data((1,), "int64", 7)]},
        {"SizeTensor": [Data((), "int64", 3), ints(7, 1)]},
    ]
    return [{"X": PICTURES, "interp_method": method} | size for size in sizes]


SEEDS: dict[str, list[Arguments]] = {
    "bilinear_interp": _resizes("bilinear", 2.0),
    "bilinear_interp_v2": _resizes("bilinear", [2.0, 2.0]),
    "multiclass_nms multiclass_nms3": [_NMS | {"nms_top_k": -1, "keep_top_k": -1}],
    "nearest_interp": _resizes("nearest", 2.0),
    "nearest_interp_v2": _resizes("nearest", [2.0, 2.0]),
    "pixel_shuffle": [{"X": PICTURES, "upscale_factor": 2}],
    "prior_box": [
        {"Input": PICTURES, "Image": of(2, 3, 8, 9), "min_sizes": [2.0], "variances": [0.1] * 4}
    ],
    "yolo_box": [{"X": of(3, 6, 4, 4), "ImgSize": ints(64, 3, 2), "anchors": [10, 13]}],
}

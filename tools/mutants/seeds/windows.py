"""Seeds of the ops that move a window over an image or a volume, or resize one."""

from tools.mutants.seeds.data import PICTURES, Arguments, Data, ints, of

_VOLUMES = of(2, 4, 3, 5, 6)


def _resizes(method: str, x: Data) -> list[Arguments]:
    count = len(x.shape) - 2
    sizes: list[Arguments] = [
        {"out_d": 4, "out_h": 3, "out_w": 7},
        {"scale": [2.0] * count},
        {"Scale": Data((1,), "float32", 2)},
        {"OutSize": ints(3, count)},
        {"SizeTensor": [ints(3, 1)] * count},
    ]
    return [{"X": x, "interp_method": method} | size for size in sizes]


def _unpooling(x: Data) -> list[Arguments]:
    window = [2] * (len(x.shape) - 2)
    return [{"X": x, "Indices": ints(1, *x.shape), "ksize": window, "output_size": window}]


_STEPS: Arguments = {"strides": [1, 1], "paddings": [0] * 4, "dilations": [1, 1]}

SEEDS: dict[str, list[Arguments]] = {
    "bicubic_interp_v2": _resizes("bicubic", PICTURES),
    "conv3d": [{"Input": _VOLUMES, "Filter": of(7, 4, 2, 3, 3)}],
    "conv3d_transpose": [{"Input": _VOLUMES, "Filter": of(4, 7, 2, 3, 3)}],
    "depthwise_conv2d_transpose": [{"Input": PICTURES, "Filter": of(4, 1, 3, 3), "groups": 4}],
    "linear_interp_v2": _resizes("linear", of(2, 4, 5)),
    "max_pool2d_with_index": [{"X": PICTURES, "ksize": [2, 2]}],
    "max_pool3d_with_index": [{"X": _VOLUMES, "ksize": [2, 2, 2]}],
    "pool3d": [{"X": _VOLUMES, "ksize": [2, 2, 2], "pooling_type": how} for how in ("max", "avg")],
    "trilinear_interp_v2": _resizes("trilinear", _VOLUMES),
    "unfold": [{"X": PICTURES, "kernel_sizes": [2, 3]} | _STEPS],
    "unpool": _unpooling(PICTURES),
    "unpool3d": _unpooling(_VOLUMES),
}

"""A kernel accepts exactly the dtypes that it declares."""

import importlib
import pkgutil

import pytest

from minigraph import kernels
from minigraph.core.dtypes import ALL, FLOATS, DType, bool_, float32, float64, int32, int64
from minigraph.core.types import TensorType
from minigraph.kernels.inference import broadcasting, like_first, type_of_first
from minigraph.kernels.manipulation.assignment import Axes
from minigraph.kernels.manipulation.rearranging import pixel_shuffle
from minigraph.kernels.nn import convolution, pooling
from minigraph.kernels.vision.boxes import Priors, YoloHead
from minigraph.kernels.vision.resampling import Sampling
from minigraph.kernels.vision.suppression import Suppression
from minigraph.tracing import Array, Arrays, Kernel, Passing, Symbol, kernel


def symbol(dtype, *shape):
    return Symbol(TensorType(dtype, shape))


def forward_kernels():
    """Except those of tensor arrays and engines, whose operands are no plain tensors."""
    found = {}
    for module in pkgutil.walk_packages(kernels.__path__, "minigraph.kernels."):
        home = module.name.rpartition(".")[2]
        for name, value in vars(importlib.import_module(module.name)).items():
            is_forward = isinstance(value, Kernel) and "_grad" not in name and value.names
            if is_forward and home not in ("tensor_arrays", "engines"):
                found.setdefault(value, name)
    return [pytest.param(value, name, id=name) for value, name in found.items()]


WINDOW = {"strides": (1, 1), "paddings": (0, 0), "padding_algorithm": "VALID"}
WINDOW |= {"data_format": "NCHW"}
POOL = pooling.Settings(
    **WINDOW, ceil_mode=False, exclusive=True, global_pooling=False, adaptive=False
)
HEAD = YoloHead(
    anchors=(1, 1),
    class_num=1,
    conf_thresh=0.5,
    downsample_ratio=1,
    clip_bbox=True,
    scale_x_y=1.0,
    iou_aware=False,
    iou_aware_factor=0.5,
)
PRIORS = Priors(**dict.fromkeys(Priors._fields, ()))._replace(
    min_sizes=(1.0,), variances=(1.0,) * 4, step_w=0, step_h=0
)
NEAREST = Sampling(layout="NCHW", method="nearest", align_corners=False, align_mode=0)
BY_NAME = {
    **dict.fromkeys(["axes", "starts", "dropped"], (0,)),
    **dict.fromkeys(["shape", "ends", "steps", "values"], (1,)),
    **dict.fromkeys(["kernel_size", "size", "widths"], (1, 1)),
    **dict.fromkeys(["bias", "residual", "tensor", "counts", "peak"], ()),
    **dict.fromkeys(["output_size", "output_padding", "scale"], ()),
    **dict.fromkeys(["data_format", "layout"], "NCHW"),
    **dict.fromkeys(["source", "target"], 0),
    **dict.fromkeys(["ids", "index"], symbol(int64, 1)),
    "stream": (0, 0, 0),
    **dict.fromkeys(["sections", "repeat_times"], (1,)),
    "perm": (0, 1, 2, 3),
    "mode": "circular",
    "activation": "relu",
    "how": convolution.Settings(**WINDOW, dilations=(1, 1), groups=1),
    "priors": PRIORS,
    "rules": Suppression(**dict.fromkeys(Suppression._fields, 0)),
}


def valid_arguments(checked, name, dtype):
    """Each array has one element and this dtype, and each number is 1, unless a table differs."""
    x, channels = symbol(dtype, 1, 1, 1, 1), symbol(float64 if dtype is float64 else float32, 1)
    special = {
        "argmax": {"dtype": int64},
        "average_pool": {"how": POOL},
        "batch_norm": {"mean": channels, "inverse_std": channels},
        "embedding": {"table": symbol(dtype, 1, 1)},
        "expand": {"shape": (1, 1, 1, 1)},
        "max_pool": {"how": POOL},
        "moving_average": {"running": channels, "latest": channels},
        "multiclass_nms": {"boxes": symbol(dtype, 1, 1, 4), "scores": symbol(dtype, 1, 1, 1)},
        "resize": {"how": NEAREST},
        "scale": {"bias": 1},
        "scaled_size": {"scale": (1.0, 1.0)},
        "set_value": {"axes": Axes(sliced=(0,), dropped=(), added=())},
        "slab": {"index": 0},
        "where": {"condition": symbol(bool_, 1, 1, 1, 1)},
        "yolo_box": {"x": symbol(dtype, 1, 6, 1, 1), "img_size": symbol(int32, 1, 2), "head": HEAD},
    }
    given = BY_NAME | {"dtype": dtype} | special.get(name, {})
    plain = {Passing.ARRAY: x, Passing.SHAPED: x, Passing.ARRAYS: [x]}
    pairs = zip(checked.names, checked.passing, strict=True)
    return [given.get(parameter, plain.get(passing, 1)) for parameter, passing in pairs]


@pytest.mark.parametrize(("checked", "name"), forward_kernels())
def test_a_kernel_accepts_exactly_its_dtypes(checked, name):
    for dtype in ALL:
        arguments = valid_arguments(checked, name, dtype)
        if dtype in checked.dtypes:
            assert checked(*arguments)
        else:
            with pytest.raises((TypeError, ValueError), match=f"is {dtype}"):
                checked(*arguments)


def test_dtypes_come_from_the_rule_and_default_to_all():
    def first(xp, x: Array, y: Array):
        return x

    assert kernel(like_first(FLOATS))(first).dtypes == FLOATS
    assert kernel(broadcasting((bool_,)))(first).dtypes == (bool_,)
    assert kernel(type_of_first)(first).dtypes == ALL


def test_declared_dtypes_are_checked_on_the_first_array_or_else_on_dtype():
    @kernel(lambda count, parts: parts[0].type, dtypes=(float32,))
    def head(xp, count: int, parts: Arrays):
        return parts[0]

    @kernel(lambda dtype: TensorType(dtype, ()), dtypes=(float32,))
    def zero(xp, dtype: DType):
        return xp.zeros((), dtype.numpy)

    assert head(1, [symbol(float32)]).type == zero(float32).type
    with pytest.raises(TypeError, match="the input is int32, but must be one of float32"):
        head(1, [symbol(int32)])
    with pytest.raises(TypeError, match="dtype is int32, but must be one of float32"):
        zero(int32)


def test_a_kernel_takes_keywords():
    x = symbol(float32, 1, 4, 1, 1)
    assert pixel_shuffle(x, data_format="NCHW", factor=2).call.args == (x, 2, "NCHW")
    with pytest.raises(TypeError, match="factor"):
        pixel_shuffle(x, data_format="NCHW")

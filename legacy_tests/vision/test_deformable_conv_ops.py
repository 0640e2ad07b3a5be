"""The two deformable convolutions. The reference weighs every pixel by a tent round each point."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import inf, nan
from minigraph.testing import Call, Case, op_cases


def tent(point, size):
    return np.maximum(1 - abs(np.arange(size) - point), 0)


def deformed(
    Input,
    Offset,
    Filter,
    Mask=None,
    strides=(1, 1),
    paddings=(0, 0),
    dilations=(1, 1),
    deformable_groups=1,
    groups=1,
):
    (batch, channels, height, width), (filters, depth, *window) = Input.shape, Filter.shape
    out = np.zeros((batch, filters, *Offset.shape[2:]))
    for n, f, i, j in np.ndindex(out.shape):
        for d, u, v in np.ndindex(Filter.shape[1:]):
            c = f // (filters // groups) * depth + d
            tap = (c // (channels // deformable_groups) * window[0] + u) * window[1] + v
            y = i * strides[0] - paddings[0] + u * dilations[0] + Offset[n, 2 * tap, i, j]
            x = j * strides[1] - paddings[1] + v * dilations[1] + Offset[n, 2 * tap + 1, i, j]
            sample = tent(y, height) @ Input[n, c] @ tent(x, width)
            out[n, f, i, j] += (
                Filter[f, d, u, v] * sample * (1 if Mask is None else Mask[n, tap, i, j])
            )
    return out


def public(x, offset, weight, mask, stride=1, padding=0, dilation=1, deformable_groups=1, groups=1):
    how = stride, padding, dilation, deformable_groups, groups
    return paddle.vision.ops.deform_conv2d(x, offset, weight, None, *how, mask)


def cases(is_masked):
    def if_masked(mask):
        return {"Mask": mask} if is_masked else {}

    def case(label, x=(2, 2, 3, 4), filter=(3, 2, 2, 2), stops=(2, 3), taps=4, **others):
        slots = {"Input": x, "Offset": (x[0], 2 * taps, *stops), "Filter": filter}
        return Case(label, **slots | if_masked((x[0], taps, *stops)) | others)

    on_pixels = {
        "Input": [[[[1, 3, 7]]]],
        "Offset": [[[[0, -1, 0]], [[0, 0, 1]]]],
        "Filter": [[[[1]]]],
    } | if_masked([[[[1, 1, 1]]]])
    spaced = {"strides": [2, 3], "paddings": [1, 2], "dilations": [2, 1]}
    return [
        case("defaults"),
        case("spaced", (1, 1, 5, 4), (2, 1, 2, 3), (3, 2), 6, **spaced),
        case("groups", (2, 6, 2, 2), (6, 2, 1, 2), (2, 1), 4, groups=3, deformable_groups=2),
        case("two images at a time", (4, 1, 2, 2), (1, 1, 1, 1), (2, 2), 1, im2col_step=2),
        case("on a pixel, and just outside", **on_pixels).gradients(
            Offset=[[[[-1, 0, 0]], [[2, 0, 0]]]], **if_masked([[[[1, 0, 0]]]])
        ),
        case("open", (1, 2, 1, 1), (2, 2, 1, 1), (1, 1), 2, deformable_groups=2).open_sizes(),
        case("nowhere", **on_pixels | {"Offset": [[[[nan, 0, 0]], [[0, inf, -1e30]]]]})
        .gives([[[[0, 0, 0]]]])
        .gradients(Offset=np.zeros((1, 2, 1, 3)), **if_masked([[[[0, 0, 0]]]])),
        case("no filters", filter=(0, 2, 2, 2)),
        case("no images", (0, 2, 3, 4)),
        case("other stops", stops=(3, 3)).raises(ValueError, r"offset must have .*\[2, 8, 2, 3\]"),
        case("other channels", filter=(3, 1, 2, 2)).raises(ValueError, "cannot take an input"),
        case("", deformable_groups=2).raises(ValueError, "deformable_groups must divide"),
    ]


ONE_TAP = "paddle.vision.ops.deform_conv2d(x, offset, paddle.ones([1, 1, 1, 1]){})"

TestDeformableConv = op_cases(
    "deformable_conv",
    public,
    *cases(is_masked=True),
    Case(Input=(1, 1, 1, 1), Offset=(1, 2, 1, 1), Filter=(1, 1, 1, 1), Mask=(1, 2, 1, 1)).raises(
        ValueError, "mask must have the shape"
    ),
    Call(
        ONE_TAP.format(", float32([10]), mask=float32([[[[2, 4]]]])"),
        x=(1, 1, 1, 2),
        offset=[[[[0, 0.5]], [[0.5, -1]]]],
    )
    .gives([[[[13, 12]]]])
    .and_gradient(),
    Call(
        "paddle.vision.ops.deform_conv2d(data([-1, 2, -1, -1]), data([3, 18, -1, 5]), "
        "data([4, 2, 3, 3]), mask=data([-1, 9, 6, -1]))"
    ).infers([3, 4, 6, 5]),
    reference=deformed,
)

TestDeformableConvV1 = op_cases(
    "deformable_conv_v1",
    public,
    *cases(is_masked=False),
    Call(
        ONE_TAP.format(", stride=[1, 2], padding=[0, 1]"),
        x=(1, 1, 1, 2),
        offset=np.zeros((1, 2, 1, 2), "float32"),
    ).gives([[[[0, 2]]]]),
    reference=deformed,
)

"""Ops that move an image's elements among its channels, or among the frames of a clip."""

import numpy as np

from legacy_tests.nn.window_samples import from_layout, to_layout
from minigraph import _C_ops
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

LAST = {"data_format": "NHWC"}


def shuffled(X, groups, **attrs):
    x = from_layout(X, attrs)
    each = x.shape[1] // groups
    return to_layout(x[:, [g * each + n for n in range(each) for g in range(groups)]], attrs)


def unshuffled(X, downscale_factor=1, **attrs):
    x, r = from_layout(X, attrs), downscale_factor
    planes = [x[:, c, i::r, j::r] for c, i, j in np.ndindex(x.shape[1], r, r)]
    return to_layout(np.stack(planes, 1), attrs)


def shifted(X, seg_num, counts, **attrs):
    """`counts` are the channels from the frame before, and those from the frame after."""
    x = from_layout(X, attrs)
    out = np.zeros_like(x)
    for n, c in np.ndindex(x.shape[:2]):
        step = -1 if c < counts[0] else 1 if c < sum(counts) else 0
        if 0 <= n % seg_num + step < seg_num:
            out[n, c] = x[n + step, c]
    return to_layout(out, attrs)


TestChannelShuffle = op_cases(
    "channel_shuffle",
    F.channel_shuffle,
    Case(X=(2, 6, 2, 3), groups=2).onnx(),
    Case("channels last", X=(2, 1, 2, 6), groups=3, **LAST),
    Case("open channels", X=(1, 4, 1, 2), groups=2).open_sizes(),
    Case("empty batch", X=(0, 4, 1, 2), groups=2),
    Case(X=(1, 3, 1, 2), groups=2).raises(ValueError, "2 groups do not divide 3"),
    Case(X=(1, 3, 1, 2), groups=0).raises(ValueError, "positive"),
    Case(X=(1, 4, 2), groups=2).raises(ValueError, "4-D"),
    Call("F.channel_shuffle(x, 3)", x=(1, 6, 1, 2)).and_gradient(),
    reference=shuffled,
)
TestShuffleChannel = op_cases(
    "shuffle_channel",
    _C_ops.shuffle_channel,
    Case(X=(2, 6, 2, 3), group=3).onnx(),
    Case("one group by default", X=(1, 6, 1, 2)),
    Case("empty batch", X=(0, 4, 1, 2), group=2).on("float32"),
    Case(X=(1, 3, 1, 2), group=2).raises(ValueError, "2 groups do not divide 3"),
    reference=lambda X, group=1: shuffled(X, group),
)
TestPixelUnshuffle = op_cases(
    "pixel_unshuffle",
    F.pixel_unshuffle,
    Case(X=(2, 3, 4, 6), downscale_factor=2).onnx(),
    Case("channels last", X=(1, 3, 6, 2), downscale_factor=3, **LAST).onnx(),
    Case("open sizes", X=(1, 2, 2, 4), downscale_factor=2).open_sizes(),
    Case("a factor of 1 by default", X=(1, 2, 2, 2)).via(_C_ops.pixel_unshuffle),
    Case("empty batch", X=(0, 1, 2, 2), downscale_factor=2),
    Case(X=(1, 1, 3, 4), downscale_factor=2).raises(ValueError, "must divide the height"),
    Case(X=(1, 1, 4, 3), downscale_factor=2).raises(ValueError, "must divide the height"),
    Case(X=(1, 1, 2, 2), downscale_factor=0).raises(ValueError, "positive"),
    Case(X=(1, 2, 2), downscale_factor=1).raises(ValueError, "4-D"),
    Call("F.pixel_unshuffle(x, 2)", x=(1, 2, 2, 4)).and_gradient(),
    Call("F.pixel_unshuffle(data([-1, 3, -1, 6]), 2)").infers([-1, 12, -1, 3]),
    reference=unshuffled,
)
TestTemporalShift = op_cases(
    "temporal_shift",
    _C_ops.temporal_shift,
    Case(X=(6, 4, 1, 2), seg_num=3).means(counts=(1, 1)).onnx("static"),
    Case("channels last", X=(4, 2, 1, 7), seg_num=2, shift_ratio=0.375, **LAST)
    .means(counts=(2, 3))
    .onnx("static"),
    Case("none from before", X=(2, 3, 1, 2), seg_num=2).means(counts=(0, 1)),
    Case("one frame", X=(2, 4, 1, 2), seg_num=1).means(counts=(1, 1)),
    Case("counts in float32", X=(2, 100, 1, 1), seg_num=2, shift_ratio=0.29)
    .means(counts=(29, 29))
    .on("float32"),
    Case("empty batch", X=(0, 4, 1, 2), seg_num=2).means(counts=(1, 1)),
    Case(X=(3, 4, 1, 1), seg_num=2).raises(ValueError, "no multiple of seg_num"),
    Case(X=(2, 4, 1, 1), seg_num=0).raises(ValueError, "positive"),
    *(
        Case(X=(2, 4, 1, 1), seg_num=2, shift_ratio=ratio).raises(ValueError, "between 0 and 0.5")
        for ratio in (0.0, 0.5)
    ),
    Case(X=(2, 4, 1), seg_num=2).raises(ValueError, "4-D"),
    Call("F.temporal_shift(x, 2)", x=(4, 4, 1, 2)).and_gradient(),
    Call("F.temporal_shift(x, 2, 0.375, None, 'NHWC')", x=(2, 1, 2, 4)).and_gradient(),
    reference=shifted,
)

import numpy as np

from legacy_tests.quantization.levels import dequantized, top_of
from minigraph import _C_ops
from minigraph.testing import Case, op_cases

TestDequantize = op_cases(
    "fake_dequantize_max_abs",
    _C_ops.fake_dequantize_max_abs,
    Case(X=(2, 3), Scale=[1.5], max_range=127.0),
    Case("zero size", X=(2, 0), Scale=[1.5], max_range=127.0),
    Case("a range that needs a double", X=(2,), Scale=[1.5], max_range=0.1),
    Case("0-D", X=(), Scale=(), max_range=20631.25).on("float32").onnx("single"),
    Case(X=(2,), Scale=(2,), max_range=1.0).raises(ValueError, "must have 1 element"),
    Case(X=(2,), Scale=np.float32([1]), max_range=1.0).raises(TypeError, "one dtype"),
    reference=lambda X, Scale, max_range: dequantized(X, Scale, -1, max_range),
)


def by_channel(X, Scales, quant_bits=(8,), quant_axis=0, x_num_col_dims=1):
    if len(Scales) == 1:
        return dequantized(X, Scales[0], quant_axis, top_of(quant_bits[0]))
    of_weight = dequantized(X, Scales[0], x_num_col_dims, top_of(quant_bits[0]))
    return dequantized(of_weight, Scales[1], -1, top_of(quant_bits[1]))


TestDequantizeChannels = op_cases(
    "fake_channel_wise_dequantize_max_abs",
    _C_ops.fake_channel_wise_dequantize_max_abs,
    Case("a weight", X=(3, 3, 2), Scales=[(3,)]),
    Case("zero size", X=(3, 0), Scales=[(3,)]),
    Case("its columns", X=(3, 3, 2), Scales=[(3,)], quant_axis=1, quant_bits=[4]).on("float32"),
    Case("a product", X=(3, 3, 3), Scales=[(3,), (1,)], quant_bits=[8, 6])
    .on("float32")
    .onnx("single"),
    Case("of more axes", X=(3, 3, 3), Scales=[(3,), (1,)], quant_bits=[4, 8], x_num_col_dims=2),
    Case(X=(2, 3), Scales=[(3,), (1,)]).raises(ValueError, "each with its bits"),
    Case(X=(2, 3), Scales=[(3,), (3,)], quant_bits=[8, 8]).raises(ValueError, "second scale"),
    Case(X=(2, 3, 3), Scales=[(3,)], quant_axis=2).raises(ValueError, "must be 0 or 1"),
    reference=by_channel,
)

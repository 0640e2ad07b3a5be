import numpy as np

from legacy_tests.quantization.levels import (
    TIES,
    X,
    dequantized,
    peaks,
    quantized,
    statistics,
    top_of,
)
from minigraph import _C_ops
from minigraph.testing import Case, op_cases

AVERAGE = {"InAccum": [2], "InState": [3]}


def passing_gradients(*rows):
    """Whatever comes back goes through, even where the input was clipped."""
    for row in rows:
        shape = np.shape(row.arguments["X"])
        weights = np.arange(1.0, np.prod(shape) + 1).reshape(shape)
        yield row if row.error else row.gradients(X=weights, weights=weights)


def table(name, find_scale, *rows):
    gives_values = "dequantize" in name

    def reference(X, bit_length=8, round_type=1, quant_axis=None, **others):
        axis = (0 if "channel" in name else -1) if quant_axis is None else quant_axis
        kept, top = find_scale(X, axis, **others), top_of(bit_length)
        out = quantized(X, kept["OutScale"], axis, top, round_type)
        return {
            "Out": dequantized(out, kept["OutScale"], axis, top) if gives_values else out
        } | kept

    rows = passing_gradients(*rows) if gives_values else rows
    return op_cases(name, getattr(_C_ops, name), *rows, reference=reference)


def own_scale(X, axis):
    return {"OutScale": peaks(X, axis)}


def averaged_scale(X, axis, InScale, InAccum=None, InState=None, moving_rate=0.9, is_test=False):
    return {"OutScale": InScale} if is_test else statistics(X, InAccum, InState, moving_rate)


def largest_scale(X, axis, InScale, Iter=None, window_size=10000, is_test=False):
    if is_test:
        return {"OutScale": InScale}
    window = np.zeros(window_size)
    [window[Iter.item() % window_size]] = peaks(X)
    return {"OutScale": max(InScale, peaks(X)), "OutScales": window}


WHOLE = (
    Case(X=X).onnx("single"),
    Case("ties away from 0", X=[-7, -2.5, 0.5, 1.5], bit_length=4),
    Case("ties to even", X=[-7, -2.5, 0.5, 1.5], bit_length=4, round_type=0),
    Case("nan", X=[1, np.nan]).gives(Out=[np.nan, np.nan], OutScale=[np.nan]),
    Case("only zeros", X=[0, 0]),
    Case("0-D", X=-1.5),
    Case("zero size", X=np.zeros((2, 0), "float32")),
    Case(X=X, bit_length=17).raises(ValueError, "from 1 to 16"),
)
BY_CHANNEL = (
    Case("rows", X=X).onnx("single"),
    Case("columns", X=X, quant_axis=1, bit_length=5),
    Case("ties to even", X=[[-7, 2.5], [0.5, 7]], bit_length=4, round_type=0, quant_axis=1),
    Case("zero size", X=np.zeros((2, 0), "float32")),
    Case("a vector with a 0", X=[0, -2, 0.5]),
    Case(X=X, quant_axis=2).raises(ValueError, "must be 0 or 1"),
)
KEPT = (
    Case("inference", X=X, InScale=[1.5], is_test=True).onnx("single", weights="InScale"),
    Case("ties away from 0", InScale=[7], is_test=True, **TIES),
    Case("ties to even", InScale=[7], is_test=True, round_type=0, **TIES),
    Case("0-D", X=-0.5, InScale=[1.5], is_test=True),
    Case("zero size", X=np.zeros((2, 0), "float32"), InScale=[1.5], is_test=True),
    Case("training needs more", X=X, InScale=[1]).raises(ValueError, "in training it needs"),
    Case(X=X, InScale=[1, 2], is_test=True).raises(ValueError, "must have 1 element"),
)
AVERAGED = (
    *KEPT,
    Case("training", X=X, InScale=[1], **AVERAGE).onnx(False),
    Case("a shorter memory", X=X, InScale=[1], moving_rate=0.5, bit_length=5, **AVERAGE),
)

TestQuantize = table("fake_quantize_abs_max", own_scale, *WHOLE)
TestSnap = table("fake_quantize_dequantize_abs_max", own_scale, *WHOLE)
TestQuantizeChannels = table("fake_channel_wise_quantize_abs_max", own_scale, *BY_CHANNEL)
TestSnapChannels = table("fake_channel_wise_quantize_dequantize_abs_max", own_scale, *BY_CHANNEL)
TestQuantizeByAverage = table("fake_quantize_moving_average_abs_max", averaged_scale, *AVERAGED)
TestSnapByAverage = table(
    "fake_quantize_dequantize_moving_average_abs_max", averaged_scale, *AVERAGED
)
TestQuantizeByRange = table(
    "fake_quantize_range_abs_max",
    largest_scale,
    *KEPT,
    Case("a new peak", X=X, InScale=[1], Iter=np.int64([0]), window_size=1),
    Case("an old peak", X=X, InScale=[2.25], Iter=np.int64([4]), window_size=3),
    Case(X=X, InScale=[1], Iter=np.int64([0]), window_size=0).raises(ValueError, "positive"),
)


def observed(X, InAccum=None, InState=None, moving_rate=0.9, is_test=False):
    return {"Out": X} | ({} if is_test else statistics(X, InAccum, InState, moving_rate))


TestObserve = op_cases(
    "moving_average_abs_max_scale",
    _C_ops.moving_average_abs_max_scale,
    *passing_gradients(
        Case("inference", X=X, is_test=True).onnx(),
        Case("0-D", X=-0.5, **AVERAGE),
        Case("zero size", X=np.zeros((2, 0), "float32"), is_test=True),
        Case("training", X=X, **AVERAGE),
        Case("a shorter memory", X=X, moving_rate=0.5, **AVERAGE),
        Case(X=X, InAccum=[1, 2], InState=[1]).raises(ValueError, "accumulator must have 1"),
    ),
    reference=observed,
)

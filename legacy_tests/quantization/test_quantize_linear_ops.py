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

SCALES = {-1: [1.5], 0: [1.5, 2.25], 1: [2, 0.75, 1.25]}


def case(label, axis=-1, **arguments):
    given = {"X": X, "Scale": SCALES.get(axis, [1]), "quant_axis": axis} | arguments
    return Case(label, ZeroPoint=np.zeros(np.shape(given["Scale"]), "int32"), **given)


def bare(op):
    """PIR's op is always told its top level."""

    def api(x, scale, zero_point, in_accum, in_state, axis, bits=8, qmin=0, qmax=0, *others):
        top = qmax or top_of(bits)
        return op(x, scale, zero_point, in_accum, in_state, axis, bits, -top - 1, top, *others)

    return api


def quantize(X, Scale, ZeroPoint, quant_axis, bit_length=8, round_type=0, **others):
    kept = {}
    if not others.get("is_test", True):
        kept = {"OutScale": peaks(X, quant_axis)}
        if quant_axis < 0:
            kept = statistics(X, others["InAccum"], others["InState"], 0.9)
    top = others.get("qmax", top_of(bit_length))
    y = quantized(X, kept.get("OutScale", Scale), quant_axis, top, round_type)
    return {"Y": X if others.get("only_observer") else y} | kept


def dequantize(X, Scale, ZeroPoint, quant_axis, bit_length=8, only_observer=False, **others):
    top = others.get("qmax", top_of(bit_length))
    return {"Y": X if only_observer else dequantized(X, Scale, quant_axis, top)}


def shared_rows():
    yield case("a scale for each row", 0)
    yield case("a scale for each column", 1).onnx("single", weights="Scale ZeroPoint")
    yield case("0-D", X=-0.5, Scale=1.5)
    yield case("zero size", X=(2, 0))
    yield case("fewer bits", bit_length=5)
    yield case("fewer bits, and an unread average", bit_length=5, InAccum=[1], InState=[1])
    yield case("qmax overrides the bits", qmin=-16, qmax=15)
    yield from (case("only an observer", X=x, only_observer=True) for x in (X, 0.3, (2, 0)))
    yield Case("the zero point is unread", X=X, Scale=[1.5], ZeroPoint=[3], quant_axis=-1)
    yield case("too few scales", 1, Scale=[1, 2]).raises(ValueError, "must have 3 element")
    yield case("no such axis", 3).raises(ValueError, "no axis 3")


TestQuantizeLinear = op_cases(
    "quantize_linear",
    bare(_C_ops.quantize_linear),
    case("one scale").onnx("single"),
    *shared_rows(),
    case("ties to even", Scale=[7], **TIES),
    case("ties away from 0", Scale=[7], round_type=1, **TIES),
    case("a scale of 0", X=[-1, 0, 1], Scale=[0]),
    case("training", is_test=False, InAccum=[2], InState=[3]),
    case("training each column", 1, is_test=False),
    case("training without an average", is_test=False).raises(ValueError, "needs the accumulator"),
    case("8-bit floats", qmin=-448, qmax=448).raises(NotImplementedError, "8-bit floats"),
    case("no such rounding", round_type=2).raises(ValueError, "round_type must be"),
    reference=quantize,
)
TestDequantizeLinear = op_cases(
    "dequantize_linear",
    bare(_C_ops.dequantize_linear),
    case("one scale").on("float16", "bfloat16", "float32", "float64"),
    *(row.on("float32") for row in shared_rows()),
    case("an observer of doubles", X=[0.1, 0.3], only_observer=True),
    case("integers", 0, X=np.int8([[-128, 5], [127, -3]]), Scale=np.float32([1.5, 2])).onnx(
        "single"
    ),
    reference=dequantize,
    unchecked="OutState OutAccum OutScale",
)

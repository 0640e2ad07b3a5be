import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from legacy_tests.vision.detections import crowd, decoded
from minigraph.testing import Call, Case, op_cases


def encoded(prior, box, normalized):
    extra, shifts, zooms = 0 if normalized else 1, [], []
    for low, high in ((0, 2), (1, 3)):
        size = prior[high] - prior[low] + extra
        shifts.append(((box[low] + box[high]) / 2 - prior[low]) / size - 0.5)
        zooms.append(math.log(abs((box[high] - box[low] + extra) / size)))
    return np.array(shifts + zooms)


def coded(PriorBox, TargetBox, PriorBoxVar=None, variance=(), box_normalized=True, axis=0, **_):
    units = [np.array(variance or [1] * 4)] * len(PriorBox) if PriorBoxVar is None else PriorBoxVar
    is_encoding = TargetBox.ndim == 2
    out = np.zeros((len(TargetBox), len(PriorBox), 4) if is_encoding else TargetBox.shape)
    for i, j in np.ndindex(out.shape[:2]):
        if is_encoding:
            out[i, j] = encoded(PriorBox[j], TargetBox[i], box_normalized) / units[j]
        else:
            n = i if axis else j
            out[i, j] = decoded(PriorBox[n], TargetBox[i, j] * units[n], box_normalized)
    return out


def encoding(label, **arguments):
    return Case(label, **{"PriorBox": crowd(3), "TargetBox": crowd(2)} | arguments)


def decoding(label, **arguments):
    given = {"TargetBox": (2, 3, 4), "code_type": "decode_center_size"}
    return encoding(label, **given | arguments)


UNITS = [0.1, 0.3, 0.2, 0.4]

TestBoxCoder = op_cases(
    "box_coder",
    paddle._C_ops.box_coder,
    encoding("encoding", PriorBoxVar=(3, 4)).onnx(),
    encoding("encoding pixels", variance=UNITS, box_normalized=False),
    encoding("inside out", TargetBox=[[3, 1, 1, 2]]),
    decoding("decoding", PriorBoxVar=(3, 4), box_normalized=False),
    decoding("a prior for each row", PriorBox=crowd(2), PriorBoxVar=(2, 4), axis=1).onnx(),
    decoding("listed variances", variance=UNITS).on("float32", "float64"),
    decoding("no variances", PriorBox=crowd(2), axis=1),
    encoding("open sizes").open_sizes(),
    encoding("sizes beyond float16", PriorBox=[[-4e4, -4e4, 5e4, 6e4]]).on("float16"),
    decoding("nan", PriorBox=crowd(1), TargetBox=[[[nan, 0, 0, 1]]]),
    encoding("no boxes", TargetBox=(0, 4)),
    Call("paddle.vision.ops.box_coder(p, [0.5] * 4, b)", p=[[0, 0, 2, 2]], b=[[1, 2, 3, 4]]).gives(
        [[[1, 2, 0, 0]]]
    ),
    Call(
        "paddle.vision.ops.box_coder(p, v, b, 'decode_center_size')",
        p=[[0, 0, 2, 2]],
        v=(1, 4),
        b=[[[1, 1, 0, 0]]],
    ).gives([[[2, 4, 4, 6]]]),
    *(
        row.raises(ValueError, message)
        for row, message in [
            (encoding("flat priors", PriorBox=(4,)), "prior_box must have the shape"),
            (encoding("offsets", TargetBox=(2, 3, 4)), r"must have the shape \[boxes, 4\]"),
            (encoding("few variances", PriorBoxVar=(1, 4)), r"must have the shape \[3, 4\]"),
            (encoding("both variances", PriorBoxVar=(3, 4), variance=UNITS), "either a tensor or"),
            (encoding("two variances", variance=UNITS[:2]), "or 4 numbers"),
            (encoding("another code", code_type="corners"), "code_type must be"),
            (decoding("another axis", axis=2), "axis must be 0 or 1"),
            (decoding("the wrong axis", axis=1), r"must have the shape \[3, -1, 4\]"),
        ]
    ),
    reference=coded,
)

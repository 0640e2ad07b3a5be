import numpy as np

from legacy_tests.nn.window_samples import fixed, refused
from minigraph import _C_ops
from minigraph.testing import Call, Case, op_cases


def unfolded(X, kernel_sizes, strides, paddings, dilations):
    top, left, bottom, right = paddings
    x = np.pad(X, [(0, 0), (0, 0), (top, bottom), (left, right)])
    height, width = (
        (taps - 1) * gap + 1 for taps, gap in zip(kernel_sizes, dilations, strict=True)
    )
    windows = [
        x[:, :, i : i + height : dilations[0], j : j + width : dilations[1]]
        for i in range(0, x.shape[2] - height + 1, strides[0])
        for j in range(0, x.shape[3] - width + 1, strides[1])
    ]
    return np.stack(windows, -1).reshape(
        len(x), windows[0].shape[1] * np.prod(kernel_sizes), len(windows)
    )


def unfold(label, x, kernel_sizes, strides=(1, 1), paddings=(0, 0, 0, 0), dilations=(1, 1)):
    steps = {"strides": list(strides), "paddings": list(paddings), "dilations": list(dilations)}
    return Case(label, X=x, kernel_sizes=kernel_sizes, **steps)


TestUnfold = op_cases(
    "unfold",
    _C_ops.unfold,
    unfold("every setting", (2, 2, 4, 5), [3, 2], [2, 1], [1, 0, 2, 3], [1, 2]).onnx(),
    unfold("overlapping", (1, 2, 3, 4), [2, 3]),
    unfold("padded all round", (1, 1, 3, 4), [3, 3], paddings=[1, 1, 1, 1]),
    unfold("with gaps", (1, 1, 5, 4), [1, 2], [3, 3]),
    unfold("empty batch", (0, 2, 3, 3), [2, 2]),
    unfold("two paddings", (1, 1, 2, 2), [1, 1], paddings=[0, 0]).raises(ValueError, "4 sizes"),
    Call("F.unfold(x, 2, 2, [1, 0])", x=fixed(1, 2, 3, 4)).and_gradient(),
    Call("F.unfold(x, [1, 2], paddings=1, dilations=2)", x=fixed(1, 2, 3, 4)).open_sizes(),
    Call("F.unfold(data([-1, 3, 8, -1]), 2)").infers([-1, 12, -1]),
    refused("F.unfold({x}, 5)", "no window of"),
    refused("F.unfold({x}, 0)", "kernel_sizes must be 2 positive sizes"),
    refused("F.unfold(data([2, 2, 2]), 1)", "must have 4 dimensions"),
    reference=unfolded,
)

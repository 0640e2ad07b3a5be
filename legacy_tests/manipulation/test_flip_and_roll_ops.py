import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases


def flipped(X, axis):
    out = np.empty_like(X)
    for at in np.ndindex(X.shape):
        source = list(at)
        for each in axis:
            source[each] = -1 - at[each]
        out[at] = X[tuple(source)]
    return out


TestFlip = op_cases(
    "flip",
    paddle.flip,
    Case(X=(2, 3, 4), axis=[0, -1]).onnx(),
    Case(X=(3, 2), axis=[1]),
    Case("no axes", X=(2, 3), axis=[]),
    Case("0-D", X=(), axis=[]),
    Case("zero size", X=(0, 3), axis=[0, 1]),
    Case(X=(2, 3), axis=[1, -1]).raises(ValueError, "name an axis twice"),
    Case(X=(2, 3), axis=[2]).raises(ValueError, "out of range"),
    Case(X=(), axis=[0]).raises(ValueError, "has no axes"),
    Call("x.flip(1)", x=(2, 3)).and_gradient(),
    reference=flipped,
)


def rolled(X, shifts, axis=()):
    if not axis:
        return rolled(X.ravel(), shifts, [0]).reshape(X.shape)
    out = np.empty_like(X)
    for at in np.ndindex(X.shape):
        target = list(at)
        for shift, each in zip(shifts, axis, strict=True):
            target[each] = (target[each] + shift) % X.shape[each]
        out[tuple(target)] = X[at]
    return out


TestRoll = op_cases(
    "roll",
    lambda x, shifts, axis=None: paddle.roll(x, shifts, axis),
    Case(X=(3, 2, 5), shifts=[1, -7], axis=[0, -1]).onnx(),
    Case("flat", X=(2, 3), shifts=[2]),
    Case("an axis twice", X=(2, 5), shifts=[1, 2], axis=[1, 1]),
    Case("a whole turn", X=(3,), shifts=[3], axis=[0]),
    Case("far", X=(5,), shifts=[2**40 + 2], axis=[0]),
    Case("tensor", X=(3, 4), ShiftsTensor=np.int32([2, -1]), axis=[0, 1])
    .means(shifts=[2, -1])
    .onnx(),
    Case("tensor first", X=(4,), ShiftsTensor=np.int64([1]), shifts=[2]).means(shifts=[1]),
    Case("0-D", X=(), shifts=[1]),
    Case("zero size", X=(0, 3), shifts=[1, 1], axis=[0, 1]),
    Case(X=(2, 3), shifts=[1, 1]).raises(ValueError, "need 1 shift"),
    Case(X=(2, 3), shifts=[1], axis=[2]).raises(ValueError, "out of range"),
    Call("x.roll(1, -1)", x=(2, 3)).and_gradient(),
    reference=rolled,
)

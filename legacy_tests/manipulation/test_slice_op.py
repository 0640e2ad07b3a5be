from numpy import int32, int64, s_

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases


def slice_and_decrease(x, axes, starts, ends, infer_flags, decrease_axis):
    if not decrease_axis:
        return paddle.slice(x, axes, starts, ends)
    return paddle._C_ops.slice(x, axes, starts, ends, infer_flags, decrease_axis)


def cut(label, key, axes, starts, ends, drop=(), flag=1, **slots):
    attrs = {"axes": axes, "starts": starts, "ends": ends, "decrease_axis": list(drop)}
    flags = {"infer_flags": [-1 if slots else flag] * len(axes)}
    return Case(label, Input=(3, 4, 5), **slots, **attrs, **flags).means(key=key)


def overridden(label, **slots):
    return cut(label, s_[1, :, 2:4], [0, 2], [0, 0], [3, 3], drop=[0], **slots)


ENDS, END_LIST, ZEROS = int32([2, 4]), [int32([2]), int64(4)], [int32([0]), int64(0)]
LAST = {"StartsTensor": int32([-1]), "EndsTensor": int32([0])}

TestSlice = op_cases(
    "slice",
    slice_and_decrease,
    cut("two axes", s_[1:2, :, 2:4], [2, 0], [2, 1], [4, 2]),
    cut("negative", s_[:, -3:-1, -2:], [1, 2], [-3, -2], [-1, 99]).onnx(),
    cut("clamped", s_[:], [0], [-9], [2**63 - 1]),
    cut("nothing", s_[:, :0], [1], [3], [1]),
    cut("decreased", s_[1:2, 2], [0, 1], [1, 2], [2, 3], drop=[1]),
    cut("last element", s_[:, -1], [1], [-1], [0], drop=[1], flag=-1).onnx(),
    cut("last element, whatever the flag", s_[:, -1], [1], [-1], [0], drop=[1]),
    cut("last element by tensors", s_[:, -1], [1], [-1], [-1], drop=[1], **LAST).onnx(),
    cut("last to 0 is empty otherwise", s_[:, :0], [1], [-1], [0]),
    cut("to 0-D", s_[0, 1, 2], [0, 1, 2], [0, 1, 2], [1, 2, 3], drop=[0, 1, 2]),
    overridden("tensors", StartsTensor=int32([1, -3]), EndsTensor=ENDS),
    overridden("lists", StartsTensorList=[int32([1]), int64(-3)], EndsTensorList=END_LIST),
    overridden("tensor first", StartsTensor=int64([1, 2]), StartsTensorList=ZEROS, EndsTensor=ENDS),
    Case("zero size", Input=(3, 0), axes=[0], starts=[1], ends=[2], infer_flags=[1]).means(
        key=s_[1:2]
    ),
    Call("paddle.slice(x, [0, 1], [1, -3], [2, -1])", x=(3, 4)).and_gradient(),
    Call("paddle.slice(x, [-1], [-9], [9])", x=(3, 4)).and_gradient(),
    Call("paddle.slice(x, [0, 1], int32([1, 2]), [3, 3])", x=(3, 4)).and_gradient(),
    Call("paddle.slice(x, [0, 1], [0, int32([1])], [2, 4])", x=(3, 4)).and_gradient(),
    Call("paddle.slice(x, [0], [2], [1])", x=(3,)).differs("starts after its end"),
    Call("data([3, 4]).slice([0, 1], [0], [1, 1])").raises(ValueError, "1 starts for 2 axes"),
    Call("data([3, 4]).slice([1, -1], [0, 0], [1, 1])").raises(ValueError, "must be distinct"),
    reference=lambda Input, key: Input[key],
)

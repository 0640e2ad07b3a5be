import numpy as np
from numpy import s_

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

FORMS = {"Tensor": np.int32, "TensorList": lambda pair: [np.int32(pair[:1]), np.int64(pair[1])]}
DROP = {"decrease_axis": [2], "infer_flags": [-1, -1]}
DROP_BOTH = {"Input": (4, 5), "axes": [1, 0], "decrease_axis": [0, 1]}


def cut(label, key, starts, ends, strides, form=None, **others):
    """With a `form`, those slots hold the bounds, and the attributes are decoys."""
    bounds = {"starts": starts, "ends": ends, "strides": strides}
    if form:
        slots = {name.title() + form: FORMS[form](pair) for name, pair in bounds.items()}
        bounds = slots | dict.fromkeys(bounds, (1, 1))
    usual = {"Input": (4, 2, 5), "axes": [2, 0], "infer_flags": [-1 if form else 1] * 2}
    return Case(label, **usual | bounds | others).means(key=key)


def backwards(end):
    return Call(f"paddle.strided_slice(x, [0], [2], {end}, [-1])", x=(3,))


TestStridedSlice = op_cases(
    "strided_slice",
    paddle.strided_slice,
    cut("forwards", s_[1:-1, :, 1::2], [1, 1], [9, -1], [2, 1]).onnx(),
    cut("backwards", s_[3:0:-2, :, 3:1:-1], [-2, 9], [1, 0], [-1, -2]).onnx(),
    cut("back past the front", s_[2::-1, :, ::-2], [4, 2], [-6, -9], [-2, -1]),
    cut("back to the front", s_[2:0:-1, :, 4:0:-2], [4, 2], [-5, -4], [-2, -1]),
    cut("back from before the front", s_[:0, :, ::-1], [-1, -5], [-9, -9], [-1, -1]),
    cut("back to beyond the end", s_[:0, :, 1:], [1, 2], [9, 2**31 - 1], [1, -1]),
    cut("nothing", s_[:0, :, :0], [3, 1], [1, 3], [1, -1]),
    *(cut(form, s_[0:-1:2, :, 4:1:-2], [4, 0], [1, -1], [-2, 2], form) for form in FORMS),
    cut("no flags", s_[1:3, :, ::2], [0, 1], [5, 3], [2, 1], infer_flags=[]),
    cut("zero size", s_[1:3, :, ::2], [0, 1], [5, 3], [2, 1], Input=(4, 0, 5)),
    Call("paddle.strided_slice(x, [0, 1], [0, 1], [3, 9], [2, 2])", x=(3, 4)).and_gradient(),
    Call("paddle.strided_slice(x, [0], [9], [0], [-2])", x=(5,)).and_gradient(),
    Call("paddle.strided_slice(x, [1], [3], [0], int32([-2]))", x=(3, 4)).and_gradient(),
    Call("paddle.strided_slice(x, [0], [2], [1], [1])", x=(3,)).differs("starts after its end"),
    *(backwards(end).gives([]).differs("end of -1 is the last") for end in ([-1], "int64([-1])")),
    backwards([-9]).differs("an end before the front"),
    Call("x.strided_slice([0], n, [0], -n)", x=(3,), n=np.int64([3])).gives([3]),
    Call("data([3, 4]).strided_slice([0], [0], [], [-1])").raises(ValueError, "end"),
    reference=lambda Input, key: Input[key],
)

# What the legacy op says in its own way, and `paddle.strided_slice` otherwise.
TestStridedSliceInPaddle2 = op_cases(
    "strided_slice",
    None,
    cut("back to -1", s_[1:-1, :, ::-2], [4, 1], [-1, -1], [-2, 1]).on("float64"),
    *(cut(f"back to -1, {f}", s_[1:-1, :, ::-2], [4, 1], [-1, -1], [-2, 1], f) for f in FORMS),
    cut("an axis goes", s_[1::2, :, 2], [2, 1], [3, 4], [1, 2], **DROP),
    cut("last element", s_[1::2, :, -1], [-1, 1], [0, 4], [1, 2], **DROP),
    cut("last element by list", s_[1::2, :, -1], [-1, 1], [0, 4], [1, 2], "TensorList", **DROP),
    cut("an axis goes backwards", s_[1::2, :, 1], [1, 1], [0, 4], [-1, 2], "Tensor", **DROP),
    cut("every axis goes", s_[1, 2:3], [2, 1], [3, 2], [1, 1], **DROP_BOTH),
    cut("0-D", (), [], [], [], Input=(), axes=[], infer_flags=[]),
    reference=lambda Input, key: Input[key],
)

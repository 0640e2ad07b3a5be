import numpy as np
from numpy import s_

import minigraph as paddle
from minigraph.testing import Case, op_cases


def set_value(x, tensor, starts, ends, steps, axes, decrease_axes, none_axes, shape, values):
    where = starts, ends, steps, axes, decrease_axes, none_axes
    if tensor is None:
        return paddle._C_ops.set_value(x, *where, shape, values)
    return paddle._C_ops.set_value_with_tensor(x, tensor, *where)


def assigned(Input, key, ValueTensor=None, shape=(), values=()):
    out = Input.copy()
    out[key] = np.reshape(values, shape) if ValueTensor is None else ValueTensor
    return out


def put(label, key, where, Input=(4, 3, 5), **value):
    return Case(label, Input=Input, **where, **value).means(key=key)


def along(axis, start, end, **more):
    return {"axes": [axis], "starts": [start], "ends": [end], "steps": [1], **more}


BOUNDS = {"starts": [1, -4], "ends": [-1, 4], "steps": [2, 3]}
LISTS = {f"{name.title()}TensorList": list(np.int32(b)[:, None]) for name, b in BOUNDS.items()}
STRIDED = s_[-4:4:3, :, 1:-1:2]
DROP, SWAP = along(1, 1, 2, decrease_axes=[1]), along(1, -1, 0, decrease_axes=[1], none_axes=[3])
FOUR = [0.1, 0.2, 0.3, 0.4]

TestSetValue = op_cases(
    "set_value",
    set_value,
    put("rows", s_[1:3], along(0, 1, 3), (3, 2), ValueTensor=(2,)).onnx(),
    put("strides", STRIDED, BOUNDS, axes=[2, 0], ValueTensor=(2, 1, 1)),
    put("strides, numbers", STRIDED, BOUNDS, axes=[2, 0], shape=[2, 1, 1], values=[0.1, -0.7]),
    put("tensor bounds", STRIDED, LISTS, axes=[2, 0], ValueTensor=(2, 3, 2)),
    put("tensor bounds, a number", STRIDED, LISTS, axes=[2, 0], shape=[], values=[0.3]),
    put("backwards", s_[:, 2:0:-1], along(1, 2, 0, steps=[-1]), ValueTensor=(2, 1)),
    put("backwards, to the front", s_[::-2], along(0, 9, -9, steps=[-2]), ValueTensor=(2, 3, 5)),
    put("backwards, to the last", s_[2:-1:-1], along(0, 2, -1, steps=[-1]), shape=[], values=[9]),
    put("backwards, from before the front", s_[:0], along(0, -9, -9, steps=[-1]), ValueTensor=()),
    put("the wrong way round", s_[3:1], along(0, 3, 1), ValueTensor=()),
    put("an axis goes", s_[:, 1], DROP, ValueTensor=(4, 1)),
    put("an axis goes, numbers", s_[:, 1], DROP, shape=[4, 1], values=FOUR),
    put("one goes and one comes", s_[:, -1, :, None], SWAP, ValueTensor=(4, 1, 1)),
    put(
        "one goes and one comes, numbers", s_[:, -1, :, None], SWAP, shape=[4, 1, 1], values=FOUR
    ).onnx(),
    put("0-D", (), {"axes": [], "starts": [], "ends": [], "steps": []}, (), ValueTensor=()),
    put("zero size", s_[:1], along(0, 0, 1), (0, 3), ValueTensor=(3,)),
    put("zero size, one value", s_[:1], along(0, 0, 1), (0, 3), ValueTensor=()),
    put("empty value", s_[:, :2], along(1, 0, 2), (0, 3), ValueTensor=(0, 2)),
    put("no numbers keep their shape", s_[:, :2], along(1, 0, 2), (0, 3), shape=[0, 2], values=[]),
    put("exact integer", 0, along(0, 0, 1), (2,), shape=[], values=[2**53 + 1]).on("int64"),
    reference=assigned,
)

TestIncrement = op_cases(
    "increment",
    paddle._C_ops.increment,
    Case(X=[0.5], step=-2.0),
    Case(X=[0.5], step=0.1).open_sizes(),
    Case(X=[2**24], step=3).on("int32"),
    Case(X=0, step=2**53 + 1).on("int64"),
    reference=lambda X, step: X + X.dtype.type(step),
)

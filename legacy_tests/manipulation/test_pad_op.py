import numpy as np

from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

NONE, IMAGE, VOLUME = (0, 0), (1, 2, 2, 3), (1, 2, 1, 2, 3)


def pads(arguments, pairs, shape=IMAGE):
    return Call(f"F.pad(x, {arguments})", x=shape).gives(lambda x: np.pad(x, pairs))


def padded(X, paddings, pad_value):
    return np.pad(X, np.reshape(paddings, (-1, 2)), constant_values=pad_value)


TestPad = op_cases(
    "pad",
    lambda x, paddings, value: F.pad(x, paddings, value=value),
    Case(X=(2,), paddings=[0, 1], pad_value=1.0),
    Case(X=(2, 3), paddings=[1, 0, 2, 3], pad_value=0.1).onnx(),
    Case(X=(2,), paddings=[0, 1], pad_value=-1.5).on("bfloat16"),
    Case("exact integer", X=(2,), paddings=[1, 1], pad_value=2**53 + 1).on("int64"),
    Case("tensor value", X=(2,), paddings=[1, 1], pad_value=np.array([0.3])),
    Case("0-D", X=2.5, paddings=[], pad_value=1.0).gives(2.5),
    Case("zero size", X=(0, 2), paddings=[0, 0, 1, 0], pad_value=1.0),
    Call("F.pad(x, [1, 0, 0, 2], value=0.5)", x=(2, 3)).and_gradient(),
    pads("[1, 2]", [NONE, NONE, NONE, (1, 2)]).differs("only the last axes"),
    pads("[1, 2, 0, 0, 0, 0, 0, 3]", [(1, 2), NONE, NONE, (0, 3)]),
    pads("[1, 2, 0, 3], pad_from_left_axis=False", [(0, 3), (1, 2)], (2, 3)).differs("left_axis"),
    Call("F.pad(data([3, 4]), [1, 1], 'reflect')").raises(ValueError, "each spatial axis"),
    Call("F.pad(data([3, 4]), [1])").raises(ValueError, "two widths"),
    Call("F.pad(data([3, 4]), [-1, 0])").raises(ValueError, "cannot be negative"),
    Call("F.pad(data([3, 4]), int64([1, 1]))").raises(ValueError, "can hold tensors only"),
    Call("paddle._C_ops.pad(data([3, 4]), [1, 1], 0)").raises(ValueError, "must be 4 paddings"),
    reference=padded,
)


def padded_volume(X, paddings, mode="constant", value=0, data_format="NCDHW"):
    widths = {"W": paddings[:2], "H": paddings[2:4], "D": paddings[4:]}
    pairs = [widths.get(letter, NONE) for letter in data_format]
    if mode == "constant":
        return np.pad(X, pairs, constant_values=value)
    return np.pad(X, pairs, {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}[mode])


def filled(value, layout="NCDHW"):
    return Case(X=VOLUME, paddings=[1, 2, 0, 1, 2, 0], value=value, data_format=layout)


def borders(mode, paddings, dtype="float64"):
    for layout in ("NCDHW", "NDHWC"):
        yield Case(X=(1, 2, 2, 3, 3), paddings=paddings, mode=mode, data_format=layout).on(dtype)


def cropped(widths, rows):
    x, tensor = [[[[[1, 2, 3], [4, 5, 6]]]]], np.int32([*widths, 0, 0])
    return Case(f"crop {widths}", X=x, Paddings=tensor, paddings=[0] * 6).gives([[[rows]]])


TestPad3d = op_cases(
    "pad3d",
    F.pad,
    Case(X=(1, 1, 1, 1, 2), paddings=[1, 0, 0, 1, 0, 0], value=1.0),
    filled(0.1),
    filled(-2.0, "NDHWC").onnx(),
    filled(2**53 + 1).on("int64"),
    cropped([-1, 1, 0, -1], [[2, 3, 0]]).onnx(),
    cropped([-4, 2, 0, 0], [[0], [0]]),
    cropped([0, -3, 0, 0], [[], []]),
    *borders("reflect", [2, 1, 0, 1, 1, 0]),
    *borders("replicate", [4, 1, 0, 2, 1, 0]),
    *borders("circular", [4, 1, 0, 2, 1, 0]),
    Case(
        "circular, by a tensor",
        X=VOLUME,
        Paddings=np.int32([1, 2, 0, 1, 0, 0]),
        paddings=[0] * 6,
        mode="circular",
    )
    .means(paddings=[1, 2, 0, 1, 0, 0])
    .onnx(),
    *borders("replicate", [0, 0, 0, 0, 0, 1], "float16"),
    *borders("reflect", [1, 0, 0, 0, 0, 0], "int64"),
    Case("empty batch", X=(0, 1, 1, 1, 2), paddings=[1, 0, 0, 0, 0, 0], mode="constant"),
    Case("empty batch reflected", X=(0, 1, 1, 1, 2), paddings=[1, 0, 0, 0, 0, 0], mode="reflect"),
    Case(
        "a border beside a crop", X=[[[[[1, 2, 3]]]]], paddings=[-1, 2, 0, 0, 0, 0], mode="reflect"
    ).gives([[[[[2, 3, 2, 1]]]]]),
    Case("adds in float32", X=(1, 1, 1, 1, 2), paddings=[0, 0, 0, 2999, 0, 0], mode="replicate")
    .on("float16")
    .gradients(X=[[[[[3000, 3000]]]]]),
    Call("F.pad(x, [1, 0, 0, 2], value=0.5)", x=(1, 1, 2, 3)).and_gradient(),
    Call("F.pad(x, [1, 0, 0, 2], data_format='NHWC')", x=(1, 2, 1, 2)).and_gradient(),
    Call("F.pad(x, [1, 2], data_format='NCL')", x=(1, 2, 2)).and_gradient(),
    Call("F.pad(x, [1, 0, 0, 1, 2, 0], data_format='NCDHW')", x=(1, 1, 1, 2, 2)).and_gradient(),
    Call("F.pad(x, [-1, 1, 0, 0])", x=(1, 1, 2, 3)).and_gradient(),
    Call("F.pad(x, int32([1, 0, 0, 1]))", x=(1, 1, 1, 3)),
    pads("[1, 2, 3, 0]", [NONE, NONE, (3, 0), (1, 2)]),
    pads("[1, 2, 3, 0], data_format='nhwc'", [NONE, (3, 0), (1, 2), NONE]),
    pads("int32([1, 2]), data_format='NLC'", [NONE, (1, 2), NONE], shape=(2, 2, 3)),
    Call("F.pad(data([-1, 8, -1, 6]), [1, 2, 3, int32([1])])").infers([-1, 8, -1, 9]),
    Call("F.pad(data([1, 3, 4]), [-5, 0])").raises(ValueError, "exceed the size 4"),
    Call("F.pad(data([1, 3, 4]), [1, 0], data_format='NCHW')").raises(ValueError, "NCL"),
    Call("paddle._C_ops.pad3d(data([3, 4]), [0] * 6)").raises(ValueError, "5-D"),
    Call("paddle._C_ops.pad3d(data([3]), [0] * 6, data_format='NC')").raises(ValueError, "NCDHW"),
    reference=padded_volume,
)

"""`x[...]` means what it does in NumPy."""

import numpy as np

from minigraph.testing import Call, api_cases

CUBE = (3, 4, 5)
BACK_TO_LAST, BESIDE_A_STEP = "an end of -1 is the last", "with an index and a step"


def in_numpy(source, **arrays):
    return eval(source, {"np": np}, arrays)


def like_numpy(source, x=CUBE, **inputs):
    return Call(source, x=x, **inputs).gives(lambda **arrays: in_numpy(source, **arrays))


def constant(*keys, differs=()):
    for source in (f"x[{key}]" for key in keys):
        yield like_numpy(source).open_sizes().differs(*differs)
        yield Call(source, x=CUBE).infers(list(in_numpy(source, x=np.ones(CUBE)).shape))


def by_tensor(key, *indices, x=CUBE, differs=()):
    return [like_numpy(f"x[{key}]", x, i=np.int32(i)).differs(*differs) for i in indices]


def gradient_of_a_read(x):
    gradient = np.zeros_like(x)
    gradient[-1, ::-2, 1:3] = [[1, 2], [3, 4]]
    return gradient


def mistake(key, error, match):
    return Call(f"data([3, 4])[{key}]").raises(error, match)


TestSubscripts = api_cases(
    *constant("1, :, 2:4", "-1", "...", "()", "-9:9", "::-1", "1, ::2, 3::-2"),
    *constant("None, ..., 1, None", "1, None, 2", ":, :, :, ..., None"),
    *constant("0, -2, np.int64(3)", differs=["A NumPy integer may be an index"]),
    *constant(":-1:-1", differs=[BACK_TO_LAST]),
    *constant(":-9:-1", differs=["an end before the front"]),
    *constant("2:1", differs=["starts after its end"]),
    *by_tensor(":, i", 2, 0, -1),
    *by_tensor("i:, 1, :i", 2, 0, -1),
    *by_tensor("::2, i, i::-1", 2, 0, differs=[BESIDE_A_STEP]),
    *by_tensor("::2, i, i::-1", -1, differs=["-1 selects nothing"]),
    *by_tensor("..., :i:-1", 2, 0),
    *by_tensor("..., :i:-1", -1, differs=[BACK_TO_LAST]),
    *by_tensor("None, 1:, i.reshape([1])", 2, 0, -1, x=(4, 4, 5), differs=["After a `None`"]),
    Call("grad(x[-1, ::-2, 1:3])", x=CUBE).gives(gradient_of_a_read).differs(BESIDE_A_STEP),
    *(Call(f"grad(x[{key}])", x=CUBE) for key in ("1, :, 2:4", "-1", "None, ..., 1, None")),
    like_numpy("x[1, -2]", (3, 2)).and_gradient(),
    like_numpy("x[::-1]", (5,)).and_gradient(),
    like_numpy("x[::2, 3:0:-2]", (3, 5)).and_gradient(),
    like_numpy("x[-1, ::2]", (2, 5)),
    like_numpy("x[i]", (3, 4), i=np.int32(1)).and_gradient(),
    like_numpy("x[:, i]", (3, 4), i=np.int32(-1)).and_gradient(),
    like_numpy("x[:, i:]", (3, 4), i=np.int32(1)).and_gradient(),
    like_numpy("x[i]", (3,), i=np.int64([1])),
    Call("x.reshape([paddle.shape(x)[1], -1])", x=(2, 3)).and_gradient(),
    Call("data([-1, 8, -1, 6])[0, int32([1]):, :, 1::2]").infers([-1, -1, 3]),
    mistake(":, 4", IndexError, "4 is out of range for axis 1"),
    mistake("0, 0, 0", IndexError, "got 3 indices"),
    mistake("..., ...", IndexError, "one ellipsis"),
    *(mistake(key, TypeError, "an index must be") for key in ("[0.5]", 1.0, "data([3])")),
    mistake("::int64(1)", NotImplementedError, "a tensor for a slice's step"),
    mistake("1.0:", TypeError, "start must be an int"),
    mistake("::0", ValueError, "stride cannot be 0"),
    Call("x[int64(3)]", x=(3, 4)).open_sizes().raises(ValueError, "index is out of range"),
    Call("x[int64(-4)]", x=(3, 4)).open_sizes().raises(ValueError, "index is out of range"),
)

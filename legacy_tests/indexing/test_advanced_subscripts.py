"""Tensors of indices and masks in `x[...]` mean what they do in NumPy."""

import re

import numpy as np

from minigraph.testing import Call, api_cases

CUBE = (2, 3, 4)
TENSORS = {
    "i": np.int64([1, 0]),
    "j": np.int32([[2], [0], [1]]),
    "k": np.int64([2, 0]),
    "m": np.array([[True, False, False], [False, True, True]]),
    "n": np.array([True, False, True]),
}


def named_in(key):
    return {name: TENSORS[name] for name in re.findall(r"\b[i-n]\b", key)}


def read(key):
    source = f"x[{key}]"
    return Call(source, x=CUBE, **named_in(key)).gives(lambda **arrays: eval(source, {}, arrays))


def write(key, y):
    def expected(x, y, **tensors):
        out = x.copy()
        out[eval(f"np.s_[{key}]", {"np": np}, tensors)] = y
        return out

    source = f"paddle.static.setitem(x, np.s_[{key}], -y)"
    call = Call(source, x=CUBE, y=y, **named_in(key))
    return call.gives(lambda y, **arrays: expected(y=-y, **arrays)).open_sizes()


TestAdvancedSubscripts = api_cases(
    *(read(key).open_sizes().and_gradient() for key in (":, j", "i, k", "m", ":, n")),
    *(read(key).open_sizes() for key in ("i, :, k", ":, i, k", "1:, [2, 0], ::2", "True")),
    *(read(key).open_sizes().ours_alone() for key in ("i, j", "..., j", "i, None, j", "m, j")),
    read(":, []").ours_alone(),
    Call("x[0, :, k]", x=CUBE, k=TENSORS["k"]).gives(lambda x, k: x[0][:, k]),
    write("m", ()).and_gradient(),
    write("i, k", (2, 4)).and_gradient(),
    write("1:, k", (1, 2, 4)).and_gradient(),
    write("i, :, k", (2, 3)),
    write(":, :, k", (2,)).ours_alone(),
    write(":, j, ::2", (3, 1, 2)).ours_alone(),
    Call("data([-1, 5, 6, 7])[:, data([-1, 2], 'int64'), [0]]").infers([-1, -1, 2, 7]),
    Call("data([3, 4])[data([3, 5], 'bool')]").raises(IndexError, "does not fit the sizes"),
    Call("data([3])[data([3, 4], 'bool')]").raises(IndexError, "got 2 indices"),
    Call("data([3, 4])[[0, 1], [0, 1, 2]]").raises(ValueError, "do not broadcast"),
)

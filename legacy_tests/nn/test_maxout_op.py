import numpy as np

from legacy_tests.samples import inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases


def greatest(X, groups, axis=1):
    return np.maximum.reduce([X.take(range(n, X.shape[axis], groups), axis) for n in range(groups)])


TestMaxout = op_cases(
    "maxout",
    F.maxout,
    Case(X=(2, 6, 2, 3), groups=2).onnx(),
    Case("channels last", X=(2, 2, 1, 6), groups=3, axis=3).onnx(),
    Case("from the end", X=(1, 2, 3, 4), groups=2, axis=-1),
    Case("open channels", X=(1, 4, 1, 2), groups=2).open_sizes(),
    Case("empty batch", X=(0, 4, 1, 2), groups=2),
    Case("a tie", X=[[[[1, 2, 2]]]], groups=3, axis=3).gradients(X=[[[[0, 1, 0]]]]),
    Case("extremes", X=[[[[nan, 1, -inf, -inf]]]], groups=2, axis=3).gradients(
        X=[[[[1, 0, 1, 0]]]]
    ),
    Case(X=(1, 3, 1, 1), groups=2).raises(ValueError, "2 groups do not divide 3"),
    Case(X=(1, 2, 1, 1), groups=1).raises(ValueError, "at least 2"),
    Case(X=(1, 2, 2, 1), groups=2, axis=2).raises(ValueError, "axis must be"),
    Case(X=(1, 2, 2), groups=2).raises(ValueError, "4-D"),
    Call("F.maxout(x, 2)", x=(1, 4, 1, 2)).and_gradient(),
    Call("F.maxout(data([-1, 6, -1, 2]), 3)").infers([-1, 2, -1, 2]),
    reference=greatest,
)

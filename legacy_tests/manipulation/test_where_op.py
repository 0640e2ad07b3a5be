import numpy as np

import minigraph as paddle
from legacy_tests.samples import inf, nan
from minigraph.testing import Call, Case, op_cases

MASK, COLUMN = [[True, False, False], [False, True, True]], [[True], [False]]

TestWhere = op_cases(
    "where",
    paddle.where,
    Case(Condition=MASK, X=(2, 3), Y=(2, 3)).onnx(),
    Case(Condition=False, X=(), Y=()),
    Case(Condition=np.ones((2, 0), bool), X=(2, 0), Y=(2, 0)),
    Case("what is not chosen does not leak", Condition=[True, False], X=[1, nan], Y=[inf, nan])
    .gives([1, nan])
    .gradients(X=[inf, 0], Y=[0, nan], weights=[inf, nan]),
    Case(Condition=np.int32([1]), X=(1,), Y=(1,)).raises(TypeError, "condition is int32"),
    Call("paddle._C_ops.where(c, x, x)", c=COLUMN, x=(2, 3)).raises(ValueError),
    Call("c.where(x, y)", c=COLUMN, x=[1, inf], y=3).gives([[1, inf], [3, 3]]).and_gradient(),
    Call("c.where(x, y)", c=COLUMN, x=(1, 2), y=(2, 1)).gives([[1, 2], [2, 2]]).open_sizes(),
    Call("c.where(x, 0)", c=COLUMN, x=(2,)).gives([[1, 2], [0, 0]]).differs("`where` takes"),
    Call("c.where(1.5, 2)", c=COLUMN).gives([[1.5], [2]]).differs("`where` takes"),
    Call("c.where()", c=MASK).gives(*np.nonzero(MASK)).differs("`as_tuple`"),
    Call("c.where(1)", c=COLUMN).raises(ValueError, "both x and y"),
    reference=lambda Condition, X, Y: np.choose(Condition, [Y, X]),
)

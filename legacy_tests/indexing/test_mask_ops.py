import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite
from legacy_tests.samples import inf, nan, sample
from minigraph.testing import Call, Case, OpTest, api_cases, op_cases

MASK, COLUMN = [[True, False, False], [False, True, True]], [[True], [False]]


def positions(Condition):
    found = [at for at in np.ndindex(Condition.shape) if Condition[at]]
    return np.array(found, "int64").reshape(len(found), Condition.ndim)


TestWhereIndex = op_cases(
    "where_index",
    paddle.nonzero,
    Case(Condition=[[0, 2, 0], [1, 0, 3]]).onnx(),
    Case("a mask of three axes", Condition=np.array([MASK, MASK[::-1]])),
    Case("nan, -0 and a small number", Condition=[nan, -0.0, 1e-30, -inf]),
    Case("none", Condition=[[0, 0]]),
    Case(Condition=(2, 0)),
    Case(Condition=()).raises(ValueError, "0-D"),
    Call("x.nonzero(True)", x=[[0, 2], [0, 0]]).gives(*np.int64([[0], [1]])).differs("`as_tuple`"),
    Call("data([2, -1, 3]).nonzero()").infers([-1, 3]),
    reference=positions,
)


def selected(X, Mask):
    return np.array([x for x, holds in np.broadcast(X, Mask) if holds], X.dtype)


TestMaskedSelect = op_cases(
    "masked_select",
    paddle.masked_select,
    Case(X=(2, 3), Mask=MASK).onnx(),
    Case("both broadcast", X=(3,), Mask=[[True], [False], [True]]).onnx(),
    Case("none", X=(2,), Mask=[False, False]),
    Case(X=(), Mask=True),
    Case(X=(2, 0), Mask=np.ones((2, 0), bool)),
    Case(X=(2,), Mask=MASK).raises(ValueError, "do not broadcast"),
    Case(X=(1,), Mask=np.int32([1])).raises(TypeError, "the mask is int32"),
    Call("x.masked_select(x > 2)", x=(2, 2)).gives([3, 4]).and_gradient(),
    reference=selected,
)


def filled(source, expected, mask=MASK, **inputs):
    return Call(source, m=mask, **inputs).gives(expected).open_sizes()


TestMaskedFill = api_cases(
    filled("x.masked_fill(m, -inf)", [[-inf, 2, 3], [4, -inf, -inf]], x=(2, 3))
    .on("float32", "float16")
    .ours_alone(),
    filled("x.masked_fill(m, 9)", [[9, 2, 3], [4, 9, 9]], x=(2, 3)).and_gradient(
        [[0, 2, 3], [4, 0, 0]]
    ),
    filled("x.masked_fill(m, y)", [[7, 8], [1, 2]], COLUMN, x=(2,), y=[7, 8]).and_gradient(
        [3, 4], [1, 2]
    ),
    filled("paddle._C_ops.masked_fill(x, m, y)", [7, 2], [True, False], x=(2,), y=[[7]])
    .ours_alone()
    .and_gradient([0, 2], [[1]]),
    filled("x.masked_fill(m, 9)", [1, 9], np.int32([0, 2]), x=(2,))
    .on("int8", "int64")
    .ours_alone(),
    Call("data([-1, 1, 3]).masked_fill(data([4, 1], 'bool'), 0)").infers([-1, 4, 3]),
    Call("data([1]).masked_fill(data([1], 'bool'), data([2]))").raises(ValueError, "broadcast to"),
)


class TestMaskedFillAsAWhere(Composite, OpTest):
    op_type = "where"

    def test_a_row_of_values(self):
        x, value = sample((2, 3)), sample(3)
        inputs, outputs = {"X": x, "M": np.array(MASK), "V": value}, np.where(MASK, value, x)
        self.check(paddle.masked_fill, inputs, {"Out": outputs}, "XV")

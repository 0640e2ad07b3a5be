import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

REPEATS = np.int64([2, 0, 2, 2])


def selected(X, Index, dim=0):
    before = (slice(None),) * (dim % X.ndim)
    return np.concatenate([X[*before, :0], *(X[*before, i, None] for i in Index.flat)], dim)


TestIndexSelect = op_cases(
    "index_select",
    paddle.index_select,
    Case("repeats", X=(2, 3, 2), Index=REPEATS, dim=1).onnx(),
    Case("from the end", X=(2, 3), Index=np.int32([-1, 0, -3]), dim=-1),
    Case("a column", X=(3, 2), Index=np.int64([[2], [0]])),
    Case("an open column", X=(3,), Index=np.int64([[2]])).open_sizes(),
    Case("only the last", X=(2,), Index=np.int64([-1])),
    Case("no indices", X=(2, 3), Index=np.int64([]), dim=1),
    Case("empty rows", X=(3, 0), Index=REPEATS),
    Case(X=(3,), Index=np.int64(1)).raises(ValueError, "must have an axis"),
    Case(X=(2,), Index=REPEATS).raises(ValueError, "2 is out of range"),
    Call("x.index_select(int32([1, 1]))", x=(2, 2)).gives([[3, 4], [3, 4]]).and_gradient(),
    reference=selected,
)


def index_added(X, Index, AddValue, axis=0):
    out, before = X.copy(), (slice(None),) * (axis % X.ndim)
    for n, i in enumerate(Index):
        out[*before, i] += AddValue[*before, n]
    return out


TestIndexAdd = op_cases(
    "index_add",
    lambda x, index, value, axis=0: paddle.index_add(x, index, axis, value),
    Case("repeats", X=(2, 3, 2), Index=REPEATS, AddValue=(2, 4, 2), axis=1).onnx(),
    Case("from the end", X=(2, 3), Index=np.int32([-1, 0, -3]), AddValue=(2, 3), axis=-1),
    Case("the first axis", X=(3, 2), Index=np.int64([1]), AddValue=(1, 2)),
    Case("no indices", X=(3,), Index=np.int64([]), AddValue=(0,)),
    Case("empty rows", X=(3, 0), Index=REPEATS, AddValue=(4, 0)),
    Case("it adds in float32", X=[-4096], Index=np.int64([0, 0]), AddValue=[4096, 1]).on("float16"),
    Case(X=(3, 2), Index=REPEATS, AddValue=(4, 1)).raises(ValueError, r"the shape \[4, 2\]"),
    Case(X=(3,), Index=np.int64(0), AddValue=()).raises(ValueError, "index be 1-D"),
    Call("x.index_add(int64([1, 1]), 0, x)", x=(2,)).gives([1, 5]).and_gradient(),
    Call("x.index_add(int64([1, 1]), 0, x, alpha=2)", x=(2,)).gives([1, 8]).differs("`alpha`"),
    reference=index_added,
)


def scattered(X, Ids, Updates, overwrite=True):
    out = X.copy()
    out[Ids] = 0
    for i, row in zip(Ids.flat, Updates if Ids.ndim else [Updates], strict=False):
        out[i] = row if overwrite else out[i] + row
    return out


TestScatter = op_cases(
    "scatter",
    paddle.scatter,
    Case("distinct", X=(4, 2), Ids=np.int64([3, 0]), Updates=(2, 2)),
    Case("the last stays", X=(4, 2), Ids=REPEATS, Updates=(4, 2)).onnx(),
    Case("a sum replaces", X=(4, 2), Ids=REPEATS, Updates=(4, 2), overwrite=False).onnx(),
    Case("a column, from the end", X=(3,), Ids=np.int32([[-1], [0]]), Updates=(2,)),
    Case("0-D index", X=(3, 2), Ids=np.int64(1), Updates=(2,)),
    Case("0-D update", X=(3,), Ids=np.int64(1), Updates=()),
    Case("empty rows", X=(3, 0), Ids=REPEATS, Updates=(4, 0)),
    Case("spare updates", X=(3, 2), Ids=np.int64([1]), Updates=(3, 2)),
    Case("no indices", X=(3, 2), Ids=np.int64([]), Updates=(0, 2)),
    Case(X=(3, 2), Ids=REPEATS, Updates=(3, 2)).raises(ValueError, r"the shape \[4, 2\]"),
    Case(X=(2,), Ids=REPEATS, Updates=(4,)).raises(ValueError, "2 is out of range"),
    Case(X=(), Ids=np.int64(0), Updates=()).raises(ValueError, "no rows"),
    Call("x.scatter(int64([0, 0]), y)", x=(2,), y=[5, 6]).gives([6, 2]),
    Call("x.scatter(int64([0, 0]), y, False)", x=(2,), y=[5, 6]).gives([11, 2]).and_gradient(),
    reference=scattered,
)

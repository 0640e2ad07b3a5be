import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

X = [[1, 5, 2], [4, 3, 6]]
CUBE = [[[6, 11], [4, 10], [2, 8]], [[1, 7], [9, 3], [0, 5]]]
TIES = [[1, 3, 3], [-1, -0.0, 0], [nan, -2, -1], [2, nan, 1], [nan] * 3]
int32, int64 = np.int32, np.int64


def api_of(function):
    return lambda x, axis, keepdims, flatten, dtype: function(
        x, None if flatten else axis, keepdims, dtype or "int64"
    )


TestArgMax = op_cases(
    "arg_max",
    api_of(paddle.argmax),
    Case(X=X, axis=1).gives(int64([1, 2])),
    Case(X=X, axis=0).gives(int64([1, 0, 1])),
    Case(X=CUBE, axis=-2).gives(int64([[0, 0], [1, 0]])).onnx(),
    Case(X=X, axis=-1, keepdims=True).gives(int64([[1], [2]])),
    Case(X=X, axis=np.array([1])).gives(int64([1, 2])),
    Case(X=X, axis=1, flatten=True).gives(int64(5)).onnx(),
    Case(X=X, axis=0, flatten=True, keepdims=True).gives(int64([[5]])),
    Case("0-D", X=2, axis=-1).gives(int64(0)),
    Case("0-D keeps an axis", X=2, axis=0, keepdims=True).gives(int64([0])),
    Case("0-D, flattened", X=2, axis=0, keepdims=True, flatten=True).gives(int64(0)),
    Case("0-D, along a tensor", X=2, axis=int64([0])).gives(int64(0)),
    Case("7-D", X=[[[[[[[1, 2]]]]]]], axis=-1).gives(np.ones((1,) * 6, int64)),
    Case("beside an empty axis", X=(0, 3, 2), axis=1).gives(np.ones((0, 2), int64)),
    Case("no dtype means int64", X=X, axis=1, dtype=-1).gives(int64([1, 2])),
    Case("an int32 result", X=X, axis=1, dtype=2).gives(int32([1, 2])),
    Case("a tie", X=[[1, 3, 3]], axis=1, keepdims=True, dtype="int32").gives(int32([[1]])).onnx(),
    Case("stays exact", X=[2**53, 2**53 + 1], axis=0).gives(1).on("int64"),
    Case("the first of a tie wins, and nan never", X=TIES, axis=1).gives(int64([1, 1, 2, 0, 0])),
    *(Call(f"x.argmax({how})", x=CUBE) for how in ("", "keepdim=True", "-2", "int64([1])")),
    Call("x.argmax()", x=[[1, 2], [5, 0]]).gives(int64(2)).open_sizes(),
    Call("x.argmax(0, True, 'int32')", x=X).gives(int32([[1, 0, 1]])).open_sizes(),
    Call("x.argmax(1)", x=[[1, 3, 3], [nan, 1, 2]]),
    *(Call(f"x.argmax({how})", x=2) for how in ("", "0, True")),
    Call("data([-1, 3, 4]).argmax(1)").infers([-1, 4]),
    Call("x.argmax(1)", x=(1, 0)).raises(ValueError).differs("`argmax` of nothing"),
    Call("x.argmax()", x=(0,)).raises(ValueError, "has no maximum").open_sizes(),
    Call("data([2, 0]).argmax()").raises(ValueError, "has no maximum"),
    Call("data([2, 3]).argmax(1.0)").raises(TypeError, "axis must be an int"),
    Call("data([2, 3]).argmax(dtype='float32')").raises(TypeError, "the result"),
)

TestArgMin = op_cases(
    "arg_min",
    api_of(paddle.argmin),
    Case(X=X, axis=1).gives(int64([0, 1])),
    Case(X=CUBE, axis=-2, keepdims=True, dtype="int32").gives(int32([[[2, 2]], [[2, 1]]])).onnx(),
    Case(X=X, axis=np.array([0]), dtype=-1).gives(int64([0, 1, 0])),
    Case(X=CUBE, axis=1, flatten=True).gives(int64(10)),
    Case("0-D", X=2, axis=-1).gives(int64(0)),
    Case("beside an empty axis", X=(0, 3, 2), axis=1).gives(np.ones((0, 2), int64)),
    Case("stays exact", X=[2**53 + 1, 2**53], axis=0).gives(1).on("int64"),
    Case("the first of a tie wins, and nan never", X=(-np.array(TIES)).tolist(), axis=1).gives(
        int64([1, 1, 2, 0, 0])
    ),
    Call("x.argmin()", x=[[3, 2], [0, 5]]).gives(int64(2)).open_sizes(),
    Call("data([2, 0]).argmin()").raises(ValueError, "has no minimum"),
)

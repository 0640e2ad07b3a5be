import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

REPEATS = np.int64([[2, 0, 2, 2], [1, 1, 0, 1]])
CORNER = np.int64([1, 0, 1, 1]).reshape(2, 1, 1, 2, 1)


def place(at, index, axis):
    return (*at[:axis], index[at], *at[axis + 1 :])


def taken(Input, Index, Axis):
    elements = [Input[place(at, Index, Axis)] for at in np.ndindex(Index.shape)]
    return np.array(elements, Input.dtype).reshape(Index.shape)


TestTakeAlongAxis = op_cases(
    "take_along_axis",
    lambda arr, indices, axis: paddle.take_along_axis(arr, indices, axis, broadcast=False),
    Case("repeats", Input=(2, 3), Index=REPEATS, Axis=1).onnx(),
    Case("fewer columns", Input=(3, 5), Index=np.int32(REPEATS), Axis=0),
    Case("smaller on each side", Input=(2, 2, 2, 2, 2), Index=CORNER, Axis=2).onnx(),
    Case("from the end", Input=(2, 3), Index=np.int64([[1, 0], [-1, -3]]), Axis=1),
    Case("no indices", Input=(2, 0), Index=REPEATS[:, :0], Axis=1),
    Case(Input=(2, 2), Index=REPEATS, Axis=1).raises(ValueError, "2 is out of range"),
    Case(Input=(3, 3), Index=REPEATS, Axis=0).raises(ValueError, "no larger but on axis 0"),
    Case(Input=(2, 3), Index=REPEATS, Axis=2).raises(ValueError, "axis 2 is out of range"),
    Call("x.take_along_axis(int64([[2, 0]]), -1)", x=(2, 3)).gives([[3, 1], [6, 4]]).and_gradient(),
    Call("x.take_along_axis(int64([[2], [0]]), 1)", x=(1, 3)).gives([[3], [1]]).and_gradient(),
    Call("x.take_along_axis(i, 1)", x=(2, 3), i=np.int64([[2]])).gives([[3], [6]]).open_sizes(),
    Call("data([-1, 4, 5]).take_along_axis(data([1, 2, 1], 'int64'), 1)").infers([-1, 2, 5]),
    Call("data([3, 4]).take_along_axis(data([2, 1], 'int64'), 1)").raises(ValueError, "broadcast"),
    Call("data([3, 4]).take_along_axis(data([2], 'int64'), 0)").raises(ValueError, "one rank"),
    reference=taken,
)

TestIndexSample = op_cases(
    "index_sample",
    paddle.index_sample,
    Case(X=(2, 3), Index=REPEATS).onnx(),
    Case(X=(1, 3), Index=np.int32([[1]])),
    Case("no indices", X=(2, 0), Index=REPEATS[:, :0]),
    Case(X=(3, 3), Index=REPEATS).raises(ValueError, "of one height"),
    Case(X=(1, 3), Index=np.int32([[-1]])).raises(ValueError, "-1 is out of range"),
    Call("x.index_sample(int64([[1], [0]]))", x=(2, 2)).gives([[2], [3]]).and_gradient(),
    reference=lambda X, Index: taken(X, Index, 1),
)

REDUCTIONS = {"assign": lambda terms: terms[-1], "add": sum, "amax": max, "amin": min}
REDUCTIONS |= {"mul": math.prod, "multiply": math.prod, "mean": np.mean}


def with_values(Input, Index, Value, Axis, Reduce="assign", Include_self=True):
    out, terms = Input.copy(), {}
    for at in np.ndindex(Index.shape):
        target = place(at, Index % Input.shape[Axis], Axis)
        terms.setdefault(target, [Input[target]] * Include_self).append(Value[at])
    for target, each in terms.items():
        out[target] = REDUCTIONS[Reduce](each)
    return out


def put(reduce, include_self=True):
    label = reduce if include_self else f"{reduce} of the values alone"
    how = {"Reduce": reduce, "Include_self": include_self}
    return Case(label, Input=(2, 3), Index=REPEATS, Value=(2, 4), Axis=1, **how)


def onto(label, arr, index, values, reduce, **more):
    return Case(
        label, Input=arr, Index=np.int64(index), Value=values, Axis=0, Reduce=reduce, **more
    )


TestPutAlongAxis = op_cases(
    "put_along_axis",
    paddle._C_ops.put_along_axis,
    put("assign").onnx(),
    *map(put, ("add", "mul", "amax")),
    put("mean").onnx(),
    *(put(reduce, False) for reduce in ("assign", "add", "multiply", "mean", "amin")),
    Case("smaller on each side", Input=(2,) * 5, Index=CORNER, Value=CORNER.shape, Axis=2),
    Case("spare values", Input=(3, 5), Index=np.int32(REPEATS), Value=(3, 5), Axis=0),
    onto("from the end", (2, 3), [[1, -1, -2]], (1, 3), "add"),
    onto("no indices", (2, 0), np.ones((1, 0)), (1, 0), "add"),
    onto("it adds in float32", [-4096], [0, 0], [4096, 1], "add").on("float16"),
    onto("nan wins", [nan, 2, 3], [0, 1, 2], [1, nan, 4], "amax")
    .gives([nan, nan, 4])
    .gradients(Input=[0, 0, 0], Value=[0, 0, 1]),
    onto("factors of 0", [0, 2, 3], [0, 1, 1, 2], [5, 0, 0, 0], "mul"),
    onto("ties share", [5, 2], [0, 0, 0], [5, 1, 5], "amax").gradients(
        [3, 1], Input=[1, 1], Value=[1, 0, 1]
    ),
    onto("no tie with what is left out", [5, 2], [0], [5], "amin", Include_self=False),
    onto("integers", [-1, 2], [0, 1], [-2, 5], "mean").on("int64").gives([-2, 3]),
    put("max").raises(ValueError, "reduce must be one of"),
    onto("too few values", (2,), [0, 1], (1,), "add").raises(ValueError, "rank of the values"),
    Call("x.put_along_axis(i, y, -1)", x=(2, 2), i=np.int64([[1]]), y=[7])
    .gives([[1, 7], [3, 7]])
    .open_sizes()
    .and_gradient(),
    Call("x.put_along_axis(int64([[1]]), 7.0, 1, 'add', broadcast=False)", x=(2, 2)).gives(
        [[1, 9], [3, 4]]
    ),
    reference=with_values,
)

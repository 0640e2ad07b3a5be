"""top_k_v2, the retired top_k, argsort and searchsorted."""

import math

import numpy as np

import minigraph as paddle
from legacy_tests.math.reduction_cases import shuffled
from legacy_tests.samples import inf, nan
from minigraph.testing import Call, Case, op_cases

int32, int64 = np.int32, np.int64
X = [[3, -1, 4, 1.5], [9, 2, -6, 5]]
SPECIAL = [[1, nan, -inf, inf, 0]]
ALTERNATING = [n % 2 for n in range(18)]


def in_order(X, axis, descending, count=None):
    def order(row):
        keys = [(math.isnan(x), x if x == x else 0) for x in row.tolist()]
        return sorted(range(len(row)), key=keys.__getitem__, reverse=descending)[:count]

    indices = np.apply_along_axis(order, axis, X)
    return np.take_along_axis(X, indices, axis), indices


TestTopKV2 = op_cases(
    "top_k_v2",
    paddle.topk,
    Case(X=(2, 5), k=3).onnx(),
    Case("one by default", X=(4,)),
    Case(X=(2, 4, 3), k=2, axis=-2, largest=False).onnx(),
    Case("all of them", X=(3, 3), k=3, axis=0),
    Case(X=X, K=int32([3]), k=2).means(k=3),
    Case(X=[1, 5, 2, 4, 3, 6], k=4, sorted=False),
    Case("ties", X=[1, 2, 2, 1, 2, 2, 0, 2], k=2).gradients([1, 2], X=[0, 1, 2, 0, 0, 0, 0, 0]),
    *(Case(X=SPECIAL, k=4, largest=largest).gradients_of() for largest in (True, False)),
    Case("stays exact", X=[-(2**63), 2**53, 2**53 + 1], k=2).on("int64"),
    Case("0-D", X=3).gives(3, int64(0)),
    Case(X=(0, 3), k=2).gives(np.empty((0, 2)), np.empty((0, 2), int64)),
    Case(X=(2, 3), k=4).raises(ValueError, "k is 4, but axis 1 has only 3"),
    Case(X=(2, 3), K=int32([0])).raises(ValueError, "k must be at least 1"),
    Call("paddle.topk(x, 2)", x=X).and_gradient().open_sizes(),
    Call("x.topk(int32([1]), 0, False)", x=X),
    Call("data([-1, 5]).topk(2)[0], data([2, 5]).topk(data([1], 'int32'))[1]").infers(
        [-1, 2], [2, -1]
    ),
    reference=lambda X, k=1, axis=-1, largest=True, sorted=True: in_order(X, axis, largest, k),
    sampler=shuffled,
)

TestTopK = op_cases(
    "top_k",
    paddle.topk,
    Case(X=(2, 3, 4), k=2).onnx(),
    Case("one by default", X=(4,)).via(lambda x, k=1: paddle.topk(x, k)),
    Case(X=X, K=int32([3]), k=2).means(k=3),
    Case(X=SPECIAL, k=2).gradients_of(),
    Case("a tie", X=[1, 2, 2, 0], k=1).gradients([1], X=[0, 1, 0, 0]),
    Case("0-D", X=3, k=1).gives(3, int64(0)),
    Case(X=(0, 3), k=2).gives(np.empty((0, 2)), np.empty((0, 2), int64)),
    reference=lambda X, k=1: in_order(X, -1, True, k),
    sampler=shuffled,
)


def sort_and_argsort(x, axis=-1, descending=False, stable=False):
    return paddle.sort(x, axis, descending, stable), paddle.argsort(x, axis, descending, stable)


TestArgsort = op_cases(
    "argsort",
    sort_and_argsort,
    Case(X=(2, 5)).onnx(),
    Case(X=(2, 4, 3), axis=-2, descending=True).onnx(),
    Case(X=(3, 3), axis=0),
    Case("ties", X=ALTERNATING).gradients_of(),
    Case("ties", X=ALTERNATING, descending=True, stable=True).gradients_of(),
    Case(X=[[nan, 2], [1e-20, 2], [0, -1], [nan, 2]], axis=0, stable=True).gradients_of(),
    *(Case(X=SPECIAL, descending=descending).gradients_of() for descending in (False, True)),
    Case("unsigned", X=[0, 255, 1], descending=True).on("uint8"),
    Case("stays exact", X=[2**53 + 1, -(2**63), 2**53], descending=True).on("int64"),
    Case("0-D", X=3, stable=True).gives(3, int64(0)),
    Case(X=(2, 0)).gives(np.empty((2, 0)), np.empty((2, 0), int64)),
    Case(X=(2, 3), axis=2).raises(ValueError, "axis 2 is out of range"),
    Call("paddle.sort(x, 0, True)", x=X).and_gradient(),
    Call("x.argsort()", x=X).gives(int64([[1, 3, 0, 2], [2, 1, 3, 0]])).open_sizes(),
    reference=lambda X, axis=-1, descending=False, stable=False: in_order(X, axis, descending),
    sampler=shuffled,
)


def places(SortedSequence, Values, out_int32=False, right=False):
    counts = np.empty(Values.shape, int32 if out_int32 else int64)
    for at, value in np.ndenumerate(Values):
        row = SortedSequence[at[:-1]] if SortedSequence.ndim > 1 else SortedSequence
        counts[at] = sum(np.isnan(value) or x < value or (right and x == value) for x in row)
    return counts


ROW, ROWS = [1, 3, 3, 5, 7], [[1, 3, 5], [2, 2, 6]]

TestSearchsorted = op_cases(
    "searchsorted",
    paddle.searchsorted,
    Case(SortedSequence=ROW, Values=[[0, 3, 4], [7, 9, 1]]),
    Case(SortedSequence=ROW, Values=[0, 3, 7], right=True, out_int32=True),
    Case(SortedSequence=ROWS, Values=[[5, 2], [2, 7]]),
    Case(SortedSequence=ROW, Values=[nan, inf, -inf]),
    Case("a nan is beyond an infinity", SortedSequence=[1, inf], Values=[nan]),
    Case("0-D", SortedSequence=ROW, Values=4),
    Case(SortedSequence=(0,), Values=[1, 2]),
    Case(SortedSequence=ROW, Values=(2, 0)),
    Case("two dtypes", SortedSequence=int32(ROW), Values=[2.5, 3.5]),
    Case("stays exact", SortedSequence=[2**53, 2**53 + 2], Values=[2**53 + 1]).on("int64"),
    Case(SortedSequence=ROWS, Values=[[1]] * 3).raises(ValueError, "but for the last axis"),
    Call("paddle.bucketize(x, y, right=True)", x=[[3, 6]], y=ROW).gives(int64([[3, 4]])),
    Call("paddle.searchsorted(x, x, side='right')", x=ROW).ours_alone(),
    Call("paddle.searchsorted(data([2**31]), data([1]), True)").raises(ValueError, "not fit"),
    Call("paddle.bucketize(x, x)", x=ROWS).raises(ValueError, "must be 1-D"),
    reference=places,
)

import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

int32, int64 = np.int32, np.int64
X = [[3, 1, 3], [2, 9, 2], [3, 1, 3], [3, 1, 0]]
INDICES = [1, 3, 0], [2, 0, 2, 1], [1, 1, 2]
ALL = {"return_index": True, "return_inverse": True, "return_counts": True, "is_sorted": True}


def reference(X, axis=(), dtype="int64", is_sorted=False, **asked):
    slices = np.moveaxis(X, axis[0], 0) if axis else X.ravel()
    items = [tuple(np.ravel(item).tolist()) for item in slices]
    kinds = sorted(set(items)) if is_sorted else list(dict.fromkeys(items))
    firsts = [items.index(kind) for kind in kinds]
    indices = firsts, [kinds.index(item) for item in items], [items.count(kind) for kind in kinds]
    values = np.take(X, firsts, axis[0] if axis else None)
    return values, *(np.array(each, dtype) for each in indices)


def unique(x, return_index, return_inverse, return_counts, axis, dtype):
    return paddle.unique(x, True, True, True, *(axis or [None]), dtype)


def unsorted(x):
    values, firsts, _, _ = unique(x, True, True, True, [], "int32")
    return values.gather(firsts.argsort())


TestUnique = op_cases(
    "unique",
    unique,
    Case(X=[3, 1, 3, 2], **ALL).gives([1, 2, 3], *map(int64, INDICES)).onnx(),
    Case(X=X, **ALL),
    Case(X=X, **ALL, axis=[0], dtype="int32"),
    Case(X=X, **ALL, axis=[-1]),
    Case(X=[X, X], **ALL, axis=[-2]),
    Case("in the order in which they occur", X=[3, 1, 3, 2, 1, 3], dtype="int32").via(unsorted),
    Case(X=[[3, 1], [2, 3]]).via(unsorted),
    Case("nothing else is asked for", X=X, is_sorted=True),
    Case("0-D", X=2, **ALL),
    Case(X=(0,), **ALL),
    Case("close doubles", X=[0.1 + 1e-12, 0.1], **ALL),
    Case("stays exact", X=[2**53 + 1, 2**53], **ALL).on("int64"),
    Case(X=[nan, 1, nan], **ALL).gives([1, nan, nan], *map(int64, ([1, 0, 2], [1, 0, 2], [1] * 3))),
    Case(X=2, **ALL, axis=[0]).raises(ValueError, "cannot take slices"),
    Case(X=X, **ALL, dtype="float32").raises(TypeError, "the dtype of the indices"),
    Call("x.unique()", x=X).gives([0, 1, 2, 3, 9]).open_sizes(),
    Call("paddle.unique(x, return_counts=True, axis=0, dtype='int32')", x=X),
    Call("data([2, 3]).unique(return_inverse=True, axis=1)").infers([2, -1], [3]),
    reference=reference,
)

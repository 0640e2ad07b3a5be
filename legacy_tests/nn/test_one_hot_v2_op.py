import numpy as np

from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

DEEP = 2**24 + 1

TestOneHotV2 = op_cases(
    "one_hot_v2",
    F.one_hot,
    Case("column", X=[[3], [0]], depth=4, dtype=5, allow_out_of_range=False).onnx(),
    Case("0-D", X=1, depth=4).onnx(),
    Case("no ids", X=[], depth=4),
    Case("tensor overrides depth", X=[1, 3], depth_tensor=np.int32([4]), depth=5)
    .means(depth=4)
    .onnx(),
    Case("beyond what a float32 counts", X=[], depth=DEEP).gives(np.zeros((0, DEEP), "float32")),
    Call("F.one_hot(int64([[2], [0]]), 3)"),
    Call("F.one_hot(int64(1), 3)"),
    Call("F.one_hot(int64([1, 0]), int32([2]))"),
    Call("F.one_hot(int32([1]), int32([2]))").infers([1, -1]),
    *(Call(f"F.one_hot(int64([{i}]), 3)").raises(ValueError) for i in (3, -1)),
    Call("F.one_hot(int64([3]), 3)").open_sizes().raises(ValueError, "index 3 is out of range"),
    Call("F.one_hot(data([2], 'int64'), 0)").raises(ValueError, "positive"),
    Call("F.one_hot(data([2], 'int64'))").raises(NotImplementedError, "num_classes=-1"),
    reference=lambda X, depth: np.eye(depth, dtype="float32")[X],
)

import minigraph as paddle
from legacy_tests.samples import view_call, view_outputs
from minigraph.testing import Call, Case, op_cases

X = (2, 3, 4, 5)

TestFlattenContiguousRange = op_cases(
    "flatten_contiguous_range",
    paddle.flatten,
    Case(X=(2, 3, 4), start_axis=1, stop_axis=2).means(shape=(2, 12)),
    Case("defaults", X=X).means(shape=X).onnx(),
    Case(X=X, start_axis=0).means(shape=(6, 4, 5)).onnx(),
    Case(X=X, stop_axis=2).means(shape=(2, 12, 5)),
    Case(X=X, start_axis=-2, stop_axis=-1).means(shape=(2, 3, 20)).onnx(),
    Case(X=X, start_axis=0, stop_axis=-1).means(shape=(120,)),
    Case(X=(), start_axis=0, stop_axis=-1).means(shape=(1,)),
    Case(X=(3,), start_axis=0, stop_axis=-1).means(shape=(3,)),
    Case(X=(2, 0, 3), start_axis=1, stop_axis=-1).means(shape=(2, 0)),
    Case(X=(0, 2, 3), start_axis=1, stop_axis=-1).means(shape=(0, 6)),
    view_call("paddle.flatten(x)", (2, 3, 2), (12,)),
    view_call("paddle.flatten(x, 1, -2)", (2, 3, 2, 2), (2, 6, 2)),
    view_call("paddle.flatten(x, 1, 1)", (2, 3), (2, 3)),
    view_call("paddle.flatten(x)", (), (1,)),
    view_call("paddle.flatten(x, 1)", (2, 0, 3), (2, 0)),
    Call("data([-1, 3, 4]).flatten(0, 1)").infers([-1, 4]),
    Call("data([2, 3]).flatten(1, 0)").raises(ValueError, "comes after"),
    reference=view_outputs,
)

TestFlatten2 = op_cases(
    "flatten2",
    None,
    Case("default axis", X=(2, 3, 4)).means(shape=(2, 12)).onnx(),
    Case(X=(2, 3, 2, 2), axis=2).means(shape=(6, 4)).onnx(),
    Case(X=(2, 3), axis=0).means(shape=(1, 6)).onnx(),
    Case(X=(2, 3), axis=2).means(shape=(6, 1)).onnx(),
    Case(X=(), axis=0).means(shape=(1,)),
    Case(X=(2, 0, 3), axis=2).means(shape=(0, 3)),
    reference=view_outputs,
)

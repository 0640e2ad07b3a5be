"""The fills that take a shape, or one size of it, from another tensor."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import inf, nan
from minigraph.testing import DTYPE, Call, Case, op_cases

BIG = 2**53 + 1
LIKES = "paddle.zeros_like(x), paddle.ones_like(x, 'bool'), paddle.full_like(x, 2.5)"
BATCH = "paddle._C_ops.full_batch_size_like(data({}), {}, 'int32', 0, 0, 1)"


def likes(x):
    expected = np.zeros_like(x), np.ones(x.shape, bool), np.full_like(x, 2.5)
    return Call(LIKES, x=x).gives(*expected).open_sizes()


def fill(value, dtype):
    return Case(X=(2, 3), value=value).gives(np.full((2, 3), value)).on(dtype)


def converts(attribute, dtype):
    """The attribute is a name or a legacy code, of which -1 means the dtype of X."""
    expected = np.full(2, 3.8).astype(dtype)
    return Case(X=(2,), value=3.8, dtype=attribute).gives(expected).on("float32")


TestFillAnyLike = op_cases(
    "fill_any_like",
    paddle.full_like,
    Case(X=(2, 3), value=3.8).onnx(),
    Case("zero by default, whatever x holds", X=[nan, inf, 1.0]),
    *(Case(X=shape, value=0.9) for shape in [(), (2, 0)]),
    *(converts(dtype, dtype).onnx() for dtype in ("int32", "int64")),
    *(converts(*row) for row in [("float64", "float64"), (0, "bool"), (-1, "float32")]),
    *(fill(value, "int64") for value in (BIG, np.array(BIG))),
    *(fill(value, "float64") for value in (nan, -inf, np.array([0.9]))),
    fill(0.1 - 0.3j, "complex128"),
    *map(likes, [np.int32([[1, 2, 3], [4, 5, 6]]), np.array(nan), np.ones((0, 2), "float16")]),
    Call("paddle.full_like(x, 2.5), paddle.full_like(x, 2, 'int64')", x=(2, 3)),
    Call("paddle.zeros_like(x), paddle.ones_like(x)", x=(2, 3)),
    *(Call("paddle.full_like(x, 2)", x=shape) for shape in [(), (0, 2)]),
    Call("paddle.full_like(float64([0]), 0.1)").gives(np.array([0.1])).differs("A number in `+`"),
    Call(f"paddle.full_like(int64([0]), {BIG})").gives(np.array([BIG])).differs("An int64 in"),
    Call("paddle.full_like(x, float64([0.9]), 'float64')", x=(1,)).gives(np.array([0.9])),
    Call("paddle.full_like(x, float32(3.8), 'int32')", x=(1,)).gives(np.int32([3])),
    Call(f"paddle.full_like(x, int64([{BIG}]), 'int64')", x=(1,))
    .gives(np.array([BIG]))
    .differs("An int64 in"),
    reference=lambda X, value=0: np.full_like(X, value),
)


def full_batch_size_like(x, shape, value, dtype, input_dim_idx, output_dim_idx):
    number, axes = int(value) if isinstance(value, str) else value, (input_dim_idx, output_dim_idx)
    return paddle._C_ops.full_batch_size_like(x, shape, dtype, number, *axes)


def batch_of(value, dtype):
    return Case(Input=np.float32([1, 2]), shape=[-1, 3], value=value, dtype=DTYPE).on(dtype)


def batch(Input, shape, value=0, dtype="float32", input_dim_idx=0, output_dim_idx=0):
    sizes = [*shape[:output_dim_idx], Input.shape[input_dim_idx], *shape[output_dim_idx + 1 :]]
    return np.full(sizes, value, dtype)


TestFillConstantBatchSizeLike = op_cases(
    "fill_constant_batch_size_like",
    full_batch_size_like,
    Case("defaults", Input=(5, 2), shape=[-1, 3]),
    Case(Input=(5, 2), shape=[4, 3, 7], input_dim_idx=1, output_dim_idx=2).onnx(),
    Case("an empty batch", Input=(0, 2), shape=[1, 3]),
    batch_of(1, "bool"),
    batch_of(-BIG, "int64"),
    Case(Input=(2,), shape=[-1, 3], value=1.5, dtype=DTYPE).on("bfloat16"),
    batch_of(0.1, "float64"),
    Case(Input=(2,), shape=[-1], dtype="int64", value=1.0, str_value=str(BIG)).means(value=BIG),
    Call(BATCH.format([-1, 2], [3, 4])).infers([3, -1]),
    Call(BATCH.format([2], [3])).raises(ValueError, "output_dim_idx is 1"),
    reference=batch,
)

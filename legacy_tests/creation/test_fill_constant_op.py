import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, inf, nan
from minigraph.testing import DTYPE, Call, Case, op_cases

BIG, THROUGH_A_FLOAT = 2**53 + 1, "An int64 in `full`"
SIZES = [np.int32([2]), np.int64(3)]


def filled(dtype, expected, **arguments):
    return Case(shape=[2], dtype=DTYPE, **arguments).gives([expected] * 2).on(dtype)


def from_text(text, dtype, expected):
    return filled(dtype, expected, value=7.0, str_value=text)


def from_tensor(tensor, dtype):
    return filled(dtype, tensor.item(), value=7.0, str_value="8", ValueTensor=tensor)


def shaped(label, result, **slots):
    return Case(label, shape=[7], value=0.9, dtype=DTYPE, **slots).means(shape=result)


def full(arguments, expected):
    return Call(f"paddle.full([2], {arguments})").gives(np.full(2, expected))


def fill(shape="[1]", dtype="int32", value="5", more=""):
    return Call(f"paddle.tensor.fill_constant({shape}, '{dtype}', {value}, {more})")


TestFillConstant = op_cases(
    "fill_constant",
    paddle.full,
    Case(shape=[2, 3], value=3.8, dtype=DTYPE),
    Case("a float32 zero by default", shape=[2, 3]),
    Case("a dtype by its code", shape=[2], value=3, dtype=3).gives(np.int64([3, 3])),
    *(Case(shape=shape, value=-1.5) for shape in ([], [2, 0])),
    Case("too large to fold", shape=[9, 11], value=-1.5),
    *(filled("int64", int(n), value=n) for n in (1e10, BIG, 2**63 - 1, -(2**63))),
    filled("int32", -3, value=-3.8).onnx(),
    filled("float64", 1e300, value=1e300),
    filled("float16", inf, value=1e10),
    *(filled("float32", value, value=value) for value in (nan, inf)),
    filled("bfloat16", -inf, value=-inf),
    filled("complex128", 0.1 - 0.3j, value=0.1 - 0.3j),
    filled("bool", False, value=False),
    from_text("0.9", "float64", 0.9),
    from_text("16777217", "int64", 2**24 + 1),
    from_text("9007199254740993", "int64", BIG),
    from_text("0", "float32", 0),
    from_text("nan", "float32", nan),
    from_text("-inf", "float64", -inf),
    from_text("(0.1+2j)", "complex128", 0.1 + 2j),
    *(from_tensor(np.array([value]), "float64") for value in (0.9, 0.0)),
    from_tensor(np.float32(3.8), "float32"),
    from_tensor(np.int64([BIG]), "int64"),
    from_tensor(np.float32([3.8]), "int32"),
    from_tensor(np.array([3.8], "bfloat16"), "bfloat16"),
    shaped("int32 tensor", (2, 3), ShapeTensor=np.int32([2, 3])),
    shaped("int64 tensor", (2, 0), ShapeTensor=np.int64([2, 0])),
    shaped("empty tensor", (), ShapeTensor=np.int32([])),
    shaped("list", (2, 3), ShapeTensorList=SIZES),
    shaped("tensor before list", (4, 5), ShapeTensor=np.int32([4, 5]), ShapeTensorList=SIZES),
    Case(ShapeTensor=np.int32([2]), str_value=str(BIG), dtype="int64").gives(np.full(2, BIG)),
    Case(ShapeTensorList=SIZES, ValueTensor=[0.9], dtype=DTYPE).gives([[0.9] * 3] * 2).onnx(),
    Call("paddle.full([2, 3], 1.5), paddle.full([], 2.0), paddle.full([0, 2], 2.0)"),
    Call("paddle.zeros([2]), paddle.ones([1, 2], 'int32')").gives([0, 0], np.int32([[1, 1]])),
    Call("paddle.full([2], 3.8, dtype), paddle.zeros([2], dtype), paddle.ones([2], dtype)")
    .gives([3.8, 3.8], [0, 0], [1, 1])
    .differs("to 16 bits rounds")
    .on(ALL_DTYPES),
    Call("paddle.ones([]), paddle.ones((2, 0))").gives(1, [[], []]),
    Call("paddle.ones(np.array([9, 10]))").gives([[1] * 10] * 9).ours_alone(),
    full("3", np.float32(3)),
    full("True", True).differs("`full` of a bool"),
    full("1 - 2j", 1 - 2j).differs("A Python complex"),
    full("1 + 2j, 'complex64'", np.complex64(1 + 2j)).differs("A Python complex"),
    full("0.9, 'float64'", 0.9),
    full("0.1, 'float16'", np.float16(0.1)),
    full("1e10, paddle.float16", np.float16(inf)),
    full("nan", np.float32(nan)),
    full("-inf", np.float32(-inf)),
    full("-inf, np.float64", -inf),
    full("-2.75, 'int32'", np.int32(-2)),
    full("1e10, 'int64'", 10**10),
    full("2**24 + 1, 'int64'", 2**24 + 1),
    *(full(f"{n}, 'int64'", n).differs(THROUGH_A_FLOAT) for n in (BIG, 2**63 - 1)),
    full("'0.9', 'float64'", 0.9).differs("may be a string"),
    full(f"'{BIG}', 'int64'", BIG).differs("may be a string"),
    full("float32([1.5])", np.float32(1.5)),
    Call("grad(paddle.full([2], x) * y)", x=[3], y=[1, 1]),
    Call("paddle.full([1], 300, 'uint8')").raises(ValueError).differs("does not fit an integer"),
    Call("paddle.full(int32([2, 3]), 1.5)").gives([[1.5] * 3] * 2),
    Call("paddle.full([int32([2]), 3], 1.5)").gives([[1.5] * 3] * 2),
    *(fill(more=more).gives(np.int32([5])) for more in ("", "force_cpu=True")),
    *(
        fill(shape, "float64", "1.1").gives(np.full((2, 3), 1.1)).differs("`full` narrows")
        for shape in ("int64([2, 3])", "[int64(2), 3]", "paddle.shape(float32(counting(2, 3)))")
    ),
    fill("[1]", "float64", "float64([0.9])").gives(np.float64([0.9])),
    fill("[1]", "int32", "float32(3.8)").gives(np.int32([3])),
    fill("[1]", "int64", f"int64([{BIG}])").gives(np.int64([BIG])),
    fill(dtype="uint4").raises(TypeError, "not a supported dtype"),
    *(fill(shape).raises(TypeError, "shape must be an int") for shape in ("1.5", "[2.0]")),
    *(fill(s).raises(TypeError, "bool") for s in ("bool_([1])", "[2, bool_([1])]")),
    *(fill(s).raises(TypeError, "float32") for s in ("float32([1])", "[2, float32([1])]")),
    *(fill(more=f"out=data([1], '{t}')").raises(TypeError, t) for t in ("bool", "float32")),
    fill(more="out=np.ones(1, 'int32')").raises(TypeError, "out must be a tensor"),
    fill(value="[1]").raises(TypeError, "must be a number or a tensor"),
    fill(value="1j").raises(TypeError, "cannot be int32"),
    fill(value="'five'").raises(ValueError, "not a number"),
    *(fill(value=v).raises(ValueError, "does not fit in int32") for v in ("2**31", "nan")),
    fill("[-1]").raises(ValueError, "has a negative size"),
    Call("paddle.zeros(int64([2, -3]))").raises(ValueError, "has a negative size"),
    reference=lambda shape, value=0, dtype="float32": np.full(shape, value).astype(dtype),
)

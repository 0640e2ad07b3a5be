import operator

import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, api_cases, op_cases

FLAGS = np.array([False, True])
NUMBER = "A number may stand on either side"


def bit_by_bit(function):
    """By Python's integers, or for bools by their lowest bit."""

    def reference(**slots):
        out = np.vectorize(lambda *values: function(*map(int, values)), ["int64"])(*slots.values())
        return (out % 2 if slots["X"].dtype == bool else out).astype(slots["X"].dtype)

    return reference


def connective(name, sign, function):
    return op_cases(
        name,
        getattr(paddle, name),
        Case(X=(2, 1, 4), Y=(3, 4)).on("int32").onnx(),
        Case("flags", X=FLAGS[:, None], Y=FLAGS).onnx(),
        Case("every bit", X=[-(2**63), 2**53 + 1, -1], Y=[-3, 2**53 + 3, 6]).on("int64"),
        Case("narrow", X=[6, 3, 127], Y=5).on("uint8", "int8", "int16"),
        Case("0-D", X=6, Y=3).on("bool", "int32"),
        Case("zero size", X=(2, 0), Y=(1,)).on("bool", "int32"),
        Call(f"x {sign} y, x.{name}(y)", x=[6, -3], y=[[3], [5]]).on("int64"),
        Call(f"x {sign} 3, 5 {sign} x", x=[6, -3])
        .gives(lambda x: function(x, 3), lambda x: function(5, x))
        .on("int32")
        .differs(NUMBER),
        reference=bit_by_bit(function),
    )


TestAnd = connective("bitwise_and", "&", operator.and_)
TestOr = connective("bitwise_or", "|", operator.or_)
TestXor = connective("bitwise_xor", "^", operator.xor)
TestNot = op_cases(
    "bitwise_not",
    paddle.bitwise_not,
    Case(X=[0, 5, 127]).on("uint8", "int8", "int16", "int32", "int64"),
    Case(X=np.int64([-(2**63), 7])).onnx(),
    Case(X=FLAGS).onnx(),
    Case("0-D", X=5).on("bool", "int32"),
    Case("zero size", X=(2, 0)).on("bool", "int32"),
    Call("~x, x.bitwise_not()", x=[6, -3]).on("int32"),
    reference=bit_by_bit(operator.invert),
)
TestOperands = api_cases(
    Call("x ^ True, False | x", x=FLAGS).gives(~FLAGS, FLAGS).differs(NUMBER),
    Call("data([2]) & data([2])").raises(TypeError, "float32"),
    Call("data([2], 'int32') | data([2], 'int64')").raises(TypeError, "no common dtype"),
    Call("paddle.bitwise_and(x, x, x)", x=FLAGS).raises(NotImplementedError, "out="),
)

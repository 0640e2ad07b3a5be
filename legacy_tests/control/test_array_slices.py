"""Subscripts of a list that a loop has filled, in each IR's ops and in each file format."""

import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite
from legacy_tests.samples import cases, sample
from minigraph.tensor import array_length, array_write, create_array, tensor_array_to_tensor
from minigraph.testing import Call, OpTest, api_cases


def multiples(x, count=4):
    return create_array(x.dtype, [x * n for n in range(1, count + 1)])


def first(array):
    return paddle._C_ops.slice(array, [0], [0], [1], [1], [0])


def joined(array):
    return tensor_array_to_tensor(array, 0)[0]


ELEMENTS = cases(inner=(2, 3), last=(-1, 4), before_the_front=(-9, 1))
PARTS = cases(
    rest=(1, 99, [2, 3, 4]), inner=(-3, -1, [2, 3]), last=(-1, 0, [4]), two=(-9, 2, [1, 2])
)


class TestSliceOfAnArray(Composite, OpTest):
    op_type = "slice"

    @ELEMENTS
    def test_element(self, index, factor):
        def function(x):
            return paddle._C_ops.slice(multiples(x), [0], [index], [index + 1], [1], [0])

        x = sample((1, 2))
        self.check(function, {"Input": x}, {"Out": x * factor}, ["Input"])

    @PARTS
    def test_part(self, start, end, factors):
        def function(x):
            return joined(paddle.slice(multiples(x), [0], [start], [end]))

        x = sample(1)
        self.check(function, {"Input": x}, {"Out": x * factors}, ["Input"])

    @cases(zero_d=((),), zero_size=((0, 2),))
    def test_elements_keep_their_shapes(self, shape):
        def function(x, y):
            array = create_array(x.dtype, [x, y])
            return first(array), first(paddle.slice(array, [0], [0], [1])), y * 2

        x, y = sample(shape), sample(shape)
        self.check(function, {"Input": x, "Y": y}, {"A": x, "B": x, "C": y * 2}, ["Input"])

    def test_eight_elements_of_an_inner_array(self):
        def function(x):
            inner = first(array_write(multiples(x, 9), 0))
            return joined(paddle.slice(inner, [0], [0], [8]))

        x = sample(1)
        self.check(function, {"Input": x}, {"Out": x * np.arange(1, 9)}, ["Input"])


class TestSliceArrayDense(Composite, OpTest):
    op_type = "read_from_array"

    @ELEMENTS
    def test_element(self, index, factor):
        def function(x, i):
            return [paddle._C_ops.slice_array_dense(multiples(x), at) for at in (i, [index])]

        x = sample(2)
        self.check(function, {"X": x, "I": np.int64([index])}, dict.fromkeys("AB", x * factor))


class TestSliceArray(Composite, OpTest):
    op_type = "while"

    @PARTS
    def test_part(self, start, end, factors):
        def function(x, *fed):
            bounds = fed, ([start], [end])
            return [joined(paddle._C_ops.slice_array(multiples(x), *pair)) for pair in bounds]

        x, fed = sample(1), {"Start": np.int64([start]), "End": np.int32([end])}
        self.check(function, {"X": x, **fed}, dict.fromkeys("AB", x * factors))


class TestPop(Composite, OpTest):
    op_type = "while"

    @cases(first=(0, [1, 2, 3, 4]), inner=(-3, [2, 1, 3, 4]), last=(-1, [4, 1, 2, 3]))
    def test_pop(self, index, factors):
        def function(x):
            rest, popped = paddle._C_ops.array_pop(multiples(x), index)
            return paddle.concat([popped, joined(rest)])

        x = sample(1)
        self.check(function, {"Input": x}, {"Out": x * factors})

    def test_pop_the_only_element(self):
        def function(x):
            rest, popped = paddle._C_ops.array_pop(multiples(x, 1), -1)
            return joined(array_write(popped * 2, array_length(rest), rest))

        x = sample(2)
        self.check(function, {"Input": x}, {"Out": x * 2})


def mistake(source, match):
    return Call(source, x=(2,)).using(multiples=multiples).raises(ValueError, match)


TestMistakes = api_cases(
    mistake("paddle._C_ops.slice_array_dense(multiples(x), [4])", "element 4 of an array of 4"),
    mistake("paddle._C_ops.slice_array_dense(multiples(x), [0, 0])", "got 2 bounds"),
    mistake("paddle._C_ops.array_pop(multiples(x), 4)[1]", "element 4 of an array of 4"),
    mistake("paddle._C_ops.slice(multiples(x), [1], [0], [1])", "only the axis 0"),
)

import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite, index
from legacy_tests.samples import cases, each, sample
from minigraph.static.nn import while_loop
from minigraph.tensor import (
    array_length,
    array_read,
    array_write,
    create_array,
    tensor_array_to_tensor,
)
from minigraph.testing import OpTest


class Elements(Composite):
    @each(["float32", "float64", "int64"])
    def test_each_element_is_the_last_that_was_written(self, dtype):
        def function(x, y):
            array = create_array(x.dtype, [x, y, x])
            before = array_read(array, 0)
            array_write(y * y, 0, array)
            return before, array_read(array, 0), array_read(array, 2), array_length(array)

        x, y = sample((2, 3), dtype), sample((0, 3) if dtype == "int64" else (1, 3), dtype)
        outputs = {"A": x, "B": y * y, "C": x, "N": np.array([3])}
        self.check(function, {"X": x, "Array": y}, outputs, ["X", "Array"] * (dtype != "int64"))

    def test_an_empty_element(self):
        def function(x, y):
            array = create_array(x.dtype, [x, y])
            return array_read(array, 0), array_read(array, 1), array_length(array)

        x, y = sample((0, 3)), sample((2, 3))
        outputs = {"A": x, "B": y, "N": np.array([2])}
        self.check(function, {"X": x, "Array": y}, outputs, ["X", "Array"])

    def test_a_loop_reads_what_it_has_written(self):
        def function(x, y):
            def body(i):
                array_write(array_read(array, i) * y + array_read(array, 0), i + 1, array)
                return i + 1

            array = array_write(x, 0)
            while_loop(lambda i: i < 2, body, [index(0)])
            return array_read(array, array_length(array) - 1)

        x, y = sample(()), sample(())
        self.check(function, {"X": x, "Array": y}, {"Out": (x * y + x) * y + x}, ["X", "Array"])


class TestCreateArray(Elements, OpTest):
    op_type = "create_array"


class TestWriteToArray(Elements, OpTest):
    op_type = "write_to_array"

    def test_eight_elements(self):
        def function(x):
            array = create_array(x.dtype, [x * n for n in range(1, 9)])
            return tensor_array_to_tensor(array, 0)[0]

        x = sample(1)
        self.check(function, {"X": x}, {"Out": x * np.arange(1, 9)}, "X")


class TestReadFromArray(Elements, OpTest):
    op_type = "read_from_array"

    def test_an_element_that_is_an_array(self):
        def function(x):
            inner = create_array(x.dtype, [x * n for n in range(1, 9)])
            return tensor_array_to_tensor(array_read(array_write(inner, 0), 0), 0)[0]

        x = sample(1)
        self.check(function, {"X": x}, {"Out": x * np.arange(1, 9)}, "X")


class TestArrayLength(Elements, OpTest):
    op_type = "lod_array_length"


class TestArrayToTensor(Composite, OpTest):
    op_type = "tensor_array_to_tensor"

    @cases(columns=(1, False, (2, 1)), last=(-1, False, (2, 4)), stacked=(1, True, (2, 3)))
    def test_join(self, axis, stacks, shape):
        def function(x, y):
            return tensor_array_to_tensor(create_array("float64", [x, y]), axis, stacks)

        x, y = sample((2, 3)), sample(shape)
        whole = (np.stack if stacks else np.concatenate)([x, y], axis)
        sizes = np.array([3, shape[1]], "int32")
        self.check(function, {"X": x, "Y": y}, {"Out": whole, "OutIndex": sizes}, "XY")

    @cases(eight_0d=((), 8), zero_size=((0, 2), 2))
    def test_stack(self, shape, count):
        def function(x):
            array = create_array("float64", [x * (n + 1) for n in range(count)])
            return tensor_array_to_tensor(array, 0, True)[0]

        x = sample(shape)
        self.check(function, {"X": x}, {"Out": np.stack([x * (n + 1) for n in range(count)])}, "X")


class TestAssignArray(Composite, OpTest):
    op_type = "assign"

    def test_the_copy_does_not_see_a_later_write(self):
        def function(x, y):
            array = create_array(x.dtype, [x * y])
            copy = paddle._C_ops.assign_array(array)
            array_write(y, 0, array)
            return array_read(copy, 0)

        x, y = sample(2), sample(2)
        self.check(function, {"X": x, "Y": y}, {"Out": x * y}, "XY")

import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite
from legacy_tests.samples import inf
from minigraph.testing import Call, Case, OpTest, op_cases


def arange(start, end, step):
    return paddle.arange(start, end, step, start.dtype)


def case(label, start, end, step):
    return Case(label, Start=[start], End=[end], Step=[step])


TestRange = op_cases(
    "range",
    arange,
    case("upwards", 1, 8, 3),
    case("the end is left out", 1, 7, 3).on("float32", "int32"),
    case("downwards", 4, -3, -2).on("int64", "int32").onnx(),
    case("fractions", -0.5, 0.8, 0.25),
    case("thirds", -1 / 3, 1.1, 1 / 3),
    case("exact integers", 2**40 + 1, 2**40 + 4, 2).on("int64"),
    case("no way to go", 2, 2, 1).on("int64", "float32"),
    case("up, to a lower end", 3, 1, 1).on("int64", "float32"),
    case("down, to a higher end", 1, 3, -1).on("int64"),
    Case("0-D bounds", Start=np.array(1), End=np.array(4), Step=np.array(1)).on("int64"),
    case("a step of 0", 1, 3, 0).raises(ValueError, "the step cannot be 0"),
    case("no end", 1, inf, 1).raises(ValueError, "cannot be counted"),
    Case(Start=[1, 2], End=[3], Step=[1]).raises(ValueError, "must have one element"),
    Call("paddle.arange(3)").gives(np.int64([0, 1, 2])),
    Call("paddle.arange(3), paddle.arange(data([1]))").infers([3], [-1]),
    Call("paddle.arange(0, 2.5)").gives(np.float32([0, 1, 2])),
    Call("paddle.arange(0.1, 0.25, 0.1, 'float64')").gives(np.float64([0.1, 0.2])),
    Call("paddle.arange(0.5, 2.5, 1, 'int64')").gives(np.int64([0, 1])),
    Call("paddle.arange(0, 0.09, 0.03, 'float32') > 0.08").gives(np.bool_([0, 0, 0, 1])),
    Call("paddle.arange(int32([3]))").gives(np.int64([0, 1, 2])),
    Call("paddle.arange(1, float32(3), dtype='float64')").gives(np.float64([1, 2])),
    Call("paddle.arange(0, 3, 1j)").raises(TypeError, "complex value 1j cannot be"),
    reference=lambda Start, End, Step: np.arange(
        Start.item(), End.item(), Step.item(), Start.dtype
    ),
)


class TestBoundsThatAreNumbers(Composite, OpTest):
    op_type = "range"

    def check_bounds(self, *bounds, gives):
        inputs, outputs = {"X": np.int64([0])}, {"Out": np.int64(gives)}
        self.check(lambda x: paddle.arange(*bounds) + x, inputs, outputs)

    def test_integers_that_no_double_holds(self):
        step = 2**55 + 1
        self.check_bounds(step, 3 * step, step, gives=[step, 2 * step])

    def test_an_end_that_a_double_would_move_past_an_element(self):
        self.check_bounds(2**55 - 1, 2**55 + 1, 1, gives=[2**55 - 1, 2**55])

import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite
from legacy_tests.samples import ALL_DTYPES, each, sample
from minigraph.static.nn import cond
from minigraph.testing import OpTest

BOTH = {"true": True, "false": False}


class Branching(Composite):
    slot = ""

    @each(BOTH)
    def test_each_branch_has_results_of_its_own_sizes(self, taken):
        x, y = sample((2, 3)), sample((3,))

        def function(x, y, flag):
            return cond(flag, lambda: [x * y, x * x], lambda: [paddle.concat([x, x]), x])

        a, b = (x * y, x * x) if BOTH[taken] else (np.concatenate([x, x]), x)
        inputs = {self.slot: x, "Y": y, "Flag": np.array([BOTH[taken]])}
        self.check(function, inputs, {"A": a, "B": b}, [self.slot, "Y"])

    @each(BOTH)
    def test_a_branch_may_change_an_outer_tensor(self, taken):
        x = sample(3)

        def function(x, flag):
            y = x * 3
            cond(flag, lambda: y.__setitem__(0, x[1] * x[2]))
            return y * x

        y = np.array([x[1] * x[2] if BOTH[taken] else x[0] * 3, *(x[1:] * 3)])
        inputs = {self.slot: x, "Flag": np.array(BOTH[taken])}
        self.check(function, inputs, {"Out": y * x}, [self.slot])

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        x, y = sample((), dtype), sample((), dtype)
        inputs = {self.slot: x, "Y": y, "Flag": np.array(False)}
        self.check(lambda x, y, flag: cond(flag, lambda: x, lambda: y), inputs, {"Out": y})


class TestConditionalBlock(Branching, OpTest):
    op_type, slot = "conditional_block", "Input"


class TestSelectInput(Branching, OpTest):
    op_type, slot = "select_input", "X"


class TestSelectInputAlone(OpTest):
    op_type = "select_input"

    @each(BOTH)
    def test_mask(self, second):
        options = [("a", sample((2, 1))), ("b", sample((4, 3)))]
        self.inputs = {"X": options, "Mask": np.array([BOTH[second]], "int32")}
        self.outputs = {"Out": options[BOTH[second]][1]}
        self.check_output()
        self.check_grad(["X"], "Out")

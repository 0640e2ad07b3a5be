import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite, index
from legacy_tests.samples import cases, sample
from minigraph.nn import functional as F
from minigraph.static.nn import cond, while_loop
from minigraph.testing import OpTest


def repeat(count, body, *values):
    start = [index(0), *values]
    return while_loop(lambda i, *_: i < count, lambda i, *own: [i + 1, *body(*own)], start)[1:]


class TestWhile(Composite, OpTest):
    op_type = "while"

    @cases(never=(0,), once=(1,), thrice=(3,))
    def test_values_that_swap_and_one_that_is_also_captured(self, count):
        x, w = sample((2, 3)), sample((3, 3))

        def function(x, w, count):
            return repeat(count, lambda a, b: [b, paddle.tanh(a @ w) * x], x, x * 2)

        a, b = x, x * 2
        for _ in range(count):
            a, b = b, np.tanh(a @ w) * x
        self.check(function, {"X": x, "W": w, "N": np.array([count])}, {"A": a, "B": b}, "XW")

    def test_a_size_changes(self):
        def function(x):
            return repeat(2, lambda rows: [paddle.concat([rows, rows * x])], x)

        x = sample((1, 2))
        self.check(function, {"X": x}, {"Out": np.concatenate([x, x**2, x**2, x**3])}, "X")

    def test_loops_and_branches_nest(self):
        def function(x):
            def inner(y):
                return [cond(y.sum() > 0, lambda: y * x - 1, lambda: paddle.exp(y))]

            return repeat(2, lambda y: [repeat(3, inner, y)[0] * x], x)

        x = y = np.array([0.9, 0.6])
        for _ in range(2):
            for _ in range(3):
                y = y * x - 1 if y.sum() > 0 else np.exp(y)
            y = y * x
        self.check(function, {"X": x}, {"Out": y}, "X")

    def test_the_gradient_meets_the_masks_that_the_loop_drew(self):
        def function(x):
            return repeat(2, lambda y: repeat(2, lambda z: [F.dropout(z * x) + x], y), x)

        self.python_api, self.inputs = function, {"X": sample(16)}
        self.outputs = {"Out": np.zeros(16)}
        self.check_grad(["X"], "Out")

    @cases(zero_d=((),), one_d=((1,),))
    def test_the_legacy_condition_ends_as_false(self, shape):
        def function(x):
            start = paddle.full(shape, 0, "int64")
            _, y = while_loop(lambda i, _: i < 2, lambda i, y: [i + 1, y * y], [start, x])
            if y.program.ir == "PIR":
                return y, paddle.full(shape, False, "bool")
            block = y.program.global_block()
            [name] = next(op for op in block.ops if op.type == "while").input("Condition")
            return y, block.var(name)

        x = sample(2)
        self.check(function, {"X": x}, {"Out": x**4, "Flag": np.full(shape, False)}, "X")

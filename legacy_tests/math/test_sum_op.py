import minigraph as paddle
from legacy_tests.math.elementwise_cases import unary_calls
from legacy_tests.samples import HALVES, sample
from minigraph.testing import Call, Case, OpTest, op_cases

TestSum = op_cases(
    "sum",
    paddle.add_n,
    Case(X=[(3, 4)] * 3).onnx(),
    Case("one term", X=[(3,)]),
    Case("0-D", X=[(), ()]),
    Case("zero size", X=[(2, 0)] * 2),
    Case(X=[[1], [2]]).on("int32").onnx(False),
    Case("accumulates in float32", X=[[4096], [1], [1], [1], [-4096]]).on(HALVES).gradients_of(),
    # The 1 is lost in 1e30, and the 2 is added after that has cancelled.
    Case("adds from left to right", X=[[1], [1e30], [-1e30], [2]]).gives([2]).gradients_of(),
    *unary_calls("paddle.add_n([x, x * x, x])", "`add_n` keeps a zero-size"),
    Call("paddle.add_n([x, y, x])", x=1, y=10).gives(12).and_gradient(2, 1, differs="is repeated"),
    Call("paddle.add_n([x, y, z])", x=[4096], y=[1], z=[-4096])
    .on(HALVES)
    .gives([1])
    .differs("`add_n` accumulates"),
    Call("paddle.add_n([])").raises(ValueError, "at least one input"),
    Call("paddle.add_n([data([2]), data([2], 'float64')])").raises(TypeError, "one dtype"),
    Call("paddle.add_n([x, y])", x=(2, 3), y=(2, 2))
    .raises(ValueError, "shapes must be equal")
    .open_sizes(),
    reference=lambda X: sum(X),
)


class TestSumOfFrozenTerms(OpTest):
    op_type = "sum"
    python_api = paddle.add_n

    def test_gradient_of_one_term(self):
        terms = {f"x{n}": sample(3) for n in range(3)}
        self.inputs, self.outputs = {"X": [*terms.items()]}, {"Out": sum(terms.values())}
        self.check_grad(["x1"], "Out", no_grad_set={"x0", "x2"})

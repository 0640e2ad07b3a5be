"""Engine ops built by hand."""

import unittest
from importlib.util import find_spec
from itertools import pairwise

import numpy as np

import minigraph as paddle
from legacy_tests.samples import cases, sample
from minigraph.offload.engine_ops import subgraph_of
from minigraph.testing import OpTest

HEADER = '<ir_version: 8, opset_import: ["" : 18]>'


@unittest.skipUnless(find_spec("onnxruntime"), "it needs the extra 'onnx'")
class TestOnnxEngine(OpTest):
    op_type = "onnx_engine"

    def check(self, graph, inputs, outputs):
        import onnx.parser

        model = onnx.parser.parse_model(HEADER + graph)
        self.python_api = lambda xs, _: paddle.offload.run_onnx(model, xs)
        self.inputs, self.outputs = {"Xs": list(inputs.items())}, {"Ys": list(outputs.items())}
        self.attrs = {"subgraph": subgraph_of(model)}
        self.check_output()

    @cases(some=((1, 1, 3, 2),), none=((0, 1, 3, 2),))
    def test_relu(self, shape):
        graph = "relu (float[N, 1, 3, 2] x) => (float[N, 1, 3, 2] y) { y = Relu(x) }"
        x = sample(shape, "float32")
        self.check(graph, {"x": x}, {"y": np.where(x > 0, x, 0)})

    def test_inputs_and_outputs_keep_their_order(self):
        graph = """two (double b, double a) => (double z, double y) <double w = {3}> {
            y = Sub(b, a)
            z = Mul(a, w)
        }"""
        b, a = np.array(0.1), np.array(0.7)
        self.check(graph, {"b": b, "a": a}, {"z": a * 3, "y": b - a})

    def test_eight_outputs(self):
        names = [f"y{n}" for n in range(8)]
        steps = " ".join(f"{y} = Add({last}, x)" for last, y in pairwise(["x", *names]))
        graph = f"sums (double x) => ({', '.join(f'double {y}' for y in names)}) {{ {steps} }}"
        self.check(
            graph, {"x": np.array(0.5)}, {y: np.array(n / 2 + 1) for n, y in enumerate(names)}
        )

    def test_ties_zeros_and_nan_reach_the_engine_as_they_are(self):
        graph = "equal (double[N] x, double[N] y) => (bool[N] z) { z = Equal(x, y) }"
        tiny = np.finfo("float64").tiny
        x, y = np.array([0.5, np.nan, 0, 0]), np.array([0.5, np.nan, tiny, -tiny])
        self.check(graph, {"x": x, "y": y}, {"z": x == y})

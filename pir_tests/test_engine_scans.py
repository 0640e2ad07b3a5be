"""Scans in the form that Paddle's have. Each op's table runs its own ONNX rule."""

import itertools

import numpy as np
import pytest
from hypothesis import strategies as st

from minigraph.testing import EngineAutoScanTest, OpConfig, ProgramConfig, TensorConfig

pytestmark = pytest.mark.pir


class TestLeakyReluScan(EngineAutoScanTest):
    RANGES = {
        2: ([1, 8], [2, 16], [64, 128]),
        3: ([1, 8, 8], [2, 16, 64], [64, 128, 256]),
        4: ([1, 8, 8, 4], [2, 16, 64, 32], [64, 64, 128, 128]),
    }

    def sample_program_configs(self):
        shapes, slopes = ([64], [32, 64], [8, 32, 32]), (0.02, 1.0, 100.0, -1.0, 0.0)
        for batch, shape, alpha in itertools.product((1, 2), shapes, slopes):
            ops = [OpConfig("leaky_relu", {"X": ["x"]}, {"Out": ["y"]}, alpha=alpha)]
            yield ProgramConfig(ops, {}, {"x": TensorConfig(shape=[batch, *shape])}, ["y"])

    def sample_predictor_configs(self, program_config):
        ends = [{"x": shape} for shape in self.RANGES[len(program_config.inputs["x"].shape)]]
        for shapes in ([{}] * 3, ends):
            span = self.dynamic_shape
            span.min_input_shape, span.opt_input_shape, span.max_input_shape = shapes
            for self.engine_param.precision, limits in (
                ("float32", 1e-5),
                ("float16", (1e-3,) * 2),
            ):
                yield self.create_inference_config(), (1, 2), limits

    def test(self):
        self.run_test()


class TestChainScan(EngineAutoScanTest):
    """`cumprod` has no rule, so each one between two other ops starts another subgraph."""

    ATTRIBUTES = {"cumprod": {"dim": 0}}

    def sample_program_config(self, draw):
        types = draw(
            st.lists(st.sampled_from(["sigmoid", "cumprod", "exp"]), min_size=1, max_size=5)
        )
        ops = [
            OpConfig(type, {"X": [f"v{n}"]}, {"Out": [f"v{n + 1}"]}, self.ATTRIBUTES.get(type, {}))
            for n, type in enumerate(
                t for pair in zip(types, ["tanh"] * 5, strict=False) for t in pair
            )
        ]
        x = TensorConfig(data_gen=lambda: np.random.uniform(1, 2, (2, 3)).astype("float32"))
        return ProgramConfig(ops, {}, {"v0": x}, [f"v{len(ops)}"])

    def expected_counts(self, program_config, config):
        stays = [op.type == "cumprod" for op in program_config.ops]
        return sum(not key for key, _ in itertools.groupby(stays)), 2 + sum(stays)

    def test(self):
        self.run_test(max_examples=20)

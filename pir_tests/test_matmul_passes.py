"""The three passes that give `mul`."""

import math

import pytest
from hypothesis import strategies as st
from pass_helpers import Scan, applied, assert_becomes, assert_left_alone, data, op, rarely, weight

from minigraph.testing import ProgramConfig, TensorConfig

pytestmark = pytest.mark.pir

VIEWS = {
    "flatten2": "pd_op.flatten(%0) {start_axis=1, stop_axis=3}",
    "reshape2": "pd_op.reshape(%0, %1)",
    "squeeze2": "pd_op.squeeze(%0, %1)",
}


def product(view="reshape2", x=(2, 6, 1, 1), ints=(2, 6), y=None, attributes="", dtype="float32"):
    return f"""
        %0 = {data("x", list(x), dtype)}
        %1 = pd_op.full_int_array() {{value={list(ints)}}}
        %2 = {y or weight("y", [6, 5], dtype)}
        %3 = {VIEWS[view]}
        %4 = pd_op.matmul(%3, %2) {{{attributes}}}
    """


@pytest.mark.parametrize("prefix", ["", "trt_", "gpu_cpu_"])
@pytest.mark.parametrize(
    ("view", "ints"), [("flatten2", []), ("reshape2", [-1, 6]), ("squeeze2", [2, 3])]
)
def test_before_and_after(view, ints, prefix):
    assert_becomes(
        product(view, (-1, 6, 1, 1), ints),
        [f"{prefix}{view}_matmul_fuse_pass", "dead_code_elimination_pass"],
        f"""
        %0 = {data("x", [-1, 6, 1, 1])}
        %1 = {weight("y", [6, 5])}
        %2 = pd_op.matmul_with_flatten(%0, %1) {{x_num_col_dims=1, y_num_col_dims=1}}
        """,
    )


NOT_FLATTENED = "the view is not known to keep the first dimension and flatten the rest"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (product(y=data("y", [6, 5])), "Y is not a weight"),
        (product() + 'builtin.set_parameter(%3) {parameter_name="y"}', "Y is not a weight"),
        (product(x=(6, 6, 1, 1), ints=(6, 6), attributes="transpose_x=true"), "X is transposed"),
        (product(y=weight("y", [6, 6]), attributes="transpose_y=true"), "Y is transposed"),
        (product(ints=(2, 1, 6)), "X is not a matrix"),
        (product(y=weight("y", [6, 6, 5])), "Y is not a matrix"),
        (product(dtype="int32"), "mul takes only floats"),
        (product(ints=(4, 3), y=weight("y", [3, 5])), NOT_FLATTENED),
        (product(x=(-1, 6, 1, 1)), "only one of X and its view has an open size"),
        (product(x=(2, -1, 3, 1)), NOT_FLATTENED),
        (product(x=(6,), ints=(6, 1), y=weight("y", [1, 5])), NOT_FLATTENED),
        (
            product() + "%5 = pd_op.matmul(%4, %3) {transpose_x=true}",
            "the view is fetched, or has another user",
        ),
    ],
)
def test_near_miss(text, reason):
    assert_left_alone(text, "reshape2_matmul_fuse_pass", reason)


def test_a_fetched_view_stays_and_another_kind_of_view_is_no_miss():
    reason = "the view is fetched, or has another user"
    assert_left_alone(product(), "reshape2_matmul_fuse_pass", reason, fetch=["%3"])
    [report] = applied(product(), ["squeeze2_matmul_fuse_pass"]).reports
    assert report.matches == report.near_misses == []


class MatmulScan:
    def sample_program_config(self, draw):
        shape = [draw(st.integers(1, 4)), draw(st.integers(1, 6)), *self.draw_image(draw)]
        view, (rows, columns) = self.draw_view(draw, shape)
        transpose_x, transpose_y = rarely(draw, False, True), rarely(draw, False, True)
        alpha, is_fed, is_fetched = (
            rarely(draw, 1.0, 0.5),
            rarely(draw, False, True),
            rarely(draw, False, True),
        )
        inner, width = rows if transpose_x else columns, draw(st.integers(1, 6))
        y = {"y": TensorConfig(shape=[width, inner] if transpose_y else [inner, width])}
        config = ProgramConfig(
            ops=[
                view,
                op(
                    "matmul",
                    "product",
                    X="matrix",
                    Y="y",
                    alpha=alpha,
                    transpose_X=transpose_x,
                    transpose_Y=transpose_y,
                ),
                op("elementwise_add", "out", X="product", Y="bias"),
            ],
            weights={"bias": TensorConfig(shape=[width]), **({} if is_fed else y)},
            inputs={"x": TensorConfig(shape=shape), **(y if is_fed else {})},
            outputs=["out", "matrix"] if is_fetched else ["out"],
        )
        fuses = rows == shape[0] and not (transpose_x or transpose_y or is_fed or is_fetched)
        config.expected = fuses and ["mul", *["scale"] * (alpha != 1), "elementwise_add"]
        return config

    def draw_image(self, draw):
        return rarely(draw, [1, 1], [2, 1], [2, 3])

    def test(self):
        self.run_and_statis(max_examples=60, passes=[self.name])


class TestFlatten2Scan(MatmulScan, Scan):
    name = "flatten2_matmul_fuse_pass"

    def draw_view(self, draw, shape):
        axis = rarely(draw, 1, 2, 3)
        matrix = math.prod(shape[:axis]), math.prod(shape[axis:])
        return op("flatten2", "matrix", X="x", axis=axis), matrix


class TestReshape2Scan(MatmulScan, Scan):
    name = "reshape2_matmul_fuse_pass"

    def draw_view(self, draw, shape):
        size = math.prod(shape)
        rows = rarely(
            draw, shape[0], draw(st.sampled_from([n for n in range(1, size + 1) if size % n == 0]))
        )
        return op("reshape2", "matrix", X="x", shape=[rows, -1]), (rows, size // rows)


class TestSqueeze2Scan(MatmulScan, Scan):
    name = "squeeze2_matmul_fuse_pass"

    def draw_image(self, draw):
        return [1, 1]

    def draw_view(self, draw, shape):
        axes = rarely(draw, [2, 3], [0, 1], [1, 3])
        matrix = shape[:2]
        sizes = iter(matrix)
        shape[:] = [1 if axis in axes else next(sizes) for axis in range(4)]
        return op("squeeze2", "matrix", X="x", axes=axes), matrix

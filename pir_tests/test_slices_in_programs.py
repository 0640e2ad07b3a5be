"""Slices within a program: iteration, the sizes that stay known, and what a file holds."""

import numpy as np
import pytest
from api_calls import counting
from helpers import assert_same, run

import minigraph as paddle
from minigraph import pir, static
from minigraph.pir_utils import OldIrGuard, test_with_pir_api

X = counting(3, 4, 5)


def data(shape, dtype="float32", name="x"):
    return static.data(name, shape, dtype)


def fresh():
    return static.program_guard(static.Program(), static.Program())


@test_with_pir_api
def test_iteration_ends_and_other_protocols_build_nothing():
    with fresh():
        x, unknown, number = data([2, 3]), data([-1], name="open"), data([], name="number")
        for endless in (unknown, number):
            with pytest.raises(TypeError, match="cannot iterate"):
                list(endless)
        with pytest.raises(TypeError, match="`in` cannot search"):
            _ = number in x
        assert np.asarray(x, dtype=object).shape == ()
        ops = static.default_main_program().global_block().ops
        assert len(ops) == 3 * paddle.framework.in_pir_mode()
        assert np.array_equal(run(list(x), x=[[1, 2, 3], [4, 5, 6]]), counting(2, 3))


@test_with_pir_api
def test_sizes_stay_known_on_their_way_from_shape_to_reshape():
    with fresh():
        x = data([-1, 4, 5], X.dtype)
        shape = paddle.shape(x)
        n, h, w = shape
        picked = paddle.gather(shape, paddle.assign(np.array([0, -1, 1])))
        joined = paddle.concat([shape[:1], shape[:0:-1]]).astype("int32")
        targets = [[n, w, h], paddle.stack([n, w, h]), picked, joined]
        results = [x.reshape(target) for target in targets]
        assert [result.shape for result in results] == [[-1, 5, 4]] * 4
        for result in run(results, x=X):
            assert_same(result, X.reshape(3, 5, 4))


def test_flatten2_translates_with_both_sizes_open():
    with OldIrGuard(), fresh():
        x, block = data([-1, 4, -1], X.dtype), static.default_main_program().global_block()
        out = block.create_var("out")
        block.append_op("flatten2", {"X": x}, {"Out": out}, {"axis": 2})
    program, values = pir.translate(block.program)
    [result] = static.Executor().run(program, {"x": X}, [values[out]])
    assert_same(result, X.reshape(12, 5))


def saved_and_loaded(folder, build):
    """The ops of the file that holds `build(x, n)`."""
    with fresh():  # in float64, for which the predictor needs no detours
        x, n = data([-1, 4], "float64"), data([1], "int32", "n")
        static.save_inference_model(folder / "model", [x, n], build(x, n), static.Executor())
    program, *_ = static.load_inference_model(folder / "model", static.Executor())
    return program.global_block().ops


def test_a_legacy_file_has_the_attributes_that_paddle_2_needs(tmp_path):
    def build(x, n):
        return [x[n : 2**40, 1:], x[::-1, :-5:-1], x.gather(n, -1), *x.split([n, -1], -1)]

    with OldIrGuard():
        attrs = {op.type: op.all_attrs() for op in saved_and_loaded(tmp_path, build)}
    assert attrs["slice"] == {
        "axes": [0, 1],
        "starts": [-1, 1],
        "ends": [2**31 - 1] * 2,
        "infer_flags": [-1, 1],
        "decrease_axis": [],
    }
    assert attrs["strided_slice"]["ends"] == [-1, -1]
    assert attrs["strided_slice"]["infer_flags"] == [1, 1]
    assert attrs["gather"]["axis"] == attrs["split"]["axis"] == 1
    assert attrs["split"]["sections"] == [-1, -1]


def test_a_pir_file_counts_the_axis_of_a_split_from_the_front(tmp_path):
    ops = saved_and_loaded(tmp_path, lambda x, n: [*x.split(2, -1), *x.split([1, 3], -1)])
    axes = [op.operands_source()[-1] for op in ops if op.name().startswith("pd_op.split")]
    assert [axis.get_defining_op().attrs()["value"] for axis in axes] == [1, 1]


def test_a_pir_file_flags_the_bounds_that_tensors_supply(tmp_path):
    ops = saved_and_loaded(tmp_path, lambda x, n: x[1:, n:])
    assert [op.attrs()["infer_flags"] for op in ops if op.name() == "pd_op.slice"] == [[1, -1]]

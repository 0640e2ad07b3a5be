"""Reductions, sorts and einsums that a file holds otherwise than minigraph does."""

import json

import numpy as np
import pytest

import minigraph as paddle
from minigraph.formats.loading import SavedModel
from tests.models.saved import refusal
from tests.models.test_releases import (  # noqa: F401
    answer,
    converted,
    folder_with_models,
    ops_in,
    raw,
    saved_by,
)

pytestmark = [pytest.mark.pir, pytest.mark.usefixtures("folder_with_models")]


def edited(path, edit):
    """`edit` gets the ops of a .json, the last of each name."""
    document = json.loads(path.read_text())
    ops = document["program"]["regions"][0]["blocks"][0]["ops"]
    edit({op["#"].partition(".")[2]: op for op in ops})
    path.write_text(json.dumps(document))
    return path


def renamed(path, old, new):
    return edited(path, lambda ops: ops[old].update({"#": f"1.{new}"}))


def with_conversions(path):
    return [path, *(converted(path, target)[0] for target in ("2.6", "3.0", "3.3"))]


def equations_in(path):
    return [op.attributes["equation"] for op in SavedModel.at(path).listing.ops if "sum" in op.type]


@pytest.mark.parametrize(("release", "large"), [("3.0", 2**24 + 1), ("3.3", 2**24)])
def test_a_mean_of_integers_is_truncated_as_its_release_did(release, large):
    source = saved_by(release, lambda x: x.astype("int64").max(1), (-1, 2))
    for path in with_conversions(renamed(source, "max", "mean")):
        means = answer(path, [[-1, -2], [3, 4], [2**25, 2]])
        assert means.dtype == np.int64
        assert means.tolist() == [-1, 3, large]


def test_a_column_of_axes_is_a_list_of_them():
    def summed(x):
        axes = [paddle.full([1], axis, "int64") for axis in (0, 2)]
        return x.sum(paddle.stack(axes).reshape([2]))

    def skip_the_reshape(ops):
        ops["sum"]["I"][1] = ops["reshape"]["I"][0]

    for path in with_conversions(edited(saved_by("3.3", summed, (-1, 2, 2)), skip_the_reshape)):
        assert answer(path, [[[1, 2], [3, 4]]]).tolist() == [3, 7]


@pytest.mark.parametrize(("op", "expected"), [("var", [2, 18]), ("std", [2**0.5, 18**0.5])])
def test_the_variance_of_a_gpu_build_is_read(op, expected):
    source = renamed(saved_by("3.3", lambda x: x.amax(1), (-1, 2)), "amax", op)
    for path in with_conversions(source):
        np.testing.assert_allclose(answer(path, [[1, 3], [0, 6]]), expected, 1e-6)


def saved_median(mode):
    def as_median(ops):
        attributes = {
            "axis": {"#": "1.a_intarray", "D": [1]},
            "keepdim": {"#": "0.a_bool", "D": False},
            "mode": {"#": "0.a_str", "D": mode},
        }
        ops["argsort"].update(
            {"#": "1.median", "A": [{"N": n, "AT": attributes[n]} for n in attributes]}
        )

    return edited(saved_by("3.3", paddle.sort, (-1, 4)), as_median)


def test_a_median_is_read_unless_it_gives_an_index():
    assert answer(saved_median("avg"), [[4, 1, 3, 9]]).tolist() == [3.5]
    assert "the index of a median" in refusal("convert", saved_median("min"), "-o out.pdmodel")


def test_the_older_top_k_gets_rows_so_long_that_paddle_settles_ties_as_it_did():
    source = saved_by("2.6", lambda x: raw("top_k", x, k=2)[1], (-1, 4))
    path, _ = converted(source, "3.3")
    [top] = (
        op for op in SavedModel.at(path).graph.program.global_block().ops if "topk" in op.name()
    )
    assert top.operands[0].type.shape == (-1, 4 + 64 * 2)
    assert answer(path, [[-np.inf, 1, -np.inf, -np.inf]]).tolist() == [[1, 0]]
    assert "top_k" in ops_in(converted(source, "2.6")[0])


def test_a_stable_sort_is_two_sorts_for_paddle_2():
    path, _ = converted(saved_by("3.3", lambda x: x.argsort(stable=True)), "2.6")
    assert SavedModel.at(path).listing.op_counts["argsort"] == 2
    assert answer(path, [2, 1, 2, 1]).tolist() == [1, 3, 0, 2]


def test_an_ellipsis_is_spelled_out_only_for_paddle_3():
    source = saved_by("2.6", lambda x: raw("einsum", [x], equation="...j->...")[0], (-1, 2))
    assert equations_in(converted(source, "2.6")[0]) == ["...j->..."]
    assert equations_in(converted(source, "3.3")[0]) == ["ab->a"]


def test_an_axis_that_einsum_broadcasts_is_dropped_for_paddle_2():
    source = saved_by("3.3", lambda x: paddle.einsum("ij,ij->i", x, x[:, :1]), (-1, 2))
    path, _ = converted(source, "2.6")
    assert equations_in(path) == ["ij,i->i"]
    assert answer(path, [[2, 3]]).tolist() == [10]


@pytest.mark.parametrize(("result", "is_left_alone"), [(0, False), (1, True)])
def test_only_the_indices_of_a_topk_cannot_be_negative(result, is_left_alone):
    source = saved_by("3.3", lambda x: x.gather(x.topk(2)[result].astype("int64")))
    assert ("less_than" not in ops_in(converted(source, "2.6")[0])) == is_left_alone


@pytest.mark.parametrize("flag", [False, True])
def test_flags_that_only_paddle_acts_on_are_kept(flag):
    def attribute(path, name):
        [value] = (
            op.attributes[name] for op in SavedModel.at(path).listing.ops if name in op.attributes
        )
        return value

    top = saved_by("3.3", lambda x: x.topk(2, sorted=flag)[0])
    assert attribute(converted(converted(top, "2.6")[0], "3.3")[0], "sorted") is flag
    distinct = saved_by("3.3", lambda x: paddle._C_ops.unique(x, flag, not flag, flag)[0])
    back, _ = converted(converted(distinct, "2.6")[0], "3.3")
    asked = [attribute(back, f"return_{what}") for what in ("index", "inverse", "counts")]
    assert asked == [flag, not flag, flag]
    unit = saved_by("3.3", lambda x: paddle._C_ops.norm(x, 0, 0.5, flag)[0])
    assert attribute(converted(converted(unit, "2.6")[0], "3.3")[0], "is_test") is flag
    order = saved_by("3.3", lambda x: x.argsort(stable=flag))
    assert attribute(converted(order, "3.0")[0], "stable") is flag

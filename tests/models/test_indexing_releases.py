"""Indexing keeps its answers from one release to another."""

import numpy as np
import pytest

import minigraph as paddle
from minigraph import static
from minigraph.formats.loading import SavedModel
from tests.models.saved import refusal, report
from tests.models.test_releases import answer, converted, ops_in, saved_by

pytestmark = pytest.mark.pir

CUBE = np.arange(1, 9, dtype="float32").reshape(2, 2, 2)


@pytest.fixture(autouse=True)
def _in_a_folder(clean_slate, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ints(values):
    return paddle.assign(np.int64(values))


def operands(path, op_type, slots, x):
    """What the op of a .pdmodel gets."""
    program = SavedModel.at(path).load().program
    [op] = (op for op in program.global_block().ops if op.type == op_type)
    return static.Executor().run(program, {"x": x}, [op.args[slot] for slot in slots.split()])


@pytest.mark.parametrize(
    ("op_type", "function", "expected"),
    [
        ("gather_nd", lambda x: x.gather_nd(ints([[-1, -1], [0, -3]])), [[1, 2], [0, 0]]),
        ("scatter_nd_add", lambda x: x.scatter_nd_add(ints([-2, -1]), x.sum()), [0, 2]),
        ("index_select", lambda x: x.index_select(ints([-1, 1]), -1), [2, 1]),
        ("index_add", lambda x: x.index_add(ints([-1]), 1, x[:, :1]), [2]),
        ("scatter", lambda x: x.scatter(ints(-1), x[0]), 1),
        ("take_along_axis", lambda x: x.take_along_axis(ints([[-1]]), 1, False), [[2]]),
        ("put_along_axis", lambda x: x.put_along_axis(ints([[-1]]), 9, 0, broadcast=False), [[1]]),
    ],
)
def test_paddle_2_gets_no_negative_index(op_type, function, expected):
    np.save("x.npy", x := np.ones((2, 3), "float32"))
    path, _ = converted(saved_by("3.3", function, [-1, 3]), "2.6", "--feed x.npy")
    [index] = operands(path, op_type, "Ids" if op_type == "scatter" else "Index", x)
    assert index.tolist() == expected


def test_the_positions_of_a_mask_are_left_alone():
    path, _ = converted(saved_by("3.3", lambda x: x[x > 0]), "2.6")
    assert "less_than" not in ops_in(path)


def test_no_empty_index_is_compared_in_paddle_2():
    path, _ = converted(saved_by("3.3", lambda x: x.gather_nd(-(x > 0).nonzero())), "2.6")
    assert operands(path, "less_than", "X", np.float32([-1]))[0].size
    assert answer(path, [-1]).tolist() == []


@pytest.mark.parametrize("target", ["2.6", "3.0"])
def test_an_index_select_that_may_select_nothing_is_a_gather(target):
    source = saved_by("3.3", lambda x: x.index_select((x > 0).nonzero()))
    assert {"gather", "index_select"} & set(ops_in(converted(source, target)[0])) == {"gather"}


def test_paddle_2_gets_no_spare_updates():
    path, _ = converted(saved_by("3.3", lambda x: x.scatter(ints([1]), -x), [2]), "2.6")
    assert operands(path, "scatter", "Updates", np.float32([1, 2]))[0].tolist() == [-1]


def take(x):
    return x.take_along_axis(ints([[[0]], [[0]]]), 2, False)


def put(x):
    return x.put_along_axis(ints([[[0]], [[0]]]), -x[:, :1, :1], 2, broadcast=False)


@pytest.mark.parametrize(
    ("function", "before", "since"),
    [(take, [1, 3], [1, 5]), (put, [-1, 2, -5, 4, 5, 6, 7, 8], [-1, 2, 3, 4, -5, 6, 7, 8])],
)
@pytest.mark.parametrize("old", ["2.6", "3.2"])
def test_a_smaller_index_keeps_its_source_s_meaning(function, before, since, old):
    for source, target, expected in ((old, "3.3", before), ("3.3", old, since)):
        path, _ = converted(saved_by(source, function, CUBE.shape), target)
        assert answer(path, CUBE).ravel().tolist() == expected


@pytest.mark.parametrize(("release", "name"), [("3.3", "m.pdmodel"), ("2.6", "m.json")])
def test_a_mean_of_integers_that_would_round_otherwise_is_refused(release, name):
    def function(x):
        return x.put_along_axis(ints([0, 0]), x, 0, "mean")

    source = saved_by(release, function, [2], "int64")
    assert "rounds a mean of integers" in refusal("convert", source, "-o", name)


@pytest.mark.parametrize(("target", "op"), [("3.0", "where"), ("3.2", "masked_fill")])
def test_masked_fill_stays_only_where_paddle_has_it(target, op):
    path, _ = converted(saved_by("3.3", lambda x: x.masked_fill(x > 1, 9)), target)
    assert {"where", "masked_fill"} & set(ops_in(path)) == {op}
    assert answer(path, [1, 2]).tolist() == [1, 9]


def test_a_mask_is_warned_of_for_paddle_3_s_predictor():
    _, result = converted(saved_by("2.6", lambda x: x[x > 0] * 2), "3.3")
    assert "if a mask selects nothing" in str(result)


def test_generated_segment_ids_ascend():
    def function(ids):
        return paddle.geometric.segment_sum(paddle.ones([20]), ids)

    report("convert", saved_by("3.3", function, [20], "int64"), "-o out/m.pdmodel")

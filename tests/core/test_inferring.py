"""Ops that look alike share one inference, and ops that only nearly do must not."""

import gc

import numpy as np
import pytest

import minigraph as paddle
from minigraph import static
from minigraph.core.scoping import collector_paused
from minigraph.ir import legacy, pir
from minigraph.static.isolation import isolated


@pytest.fixture(params=[legacy.Program, pir.Program], ids=["legacy", "pir"], autouse=True)
def either_ir(request):
    with isolated(request.param):
        yield


def test_a_repeated_op_is_inferred_once():
    x = static.data("x", [2, 3])
    assert (x + x).symbol is (x + x).symbol


def test_another_attribute_or_operand_gives_another_type():
    x, wide = static.data("x", [2, 3]), static.data("wide", [2, 3], "float64")
    sums = [x.sum(0), x.sum(1), x.sum(1, keepdim=True), wide.sum(0)]
    assert [(list(each.shape), each.dtype) for each in sums] == [
        ([3], paddle.float32),
        ([2], paddle.float32),
        ([2, 1], paddle.float32),
        ([3], paddle.float64),
    ]


def test_known_elements_of_an_operand_still_decide_a_shape():
    x = static.data("x", [12])
    shapes = [paddle.reshape(x, paddle.shape(static.data(f"s{n}", [n, 12 // n]))) for n in (2, 3)]
    assert [list(each.shape) for each in shapes] == [[2, 6], [3, 4]]


def test_equal_zeros_keep_their_signs():
    zeros = [paddle.full([1], zero) for zero in (0.0, -0.0, 0.0)]
    assert np.signbit(static.Executor().run(fetch_list=zeros)).ravel().tolist() == [0, 1, 0]


def test_ops_that_share_an_inference_keep_their_own_values():
    x = static.data("x", [1000])
    first, second = (paddle.nn.functional.dropout(x, 0.5) for _ in range(2))
    feed = {"x": np.ones(1000, "float32")}
    assert not np.array_equal(*static.Executor().run(feed=feed, fetch_list=[first, second]))


@pytest.mark.parametrize("was_enabled", [True, False])
def test_the_collector_is_left_as_it_was_even_after_an_error(was_enabled):
    try:
        gc.enable() if was_enabled else gc.disable()
        with pytest.raises(ZeroDivisionError), collector_paused():
            _ = 1 / gc.isenabled()
        assert gc.isenabled() is was_enabled
    finally:
        gc.enable()

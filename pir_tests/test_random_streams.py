"""Which random numbers an op draws depends on the seed, the op and the run, and on nothing else."""

import numpy as np
from helpers import assert_same, run

import minigraph as paddle
from minigraph import static
from minigraph.nn import functional as F
from minigraph.pir_utils import test_with_pir_api


def two_dropouts():
    ones = paddle.ones([256])
    return F.dropout(ones), F.dropout(ones)


@test_with_pir_api
def test_each_op_and_each_run_draws_anew_until_the_seed_is_set_again():
    masks = list(two_dropouts())
    paddle.seed(5)
    first, second = run(masks), run(masks)
    assert len({mask.tobytes() for mask in first + second}) == 4
    paddle.seed(5)
    assert_same(run(masks[0]), first[0])
    paddle.seed(6)
    assert not np.array_equal(run(masks[0]), first[0])


@test_with_pir_api
def test_a_mask_does_not_depend_on_what_is_fetched_or_on_test_runs_between():
    a, b = two_dropouts()
    main = static.default_main_program()
    paddle.seed(5)
    expected = [run([a, b])[1] for _ in range(2)][1]
    paddle.seed(5)
    run([])
    static.Executor().run(main.clone(for_test=True), fetch_list=[b])
    assert_same(run(b), expected)


@test_with_pir_api
def test_an_op_added_after_translation_gets_a_stream_of_its_own():
    old = two_dropouts()
    program, values = paddle.pir.translate(static.default_main_program())
    with static.program_guard(program):
        new = two_dropouts()
    masks = static.Executor().run(program, fetch_list=[*(values[v] for v in old), *new])
    assert len({mask.tobytes() for mask in masks}) == 4


@test_with_pir_api
def test_a_program_s_own_seed_overrides_the_global_one():
    mask, _ = two_dropouts()
    paddle.seed(9)
    expected = run(mask)
    static.default_main_program().random_seed = 9
    paddle.seed(1)
    assert_same(run(mask), expected)


@test_with_pir_api
def test_translation_keeps_a_program_s_own_seed():
    mask, _ = two_dropouts()
    static.default_main_program().random_seed = 9
    program, values = paddle.pir.translate(static.default_main_program())
    [translated] = static.Executor().run(program, fetch_list=[values[mask]], scope=static.Scope())
    assert_same(run(mask), translated)

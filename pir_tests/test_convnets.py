"""Whole programs with convolution, pooling and batch normalisation."""

import numpy as np
import pytest
from api_calls import cases, evaluate
from helpers import assert_same, data, run, start

import minigraph as paddle
from minigraph import pir, static
from minigraph.nn import functional as F
from minigraph.pir_utils import test_with_pir_api


@pytest.fixture(autouse=True)
def programs():
    with static.program_guard(static.Program(), static.Program()):
        yield


def stored(name):
    return np.array(static.global_scope().find_var(name).get_tensor())


@test_with_pir_api
def test_one_group_for_each_channel_is_depthwise():
    F.conv2d(paddle.ones([1, 2, 3, 3]), paddle.ones([4, 1, 1, 1]), groups=2)
    assert str(static.default_main_program()).count("depthwise_conv2d(") == 1
    F.conv2d(paddle.ones([1, 1, 3, 3]), paddle.ones([4, 1, 1, 1]))
    assert str(static.default_main_program()).count("depthwise_conv2d(") == 1


@test_with_pir_api
def test_results_do_not_depend_on_the_layout_in_memory():
    def pooled(x, w, data_format):
        return F.adaptive_avg_pool2d(F.conv2d(x, w, data_format=data_format), 1, data_format)

    rng = np.random.default_rng(0)
    x, w = (
        rng.standard_normal((2, 9, 8, 8), "float32"),
        rng.standard_normal((5, 9, 1, 1), "float32"),
    )
    first = evaluate(lambda x, w: pooled(x, w, "NCHW"), x, w)
    last = evaluate(lambda x, w: pooled(x, w, "NHWC"), x.transpose(0, 2, 3, 1), w)
    assert_same(last.ravel(), first.ravel())


BATCH = np.array([[1.0, 0.0], [3.0, 8.0]])


@cases(
    ("options", "learns", "learns_in_a_test"),
    training=({"training": True}, True, False),
    inference=({}, False, False),
    frozen=({"training": True, "use_global_stats": True}, False, False),
    always_learning=({"use_global_stats": False}, True, True),
)
@test_with_pir_api
def test_running_statistics(options, learns, learns_in_a_test):
    mean = static.create_global_var([2], 0, "float64", name="mean")
    variance = static.create_global_var([2], 4, "float64", name="variance")
    y = F.batch_norm(data("x", BATCH), mean, variance, momentum=0.5, epsilon=0, **options)
    main = static.default_main_program()
    testing = main.clone(for_test=True)
    for program, updates in [
        (main, learns),
        (pir.translate(main).program, learns),
        (testing, learns_in_a_test),
    ]:
        start()
        [out] = static.Executor().run(program, {"x": BATCH}, [y.name])
        assert out.tolist() == ([[-1, -1], [1, 1]] if updates else (BATCH / 2).tolist())
        assert stored("mean").tolist() == ([1, 2] if updates else [0, 0])
        assert stored("variance").tolist() == ([2.5, 10] if updates else [4, 4])


@test_with_pir_api
def test_an_empty_batch_leaves_the_running_statistics():
    y = static.nn.batch_norm(static.data("x", [-1, 2]), moving_variance_name="variance")
    start()
    assert run(y, x=np.empty((0, 2), "float32")).shape == (0, 2)
    assert stored("variance").tolist() == [1, 1]


@test_with_pir_api
def test_a_network_learns_and_its_translation_takes_the_same_steps():
    x = static.data("x", [-1, 2, 6, 6])
    hidden = static.nn.batch_norm(static.nn.conv2d(x, 4, 3, bias_attr=False, name="c"), "relu")
    hidden = static.nn.conv2d(F.max_pool2d(hidden, 2), 4, 2, groups=4, name="d")
    loss = (hidden - 1).pow(2).mean()
    _, pairs = paddle.optimizer.SGD(0.05).minimize(loss)
    assert sorted(p.shape for p, _ in pairs) == [(4,), (4,), (4,), (4, 1, 2, 2), (4, 2, 3, 3)]

    feed = {"x": np.random.default_rng(0).standard_normal((4, 2, 6, 6), "float32")}
    main, histories = static.default_main_program(), []
    for program in (main, pir.translate(main).program):
        paddle.seed(1)
        start()
        histories.append([static.Executor().run(program, feed, [loss.name])[0] for _ in range(5)])
    assert histories[0] == histories[1]
    assert histories[0][-1] < histories[0][0] / 2

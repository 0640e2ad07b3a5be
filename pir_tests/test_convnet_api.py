"""Convolution, pooling and normalisation, as their functions and layers offer them."""

import numpy as np
import pytest
from api_calls import cases, counting, evaluate
from helpers import assert_same, data, run, start

import minigraph as paddle
from minigraph import _C_ops, pir, static
from minigraph.nn import functional as F
from minigraph.pir_utils import test_with_pir_api

ROW, TAPS = counting(1, 1, 1, 4), np.array([[[[1.0, 10.0]]]])


@pytest.fixture(autouse=True)
def programs():
    with static.program_guard(static.Program(), static.Program()):
        yield


def ones(*shape, dtype="float32"):
    return paddle.ones(shape, dtype)


def stored(name):
    return np.array(static.global_scope().find_var(name).get_tensor())


@test_with_pir_api
def test_every_form_of_padding():
    for padding, expected in [
        ("valid", [21, 32, 43]),
        ("same", [21, 32, 43, 4]),
        ((0, 1), [10, 21, 32, 43, 4]),
        ([0, 0, 1, 0], [10, 21, 32, 43]),
        ([[0, 0], [0, 0], [0, 0], [0, 2]], [21, 32, 43, 4, 0]),
    ]:
        out = evaluate(lambda x, w, p=padding: F.conv2d(x, w, padding=p), ROW, TAPS)
        assert out.tolist() == [[[expected]]]


@test_with_pir_api
def test_a_bias_goes_along_the_channels():
    def last(x, w, b):
        pairs = [[0, 0], [0, 0], [1, 0], [0, 0]]
        return F.conv2d(x, w, b, padding=pairs, groups=2, data_format="NHWC")

    weight, bias = counting(2, 1, 1, 1), np.array([10.0, 20.0])
    out = evaluate(last, counting(1, 1, 1, 2), weight, bias, open_sizes=True)
    assert out.tolist() == [[[[10, 20], [11, 24]]]]
    out = evaluate(F.conv2d, counting(1, 1, 1, 2), weight, bias, open_sizes=True)
    assert out.tolist() == [[[[11, 12]], [[22, 24]]]]


@test_with_pir_api
def test_one_group_for_each_channel_is_depthwise():
    F.conv2d(ones(1, 2, 3, 3), ones(4, 1, 1, 1), groups=2)
    assert str(static.default_main_program()).count("depthwise_conv2d(") == 1
    F.conv2d(ones(1, 1, 3, 3), ones(4, 1, 1, 1))
    assert str(static.default_main_program()).count("depthwise_conv2d(") == 1


@test_with_pir_api
def test_the_size_of_a_transposed_convolution():
    x, size = counting(1, 1, 2, 2), np.array([5], "int32")
    for choose in (
        lambda size: {"output_padding": 1},
        lambda size: {"output_size": 5},
        lambda size: {"output_size": size},
        lambda size: {"output_size": [5, size]},
    ):
        out = evaluate(
            lambda x, s, how=choose: F.conv2d_transpose(x, x, stride=2, **how(s)), x, size
        )
        assert_same(out[0, 0], np.pad(np.kron(x[0, 0], x[0, 0]), (0, 1)))


@test_with_pir_api
def test_pooling_functions():
    for function, expected in [
        (lambda x: F.max_pool2d(x, (1, 2)), [2, 4]),
        (lambda x: F.max_pool2d(x, (1, 3), ceil_mode=True), [3, 4]),
        (lambda x: F.avg_pool2d(x, (1, 2), 1, "SAME"), [1.5, 2.5, 3.5, 4]),
        (lambda x: F.avg_pool2d(x, (1, 2), padding=(0, 1), exclusive=False), [0.5, 2.5, 2]),
        (lambda x: F.adaptive_avg_pool2d(x, 1), [2.5]),
    ]:
        assert evaluate(function, ROW, open_sizes=True).tolist() == [[[expected]]]
    out = evaluate(lambda x: F.adaptive_avg_pool2d(x, (None, 1), "NHWC"), counting(1, 2, 2, 1))
    assert out.tolist() == [[[[1.5]], [[3.5]]]]


@test_with_pir_api
def test_a_window_of_only_padding():
    def beyond(function):
        return evaluate(lambda x: function(x, (1, 2), padding=[0, 0, 2, 0]), ROW)[0, 0, 0]

    assert_same(beyond(F.max_pool2d), [-np.inf, 2, 4])
    assert_same(beyond(F.avg_pool2d), [np.nan, 1.5, 3.5])


@test_with_pir_api
def test_a_vast_window_costs_no_more_than_the_image():
    assert evaluate(lambda x: F.max_pool2d(x, 2**31 - 1), ROW).tolist() == [[[[4]]]]


@test_with_pir_api
def test_what_is_known_of_a_shape_is_kept():
    x, weight = static.data("x", [-1, 3, 8, -1]), ones(3, 3, 3, 3)
    size = static.data("size", [2], "int64")
    assert F.conv2d(x, weight, stride=2, padding="SAME").shape == [-1, 3, 4, -1]
    assert F.conv2d_transpose(x, weight, stride=2).shape == [-1, 3, 17, -1]
    assert F.conv2d_transpose(x, weight, output_size=[10, 7]).shape == [-1, 3, 10, 7]
    assert F.conv2d_transpose(x, weight, output_size=size).shape == [-1, 3, -1, -1]
    assert F.max_pool2d(x, 2).shape == [-1, 3, 4, -1]
    assert F.adaptive_avg_pool2d(x, 5).shape == [-1, 3, 5, 5]
    assert F.adaptive_avg_pool2d(x, size).shape == [-1, 3, -1, -1]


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


def conv(*shape, **options):
    return lambda x: F.conv2d(x, ones(*(shape or (2, 2, 1, 1))), **options)


def transposed(**options):
    return lambda x: F.conv2d_transpose(x, ones(2, 2, 1, 1), **options)


MISTAKES = {
    "strides must be 2 positive sizes": conv(stride=0),
    "dilation must be an int or 2 of them": conv(dilation=[1]),
    "paddings must be 2 or 4 sizes of 0 or more": conv(padding=-1),
    "padding must be sizes, 'SAME' or 'VALID'": conv(padding="full"),
    "zeros for batch and channels": conv(padding=[[0, 0], [1, 1], [0, 0], [0, 0]]),
    "groups must be positive and divide": conv(groups=0),
    r"takes 3 channel\(s\), but the NCHW input has 2": conv(2, 3, 1, 1),
    "filter must be 4-D": conv(2, 2, 1),
    "a window of 6 does not fit in a padded size of 4": conv(2, 2, 6, 1),
    "data_format must be 'NCHW' or 'NHWC', but is 'CHW'": conv(data_format="CHW"),
    "but is 'AnyLayout'": lambda x: F.max_pool2d(x, 1, data_format="AnyLayout"),
    r"bias must have the shape \[2\]": lambda x: F.conv2d(x, ones(2, 2, 1, 1), ones(1)),
    "padding_algorithm must be": lambda x: _C_ops.conv2d(x, x, padding_algorithm="FULL"),
    r"output_size has 9, which must be in \[7, 8\]": transposed(stride=2, output_size=9),
    r"output_padding has 2, which must be in \[0, 1\]": transposed(stride=2, output_padding=2),
    "output_padding must be 2 sizes": lambda x: _C_ops.conv2d_transpose(x, x, output_padding=[1]),
    "but not both": transposed(output_size=4, output_padding=1),
    "leave the output a size of -2": transposed(padding=3),
    "must have 4 dimensions": lambda x: F.max_pool2d(x.flatten(), 2),
    "kernel_size must be 2 positive sizes": lambda x: F.avg_pool2d(x, 0),
    "cannot go with padding='VALID'": lambda x: F.max_pool2d(x, 2, None, "VALID", ceil_mode=True),
    "pooling_type must be": lambda x: _C_ops.pool2d(x, [1, 1], pooling_type="min"),
    "cannot keep an open size": lambda x: F.adaptive_avg_pool2d(
        static.data("open", [1, 1, -1, 2]), [None, 1]
    ),
    r"variance must have the shape \[2\]": lambda x: F.batch_norm(x, ones(2), ones(3)),
    "must have 2 to 5 dimensions": lambda x: F.batch_norm(ones(2), ones(2), ones(2)),
    "data_format must be one of": lambda x: F.batch_norm(x, x, x, data_format="CN"),
    "the data format must be": lambda x: static.nn.batch_norm(x, data_layout="NCL"),
    r"must end in \[2, 4\]": lambda x: F.layer_norm(x, [2, 4]),
    r"scale must have the shape \[16\]": lambda x: F.layer_norm(x, [4, 4], ones(4, 4)),
    "after the first, but is 0": lambda x: F.layer_norm(x, x.shape),
    "groups must divide the 2": lambda x: static.nn.conv2d(x, 3, 1, groups=3),
    "needs a batch and channels": lambda x: static.nn.batch_norm(x.flatten()),
    "the channels need a size": lambda x: static.nn.batch_norm(static.data("rows", [2, -1])),
}


@test_with_pir_api
def test_mistakes_are_named():
    x = ones(1, 2, 4, 4)
    for message, build in MISTAKES.items():
        with pytest.raises(ValueError, match=message):
            build(x)
    with pytest.raises(TypeError, match="one dtype"):
        F.conv2d(x, ones(2, 2, 1, 1, dtype="float64"))
    with pytest.raises(TypeError, match="mean is float16"):
        F.batch_norm(x.astype("float16"), *[ones(2, dtype="float16")] * 2)
    with pytest.raises(NotImplementedError, match="return_mask"):
        F.max_pool2d(x, 2, return_mask=True)
    with pytest.raises(NotImplementedError, match="divisor_override"):
        F.avg_pool2d(x, 2, divisor_override=2)


@test_with_pir_api
def test_open_sizes_are_checked_in_the_run():
    x, one = counting(1, 2, 2, 2), counting(1)
    for message, function, other in [
        ("takes 1 channel", F.conv2d, TAPS),
        ("takes 1 channel", F.conv2d_transpose, TAPS),
        ("mean must have", lambda x, v: F.batch_norm(x, v, v), one),
        ("scale must have", lambda x, v: F.layer_norm(x, 2, v), one),
    ]:
        with pytest.raises(ValueError, match=message):
            evaluate(function, x, other, open_sizes=True)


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

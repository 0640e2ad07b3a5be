"""Calls that must fail. Paddle is asked those that state no message."""

from minigraph.testing import Call, api_cases


def bad_value(source, match=None):
    return Call(source, x=(2, 3)).raises(ValueError, match)


def bad_type(source, match=None):
    return Call(source, x=(2, 3)).raises(TypeError, match)


# pir_tests/test_mistakes.py checks that these two lists leave programs and scope as they were.
IN_BUILDING = [
    bad_value("paddle.mean(x, 2)", r"mean: axis 2 is out of range.*\[-2, 1\]"),
    bad_value("paddle.sum(x, [1, -1])", r"sum: the axes \[1, -1\] name an axis twice"),
    bad_value("x @ np.ones((2, 3))", "matmul: inner sizes differ"),
    bad_type("paddle.mean(x, name=3)", "name must be a str"),
    bad_value("F.dropout(x, 2.0, axis=0)", "between 0 and 1"),
    bad_value("paddle.static.nn.fc(x, 2, activation='sine')", "fc: the activation must be"),
    bad_value("paddle.static.nn.fc(x, 2, 2)", "cannot split the shape"),
    bad_value("paddle.static.nn.fc(x, 2, weight_attr=[None, None])", "2 weight attributes"),
    bad_type("paddle.static.nn.fc(x, 2, weight_attr=3)", "expected a ParamAttr"),
    bad_value("paddle.static.nn.fc(data([2, -1]), 2)", "features need a size"),
    bad_value("paddle.static.data('y', [-2])", "-1 if it is open"),
    bad_type("paddle.static.data('y', [1.5])", "a shape is a list of ints"),
    bad_type("paddle.static.data('y', [1], 'float128')", "not a supported dtype"),
    bad_value("paddle.static.data('y', [1], lod_level=1)", "lod_level must be 0"),
    bad_type("paddle.static.data(None, [1])", "name must be a str"),
    bad_value("paddle.static.create_parameter([-1], 'float32')", "needs a size"),
    bad_value("paddle.static.create_parameter([1], 'float32', attr='x')", "already has"),
    bad_type(
        "paddle.static.create_parameter([1], 'float32', default_initializer=0)",
        "initializer's classes",
    ),
    bad_value(
        "paddle.static.create_parameter([2], 'float32', attr=paddle.nn.initializer.Assign([1.0]))",
        r"has shape \[1\]",
    ),
    bad_value("paddle.optimizer.SGD().minimize(x)", "must have one element"),
]
IN_RUNNING = [
    bad_type("paddle.static.Executor(0)", "a place is CPUPlace"),
    bad_value("paddle.static.Executor('tpu')", "not 'tpu'"),
    bad_value("paddle.static.Executor('gpu:99')", "cannot run on GPU 99"),
    bad_value("paddle.static.Executor(paddle.CUDAPlace(99))", "on GPU 99: (CuPy|this machine has)"),
    bad_value("paddle.CUDAPlace(-1)", "cannot be negative"),
    bad_type("paddle.CUDAPlace('0')", "a device id is an int"),
    bad_type("paddle.static.Executor().run('main')", "program must be a Program"),
    bad_type("paddle.static.Executor().run(feed=[np.ones(2)])", "feed must map names to arrays"),
    bad_type("paddle.static.Executor().run(feed={0: np.ones(2)})", "a feed's key is a name"),
    bad_type("paddle.static.Executor().run(fetch_list=[None])", "a fetch must be a tensor"),
    bad_type("paddle.static.Executor().run(scope={})", "expected a Scope"),
    bad_type("paddle.static.program_guard(None).__enter__()", "main_program must be a Program"),
    bad_type("x.numpy()", "there is no eager mode"),
]

TestMistakes = api_cases(
    *IN_BUILDING,
    *IN_RUNNING,
    # An argument of the wrong kind is both of the errors that Paddle raises for one.
    bad_type("paddle.flatten(x, 1.0)", "start_axis must be an int"),
    bad_value("paddle.flatten(x, 1.0)", "start_axis must be an int"),
    bad_value("x + paddle.ones([2])"),
    bad_value("paddle.maximum(x, paddle.ones([2]))"),
    bad_value("paddle.matmul(x, x)"),
    bad_value("paddle.matmul(x, paddle.ones([]))"),
    bad_value("paddle.add_n([x, paddle.ones([3, 2])])"),
    bad_value("paddle.mean(x, 2)"),
    bad_value("paddle.mean(x, -3)"),
    bad_value("paddle.mean(x, [1, 1])").differs("cannot name an axis twice"),
    bad_value("paddle.sum(x, 2)"),
    bad_value("paddle.sum(x, [1, -1])").differs("cannot name an axis twice"),
    bad_value("paddle.unsqueeze(x, 3)"),
    bad_value("paddle.squeeze(x, 2)"),
    bad_value("paddle.flatten(x, 1, 0)"),
    bad_value("paddle.reshape(x, [4])"),
    bad_value("paddle.reshape(x, [-1, -1])").differs("Any other mistake"),
    bad_value("paddle.full([-2], 1.0)"),
    bad_value("F.dropout(x, 1.5)"),
    bad_value("F.dropout(x, -0.5)"),
    bad_value("F.dropout(x, mode='other')"),
    bad_value("F.dropout(x, axis=2)"),
    bad_value("F.dropout(x, axis=-1)"),
    bad_value("paddle.optimizer.Adam(beta1=1.5)"),
    bad_type("paddle.mean(1.0)"),
    bad_type("F.relu(np.ones(2))"),
    bad_type("paddle.maximum(x, 'y')"),
    bad_type("x + 'y'").differs("An unsupported dtype or operand"),
    bad_type("paddle.unsqueeze(x, 1.5)"),
    bad_type("F.dropout(x, '0.5')"),
    bad_type("F.dropout(x, axis=1.5)"),
    bad_type("paddle.cast(x, 'other')"),
    bad_type("paddle.cast(x, 'float128')").differs("Any other mistake"),
    bad_type("paddle.add_n([x, x.astype('float64')])").differs("An unsupported dtype or operand"),
)

"""What travels between host and device in a run, as the stand-in records it."""

import numpy as np
import pytest

import minigraph
from minigraph import static
from minigraph.nn import functional as F
from minigraph.testing.standin import DeviceArray, StandInPlace, Traffic, recording, xp
from minigraph.testing.standin.array import memory_of

pytestmark = pytest.mark.usefixtures("each_ir")

X = np.arange(12, dtype="float32").reshape(3, 4)


def run(fetches, program=None, return_numpy=True, **feed):
    with recording() as traffic:
        executor = static.Executor(StandInPlace())
        return executor.run(program, feed, fetches, return_numpy=return_numpy), traffic


def start():
    return run([], static.default_startup_program())[1]


def data():
    return static.data("x", [-1, 4], "float32")


def test_data_stays_on_the_device_between_ops():
    x = data()
    (out,), traffic = run([minigraph.sum(F.relu(x * x - 3) / 2 + x, axis=1)], x=X)
    np.testing.assert_array_equal(out, (np.maximum(X * X - 3, 0) / 2 + X).sum(axis=1))
    assert traffic == Traffic(uploads=[(3, 4)], downloads=[(3,)])


@pytest.mark.parametrize("optimizer", [minigraph.optimizer.SGD, minigraph.optimizer.Adam])
def test_parameters_stay_on_the_device_between_runs(optimizer):
    loss = minigraph.mean(static.nn.fc(static.nn.fc(data(), 5, activation="relu"), 1) ** 2)
    optimizer(learning_rate=0.001).minimize(loss)
    assert start() == Traffic(launches=["random_bits"] * 2)
    steps = [run([loss], x=X) for _ in range(3)]
    assert [traffic for _, traffic in steps] == [Traffic(uploads=[(3, 4)], downloads=[()])] * 3
    assert steps[2][0] < steps[0][0]
    assert {type(array) for array in static.global_scope().arrays.values()} == {DeviceArray}


def test_a_parameter_set_on_the_host_is_uploaded_once():
    out = static.create_parameter([3, 4], "float32", attr="w") * 2
    static.global_scope().var("w").get_tensor().set(X)
    assert [run([out])[1].uploads for _ in range(2)] == [[(3, 4)], []]


@pytest.mark.parametrize(
    "same_shape",
    [
        pytest.param(lambda shape: shape, id="itself"),
        pytest.param(lambda shape: shape.astype("int32"), id="cast"),
        pytest.param(lambda shape: (shape * 4 + shape - 1) // 5 + 1, id="arithmetic"),
        pytest.param(lambda shape: [minigraph.sum(shape) - 4, 4], id="list"),
    ],
)
def test_the_shape_of_a_device_tensor_stays_on_the_host(same_shape):
    flat = static.data("flat", [-1], "float32")
    out = minigraph.reshape(flat, same_shape(minigraph.shape(data() * 2)))
    (out,), traffic = run([out], x=X, flat=X.ravel())
    np.testing.assert_array_equal(out, X, strict=True)
    assert traffic == Traffic(uploads=[(3, 4), (12,)], downloads=[(3, 4)])


def test_a_feed_that_only_gives_its_shape_is_not_uploaded():
    x = data()
    _, traffic = run([minigraph.zeros_like(x), minigraph.ones(minigraph.shape(x))], x=X)
    assert traffic == Traffic(downloads=[(3, 4), (3, 4)])


@pytest.mark.parametrize(
    ("op", "fed", "shape"),
    [
        (minigraph.sum, [1], (3,)),
        (minigraph.mean, [0], (4,)),
        (minigraph.unsqueeze, [0, 2], (1, 3, 1, 4)),
        (minigraph.reshape, [2, -1], (2, 6)),
        (lambda x, axis: minigraph.sum(x, axis - 1), [1], (4,)),
    ],
)
def test_fed_axes_and_shapes_stay_on_the_host(op, fed, shape):
    out = op(data(), static.data("ints", [len(fed)], "int64"))
    assert run([out], x=X, ints=fed)[1] == Traffic(uploads=[(3, 4)], downloads=[shape])


def test_a_fed_scalar_stays_on_the_host():
    out = minigraph.scale(data(), static.data("factor", [1], "float32"))
    (out,), traffic = run([out], x=X, factor=[3.0])
    np.testing.assert_array_equal(out, 3 * X)
    assert traffic == Traffic(uploads=[(3, 4)], downloads=[(3, 4)])


def test_a_shape_that_is_also_data_is_uploaded_once():
    x = data()
    shape = minigraph.shape(x)
    as_floats = shape.astype("float32") + shape.astype("float64")
    (_, sizes), traffic = run([minigraph.ones(shape), as_floats], x=X)
    assert sizes.tolist() == [6, 8]
    assert traffic == Traffic(uploads=[(2,)], downloads=[(3, 4), (2,)])


def test_a_shape_that_depends_on_device_data_is_downloaded_once():
    counts = minigraph.sum(static.data("x", [3, 4], "float32") > 1, axis=1)
    _, traffic = run([minigraph.ones(counts), minigraph.zeros(counts)], x=X)
    assert traffic == Traffic(uploads=[(3, 4)], downloads=[(3,), (2, 4, 4), (2, 4, 4)])


def test_dropout_is_one_launch_with_its_gradient():
    x = data()
    x.stop_gradient = False
    out = F.dropout(x, static.data("p", [1], "float32"))
    (out, gradient), traffic = run([out, static.gradients(out, x)], x=X + 1, p=[0.5])
    np.testing.assert_array_equal(gradient, out / (X + 1))
    assert traffic == Traffic([(3, 4)], [(3, 4)] * 2, launches=["dropout_float32"])


def test_without_return_numpy_fetches_stay_on_the_device():
    x = data()
    (out, shape), traffic = run([x + 1, minigraph.shape(x)], return_numpy=False, x=X)
    assert (traffic.downloads, traffic.syncs) == ([], 0)
    np.testing.assert_array_equal(out.get(), X + 1)
    assert shape.get().tolist() == [3, 4]


def test_a_device_array_can_be_fed():
    out = data() + 1
    (first,), _ = run([out], return_numpy=False, x=X)
    (second,), traffic = run([out], x=first)
    np.testing.assert_array_equal(second, X + 2)
    assert traffic == Traffic(downloads=[(3, 4)])


class Foreign:
    """Another library's array, which offers DLPack alone."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_a_dlpack_feed_is_neither_copied_nor_handed_back():
    x, fed = data(), xp.asarray(X)
    (same, doubled), traffic = run([x, x * 2], return_numpy=False, x=Foreign(fed))
    assert traffic == Traffic()
    np.testing.assert_array_equal(doubled.get(), X * 2)
    assert not np.shares_memory(memory_of(same), memory_of(fed))


@pytest.mark.parametrize("place", [minigraph.CPUPlace(), StandInPlace()], ids=["cpu", "standin"])
@pytest.mark.parametrize(
    "hold",
    [Foreign, xp.asarray, lambda a: Foreign(xp.asarray(a))],
    ids=["DLPack on the host", "CuPy", "DLPack on a GPU"],
)
def test_any_array_can_be_fed_anywhere(place, hold):
    out, executor = minigraph.sum(data(), static.data("axis", [1], "int64")), static.Executor(place)
    feed = {"x": hold(np.asfortranarray(X)), "axis": hold(np.array([1]))}
    np.testing.assert_array_equal(executor.run(None, feed, [out])[0], X.sum(1))
    with pytest.raises(ValueError, match="the feed 'x' must have dtype float32, but has float64"):
        executor.run(None, feed | {"x": hold(X.astype("float64"))}, [out])


@pytest.mark.parametrize("return_numpy", [True, False])
def test_fetched_arrays_share_no_memory_with_parameters_or_each_other(return_numpy):
    w = static.create_parameter([3, 4], "float32", attr="w")
    start()
    fetches = [w, w, minigraph.assign(w), minigraph.flatten(w), w.astype("float32")]
    fetched, _ = run(fetches, return_numpy=return_numpy)
    memories = [array if return_numpy else memory_of(array) for array in fetched]
    memories.append(memory_of(static.global_scope().arrays["w"]))
    sharing = [[np.shares_memory(a, b) for a in memories] for b in memories]
    np.testing.assert_array_equal(sharing, np.eye(6, dtype=bool))

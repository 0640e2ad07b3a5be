"""Plans replayed as CUDA graphs give what the CPU gives, run after run."""

import threading

import numpy as np
import pytest

import minigraph
from minigraph import static
from minigraph.kernels import capture
from minigraph.kernels.devices import device_for
from minigraph.nn import functional as F
from minigraph.runtime import replay
from minigraph.testing.standin import StandInPlace, recording

pytestmark = pytest.mark.usefixtures("each_ir", "tuned")


def numbers(seed, rows=3):
    """Whole ones, which no order of summation rounds."""
    return np.random.default_rng(seed).integers(-8, 8, (rows, 4)).astype("float32")


def data(name="x"):
    x = static.data(name, [-1, 4], "float32")
    x.stop_gradient = False
    return x


@pytest.fixture
def captured(monkeypatch):
    graphs = []

    class Noted(capture.Graph):
        def __init__(self, *args):
            super().__init__(*args)
            graphs.append(self)

    monkeypatch.setattr(replay, "Graph", Noted)
    return graphs


@pytest.fixture
def same_as_cpu(device_place):
    def check(fetches, feeds):
        """Nothing is read until all have run, so a result that a later run overwrites shows."""
        runs = []
        for place in (device_place, minigraph.CPUPlace()):
            executor = static.Executor(place)
            with static.scope_guard(static.Scope()):
                executor.run(static.default_startup_program())
                runs.append([executor.run(None, f, fetches, return_numpy=False) for f in feeds])
        for got, want in zip(*runs, strict=True):
            for on_device, on_host in zip(got, want, strict=True):
                np.testing.assert_array_equal(on_device.get(), on_host, strict=True)
        return runs[1]

    return check


def small_case():
    x, y = data(), data("y")
    loss = minigraph.maximum(F.dropout(x, 0.5), y).unsqueeze(0).mean()
    return [loss, *static.gradients(loss, [x, y])]


def test_the_small_case_is_one_graph_with_a_new_mask_each_run(same_as_cpu, device_place, captured):
    xp = device_for(device_place).xp
    feed = {"x": xp.asarray(numbers(0, 16)), "y": xp.asarray(numbers(1, 16))}
    runs = same_as_cpu(small_case(), [feed] * 5)
    assert len({x_grad.tobytes() for _, x_grad, _ in runs}) == 5
    assert len(captured) == 1


def test_a_replay_is_one_launch_and_neither_waits_nor_transfers():
    executor, fetches = static.Executor(StandInPlace()), small_case()
    feed = dict.fromkeys("xy", device_for(StandInPlace()).xp.asarray(numbers(0)))
    executor.run(None, feed, fetches)
    with recording() as traffic:
        executor.run(None, feed, fetches, return_numpy=False)
    assert (traffic.graphs, traffic.syncs, traffic.uploads, traffic.downloads) == (1, 0, [], [])
    kernels = ["dropout", "maximum", "lane_sums", "spread", "maximum_grads", "dropout_grad"]
    assert traffic.launches == [f"{name}_float32" for name in kernels]


def test_feeds_that_move_are_captured_once_more(same_as_cpu, device_place, captured):
    xp = device_for(device_place).xp
    feeds = [{name: xp.asarray(numbers(n + ord(name), 4)) for name in "xy"} for n in range(6)]
    same_as_cpu(small_case(), feeds)
    assert len(captured) == 2


def test_a_feed_that_changes_in_place_is_read_afresh(device_place):
    executor, out = static.Executor(device_place), data() * 2
    x = device_for(device_place).xp.asarray(numbers(0))
    for value in (1, 2, 3):
        x[...] = value
        assert executor.run(None, {"x": x}, [out])[0].tolist() == [[2 * value] * 4] * 3


def test_a_seed_restarts_the_masks_and_another_changes_them(device_place):
    executor, out = static.Executor(device_place), F.dropout(data(), 0.5)
    masks = []
    for seed in (1, 2, 1):
        minigraph.seed(seed)
        masks.append([executor.run(None, {"x": numbers(0, 32)}, [out])[0].tobytes() for _ in "ab"])
    assert masks[0] == masks[2] and len({*masks[0], *masks[1]}) == 4


def test_other_random_ops_draw_anew(same_as_cpu, captured):
    runs = same_as_cpu([minigraph.uniform([9]), minigraph.uniform([9], seed=7)], [{}] * 3)
    assert [len({run[i].tobytes() for run in runs}) for i in (0, 1)] == [3, 1]
    assert len(captured) == 1


def test_numbers_that_are_fed_are_not_kept(same_as_cpu):
    x, axis, p = data(), static.data("axis", [1], "int64"), static.data("p", [1], "float32")
    fetches = [minigraph.sum(F.dropout(x, p), axis), minigraph.shape(x), axis + 1]
    choices = [(3, 0, 0.5), (3, 1, 0.5), (3, 0, 0.75), (2, 0, 0.5), (3, 0, 0.5)]
    same_as_cpu(fetches, [{"x": numbers(0, n), "axis": [a], "p": [p]} for n, a, p in choices])


def test_a_host_feed_may_be_overwritten_after_its_run(device_place):
    count = static.data("sizes", [2], "int64")[0]
    executor, fetches = static.Executor(device_place), [minigraph.ones([count]), count]
    buffer = np.array([2, 0])
    executor.run(feed={"sizes": buffer}, fetch_list=fetches)
    buffer[0] = 5
    ones, fetched = executor.run(feed={"sizes": np.array([2, 0])}, fetch_list=fetches)
    assert (len(ones), fetched) == (2, 2)


def test_ever_new_shapes_are_not_all_captured(same_as_cpu, captured):
    same_as_cpu([data() * 2 + 1], [{"x": numbers(0, rows)} for rows in range(1, 20)])
    assert len(captured) == replay.MOST_GRAPHS


def test_what_a_graph_cannot_hold_runs_between_graphs(same_as_cpu):
    x = data()
    product = minigraph.matmul(F.dropout(x, 0.5) + 1, x, transpose_y=True) * 2
    joined = minigraph.concat([product, F.dropout(product, 0.5)]) - 1
    out = minigraph.sum(joined * minigraph.assign(np.arange(3, dtype="float32")))
    fetches = [out, *static.gradients(out, x)]
    same_as_cpu(fetches, [{"x": numbers(seed)} for seed in range(4)])


def test_a_size_that_depends_on_data(same_as_cpu):
    ones = minigraph.ones([minigraph.sum(data() > 0)])
    runs = same_as_cpu([ones * 3], [{"x": numbers(seed)} for seed in range(5)])
    assert len({out.size for [out] in runs}) > 1


def test_loops_and_branches_draw_anew(same_as_cpu):
    x = data()
    taken = static.nn.cond(x.sum() > 0, lambda: F.dropout(x, 0.5), lambda: x - 1)
    _, looped = static.nn.while_loop(
        lambda i, _: i < 3,
        lambda i, value: [i + 1, F.dropout(value, 0.5) + x],
        [minigraph.zeros([], "int64"), taken],
    )
    same_as_cpu([looped + 1], [{"x": numbers(seed // 2)} for seed in range(8)])


def test_training_updates_the_scope(same_as_cpu):
    w = static.create_parameter(
        [4], "float32", default_initializer=minigraph.nn.initializer.Constant(1)
    )
    loss = minigraph.sum(F.dropout(data(), 0.5) * w)
    minigraph.optimizer.SGD(0.5).minimize(loss)
    same_as_cpu([loss, w], [{"x": numbers(seed)} for seed in range(5)])


def test_threads_do_not_share_a_graph(device_place, captured):
    executor, out, ready = static.Executor(device_place), data() + 1, threading.Barrier(2)

    def work():
        executor.run(out.program, {"x": numbers(0)}, [out])
        ready.wait(60)

    thread = threading.Thread(target=work)
    thread.start()
    work()
    thread.join()
    assert len(captured) == 2


def test_other_threads_do_not_use_up_the_graphs(device_place, captured, monkeypatch):
    monkeypatch.setattr(replay, "MOST_GRAPHS", 1)
    executor, out = static.Executor(device_place), data() + 1
    arguments = out.program, {"x": numbers(0)}, [out]
    (thread := threading.Thread(target=executor.run, args=arguments)).start()
    thread.join()
    executor.run(*arguments)
    assert len(captured) == 2


CHECKED = {
    "floor_divide: integer division by zero": lambda x, n: 7 // (n - 9),
    "gather: the index 9 is out of range": lambda x, n: minigraph.gather(x, n),
    "a label is neither": lambda x, n: F.softmax_with_cross_entropy(x, n.unsqueeze(1)),
}


@pytest.mark.parametrize("message", CHECKED)
def test_a_deferred_check_raises_its_own_error_and_changes_nothing(device_place, message):
    w = static.create_parameter([], "float32", "w")
    checked = CHECKED[message](data(), static.data("n", [3], "int64"))
    loss = checked.astype("float32").sum() + w
    minigraph.optimizer.SGD(1.0).minimize(w * 1)
    executor = static.Executor(device_place)
    executor.run(static.default_startup_program())
    for _ in range(2):
        executor.run(None, {"x": numbers(0), "n": [0, 1, 2]}, [loss])
        before = np.array(static.global_scope().var(w.name))
        with pytest.raises(ValueError, match=message.partition(": ")[2] or message):
            executor.run(None, {"x": numbers(0), "n": [0, 9, 2]}, [loss], return_numpy=False)
        assert np.array(static.global_scope().var(w.name)) == before


def test_all_checks_share_one_wait():
    x, n = data(), static.data("n", [3], "int64")
    fetches = [build(x, n) for build in CHECKED.values()]
    fetches += static.gradients(fetches[1], x)
    with recording() as traffic:
        static.Executor(StandInPlace()).run(None, {"x": numbers(0), "n": [0, 2, 2]}, fetches)
    assert traffic.syncs == 1


def test_nonsense_from_a_failed_check_does_not_keep_a_loop_going(device_place):
    step = 1 // static.data("n", [], "int64")
    [end] = static.nn.while_loop(
        lambda i: i < 3, lambda i: [i + step], [minigraph.zeros([], "int64")]
    )
    with pytest.raises(ValueError, match="integer division by zero"):
        static.Executor(device_place).run(None, {"n": 0}, [end])


def test_a_size_from_a_failed_check_is_never_downloaded():
    size = minigraph.sum(data() > 0) // static.data("n", [], "int64")
    fetches, feed = [minigraph.ones([size])], {"x": numbers(0), "n": 0}
    with recording() as traffic, pytest.raises(ValueError, match="integer division by zero"):
        static.Executor(StandInPlace()).run(None, feed, fetches)
    assert traffic.downloads == []


def test_a_timed_plan_runs_step_by_step_and_leaves_the_original_alone(device_place, captured):
    out, device, seconds = F.relu(data()), device_for(device_place), {}
    trace, plan = out.program.plan([out], device)
    given = {trace.feeds["x"]: numbers(0)}
    with device.activate():
        plan.timed(seconds).run(given)
        assert len(seconds) == 1 and not captured
        plan.run(given)
    assert len(captured) == 1


def test_bad_input_is_reported_and_splits_no_graph(device_place, captured):
    executor, out = static.Executor(device_place), (data() * 2 + data("y")) * 2
    with pytest.raises(ValueError, match=r"add: .*broadcast"):
        executor.run(None, {"x": numbers(0, 2), "y": numbers(0, 3)}, [out])
    captured.clear()
    executor.run(None, {"x": numbers(0), "y": numbers(0)}, [out])
    assert len(captured) == 1


def test_the_setting_is_0_or_1(monkeypatch):
    monkeypatch.setenv("MINIGRAPH_GPU_TUNED", "yes")
    with pytest.raises(ValueError, match="MINIGRAPH_GPU_TUNED must be 0 or 1, but is 'yes'"):
        static.Executor(StandInPlace())

"""Models and threads that share a scope."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from saved import save

import minigraph as paddle
from minigraph import offload, passes, static
from minigraph.formats.loading import SavedModel
from minigraph.ir import legacy, pir
from minigraph.nn.initializer import Constant
from minigraph.runtime.plan import Plan
from minigraph.static.isolation import isolated

FEED = {"x": np.ones((1, 2), "float32")}


def net(x, value, width=1):
    return static.nn.fc(x, width, weight_attr=Constant(value), bias_attr=False).sum()


@pytest.fixture(autouse=True, params=[legacy.Program, pir.Program], ids=["old_ir", "new_ir"])
def models(request, folder_with_models):
    """Each has one parameter, of the same name."""
    for path, value, width in [("four.json", 2, 1), ("many.pdmodel", 200, 1), ("wide.json", 1, 3)]:
        with isolated(request.param):
            save(path, lambda x, v=value, w=width: net(x, v, w), x=([1, 2], "float32"))
    with isolated(request.param):
        yield


def load(prefix):
    program, _, [fetch] = static.load_inference_model(prefix, static.Executor())
    return program, fetch


def answer(program, fetch):
    return static.Executor().run(program, FEED, [fetch])[0].item()


def test_each_loaded_model_keeps_its_answers():
    loaded = [load(prefix) for prefix in ("four", "many", "wide")]
    assert len({program.all_parameters()[0].name for program, _ in loaded}) == 1
    assert [answer(*each) for each in loaded] == [4, 400, 6]


def test_all_that_is_made_from_a_model_has_its_weights():
    (program, fetch), (other, _) = load("four"), load("many")
    translation = paddle.pir.translate(program)
    assert answer(translation.program, translation.values[fetch]) == 4
    assert answer(program.clone(for_test=True), fetch) == 4
    for result in (passes.apply(program, [fetch]), offload.apply(program, [fetch])):
        assert answer(result.program, *result.fetches) == 4
    assert not paddle.pir.diff(program, other, FEED).is_same


def test_a_built_program_and_a_loaded_one_leave_each_other_alone():
    early = load("four")
    out = net(static.data("x", [1, 2]), 5)
    static.Executor().run(static.default_startup_program())
    late = load("many")
    assert out.program.all_parameters()[0].name == late[0].all_parameters()[0].name
    assert [answer(*early), answer(out.program, out), answer(*late)] == [4, 10, 400]


def test_a_program_that_has_no_weights_of_its_own_reads_the_loaded_ones():
    out = net(static.data("x", [1, 2]), 5)
    load("many")
    assert answer(out.program, out) == 400


def test_a_name_shows_the_last_model_as_in_paddle():
    first, second = load("four"), load("many")
    tensor = static.global_scope().find_var(second[0].all_parameters()[0].name).get_tensor()
    assert np.array(tensor).tolist() == [[200], [200]]
    tensor.set(np.float32([[3], [4]]))
    assert [answer(*first), answer(*second)] == [4, 7]


def test_one_of_two_copies_is_tuned_and_saved_under_its_own_names(tmp_path):
    (program, loss), twin = load("four"), load("four")
    [name] = [parameter.name for parameter in program.all_parameters()]
    with static.program_guard(program, startup := static.Program()):
        paddle.optimizer.SGD(0.5).minimize(loss)
    static.Executor().run(startup)
    assert [answer(program, loss) for _ in range(2)] == [4, 3]
    assert np.array(static.global_scope().find_var(name).get_tensor()).tolist() == [[1], [1]]
    assert [answer(*twin), answer(*load("four"))] == [4, 4]
    static.save_inference_model("tuned", program.find("x"), loss, None, program=program)
    assert list(SavedModel.at(tmp_path / "tuned").load().weights) == [name]
    assert answer(*load("tuned")) == 2


def test_a_layer_that_is_added_to_a_loaded_model_has_weights_of_its_own():
    program, fetch = load("four")
    with static.program_guard(program, startup := static.Program()):
        head = net(program.find("x"), 30)
    static.Executor().run(startup)
    assert [answer(program, fetch), answer(program, head)] == [4, 60]


def test_displaced_weights_go_with_their_program():
    first = load("four")
    [held] = map(weakref.ref, static.global_scope().arrays.values())
    load("many")
    gc.collect()
    assert held() is not None
    del first
    gc.collect()
    assert held() is None


def test_threads_in_lockstep_never_repeat_a_draw(monkeypatch):
    out, scope, executor = paddle.rand([4]), static.Scope(), static.Executor()

    def draw(_):
        return executor.run(out.program, {}, [out], scope=scope)[0].tobytes()

    def run(plan, given, run=Plan.run):
        together.wait()
        return run(plan, given)

    together = threading.Barrier(4, timeout=60)
    with monkeypatch.context() as patch, ThreadPoolExecutor(4) as pool:
        patch.setattr(Plan, "run", run)
        draws = set(pool.map(draw, range(40)))
    scope = static.Scope()
    assert len(draws) == 40 and draws == set(map(draw, range(40)))


def test_threads_that_start_a_program_together_agree_on_its_trace(monkeypatch):
    (program, _), together = load("four"), threading.Barrier(2, timeout=60)

    def lower(trace, lower=program.lower):
        together.wait()
        return lower(trace)

    program.changed()
    monkeypatch.setattr(program, "lower", lower)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: program.trace(), range(2))
    assert first is second


def test_a_run_that_only_reads_a_weight_does_not_undo_a_change_to_it(monkeypatch):
    program, fetch = load("four")
    tensor = static.global_scope().find_var(program.all_parameters()[0].name).get_tensor()

    def run(plan, given, run=Plan.run):
        tensor.set(np.float32([[3], [4]]))  # as another thread might
        return run(plan, given)

    with monkeypatch.context() as patch:
        patch.setattr(Plan, "run", run)
        assert answer(program, fetch) == 4
    assert answer(program, fetch) == 7

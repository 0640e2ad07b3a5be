"""What ONNX Runtime's GPU providers are told, against mocks. No provider runs here."""

import subprocess
import sys
from unittest import mock

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator

import minigraph as paddle
from minigraph import offload, static
from minigraph.nn import functional as F
from minigraph.testing import standin

pytestmark = [pytest.mark.pir, pytest.mark.usefixtures("clean_slate")]

CPU, CUDA, TENSORRT = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Tensorrt"))
RANGE = {"x": ([1, 4], [2, 4], [8, 4])}
NO_PROFILE = "has no associated shape profiles provided"


def ranges_in(providers):
    """The min, opt and max of each tensor, from TensorRT's options."""
    ranges = {}
    for end in ("min", "opt", "max"):
        for entry in filter(None, providers[0][1].get(f"trt_profile_{end}_shapes", "").split(",")):
            name, sizes = entry.split(":")
            ranges.setdefault(name, []).append(tuple(map(int, sizes.split("x"))))
    return ranges


def results_of(op_type):
    """What TensorRT reads from outside, if it declines these nodes."""
    return lambda model: [
        node.output[0]
        for node in onnx.load_from_string(model).graph.node
        if node.op_type == op_type
    ]


@pytest.fixture
def sessions(monkeypatch):
    """Each session for a GPU provider, as a mock around one for the CPU."""
    made, real = [], onnxruntime.InferenceSession

    def session(model, options, providers, enable_fallback, **_):
        assert not enable_fallback
        on_cpu = real(model, options, [CPU])
        if providers[0][0] == CPU:
            return on_cpu
        given = ranges_in(providers)
        if lacking := given and [name for name in session.cut(model) if name not in given]:
            raise RuntimeError(f"Following input(s) {NO_PROFILE}: {','.join(lacking)}")
        made.append(mock.Mock(wraps=on_cpu, providers=providers))
        made[-1].get_providers.return_value = [*dict(providers), CPU][session.failed :]
        return made[-1]

    session.failed, session.made, session.cut = 0, made, lambda model: []
    monkeypatch.setattr(onnxruntime, "InferenceSession", session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [TENSORRT, CUDA, CPU])
    return session


def offloaded(engine, **options):
    y = paddle.tanh(static.data("x", [-1, 4]))
    return offload.apply(y.program, [y], engine, **options)


def test_a_missing_provider_is_an_error(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CPU])
    with pytest.raises(ValueError, match=f"has no {CUDA}.*install onnxruntime-gpu"):
        offloaded("onnxruntime:cuda")


@pytest.mark.parametrize(("provider", "instead"), [("cuda", CPU), ("tensorrt", CUDA)])
def test_a_provider_that_is_quietly_replaced_is_an_error(sessions, provider, instead):
    sessions.failed = 1
    with pytest.raises(ValueError, match=f"would use {instead} instead"):
        offloaded(f"onnxruntime:{provider}")


@pytest.mark.parametrize("precision", ["float32", "float16"])
def test_tensorrt_gets_the_precision_and_the_shapes(sessions, precision):
    offloaded(offload.OnnxRuntime(TENSORRT, precision, device_id=1), shapes=RANGE)
    assert dict(sessions.made[0].providers) == {
        TENSORRT: {
            "device_id": 1,
            "trt_fp16_enable": precision == "float16",
            "trt_profile_min_shapes": "in0:1x4,out0:1x4",
            "trt_profile_opt_shapes": "in0:2x4,out0:2x4",
            "trt_profile_max_shapes": "in0:8x4,out0:8x4",
        },
        CUDA: {"device_id": 1, "use_tf32": 0},
    }


PICTURES = ([1, 2, 4, 4], [2, 2, 8, 6], [3, 2, 16, 12])


def resizing_on_tensorrt():
    """Its rules make several nodes of an op, and compute sizes from sizes."""
    x = static.data("x", [-1, 2, -1, -1])
    larger = F.interpolate(F.gelu(F.max_pool2d(x, 2)), scale_factor=2, mode="bilinear")
    y = paddle.tanh(larger.reshape([paddle.shape(x)[0], -1]))
    return offload.apply(y.program, [y], "onnxruntime:tensorrt", shapes={"x": PICTURES})


@pytest.mark.parametrize("declined", ["MaxPool", "Erf", "Reshape"])
def test_tensorrt_gets_the_range_of_every_open_tensor_inside(sessions, declined):
    sessions.cut = lambda model: results_of(declined)(model)[-1:]
    [subgraph] = resizing_on_tensorrt().subgraphs
    seen = {}
    for shape in PICTURES:
        feed = {"in0": np.ones(shape, "float32")}
        for name, array in (
            ReferenceEvaluator(subgraph.model).run(None, feed, intermediate=True).items()
        ):
            seen.setdefault(name, []).append(np.shape(array))
    assert ranges_in(sessions.made[0].providers) == {
        name: shapes for name, shapes in seen.items() if len(set(shapes)) > 1
    }


def test_tensorrt_goes_without_ranges_if_it_wants_one_for_a_tensor_of_sizes(sessions):
    sessions.cut = results_of("Shape")
    with pytest.warns(RuntimeWarning, match=r"TensorRT wants a range for t\d+"):
        resizing_on_tensorrt()
    assert ranges_in(sessions.made[0].providers) == {}


def test_another_failure_of_tensorrt_is_an_error(sessions):
    sessions.cut = mock.Mock(side_effect=RuntimeError("out of memory"))
    with pytest.raises(ValueError, match="cannot compile the model: out of memory"):
        resizing_on_tensorrt()


def test_device_arrays_are_bound_by_pointer(sessions, monkeypatch):
    [subgraph] = offloaded("onnxruntime:cuda").subgraphs
    cupy, binding, value = mock.Mock(), mock.Mock(), mock.Mock()
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    x = cupy.asarray.return_value = cupy.ndarray.return_value.copy.return_value
    x.configure_mock(dtype=np.dtype("float32"), shape=(2, 4), **{"device.id": 0})
    value.element_type.return_value, binding.get_outputs.return_value = 1, [value]
    session = sessions.made[0]
    session.io_binding.return_value, session.run_with_iobinding.return_value = binding, None

    assert subgraph.run([x]) == [x]
    binding.bind_input.assert_called_once_with("in0", "cuda", 0, np.float32, (2, 4), x.data.ptr)
    binding.bind_output.assert_called_once_with("out0", "cuda", 0)
    assert cupy.cuda.UnownedMemory.call_args.args[::2] == (value.data_ptr(), value)
    session.run.assert_not_called()
    x.get.assert_not_called()


def test_only_an_engine_that_takes_device_arrays_gets_them():
    seen = []
    for takes in (False, True):
        engine = mock.Mock(takes_device_arrays=takes, **{"objection.return_value": None})
        engine.compile.return_value.run = lambda inputs: seen.extend(map(type, inputs)) or inputs
        with static.program_guard(static.Program()):
            result = offloaded(engine)
        feed = {"x": np.ones((1, 4), "float32")}
        static.Executor(standin.StandInPlace()).run(result.program, feed, result.fetches)
    assert seen == [np.ndarray, standin.DeviceArray]


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(ImportError, match=r"pip install '\.\[onnx\]'"):
        offloaded("onnxruntime")


def test_importing_minigraph_loads_neither_library():
    check = "import minigraph.cli, sys; assert not [m for m in sys.modules if m[:4] == 'onnx']"
    subprocess.run([sys.executable, "-c", check], check=True)

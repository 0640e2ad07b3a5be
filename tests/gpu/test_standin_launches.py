"""The stand-in refuses a launch that a GPU would get wrong."""

import numpy as np
import pytest

from minigraph.testing.standin import recording, xp

SOURCE = """
extern "C" __global__ void ramp(float* out, int start, float step) {
  const int i = start + blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i * step;
}
"""
START, STEP = np.int32(0), np.float32(0.5)


@pytest.fixture
def ramp():
    return xp.RawModule(code=SOURCE).get_function("ramp")


@pytest.fixture
def out():
    return xp.empty((6,), dtype="float32")


def test_every_thread_of_the_grid_runs(ramp, out):
    with recording() as traffic:
        ramp((2,), (3,), (out, START, STEP))
    assert out.get().tolist() == [0, 0.5, 1, 1.5, 2, 2.5]
    assert traffic.launches == ["ramp"]


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(lambda out: (out, START), id="too few"),
        pytest.param(lambda out: (out, START, STEP, STEP), id="too many"),
        pytest.param(lambda out: (out, START, np.float64(1)), id="too wide"),
        pytest.param(lambda out: (out, STEP, START), id="swapped"),
        pytest.param(lambda out: (out, 0, STEP), id="python number"),
        pytest.param(lambda out: (out.get(), START, STEP), id="host array"),
        pytest.param(lambda out: (out.view("int32"), START, STEP), id="other elements"),
        pytest.param(lambda out: (out[::2], START, STEP), id="strided"),
        pytest.param(lambda out: (out, START, out[0]), id="array for a number"),
    ],
)
def test_arguments_must_fit_the_signature(ramp, out, arguments):
    with pytest.raises(TypeError, match=r"ramp takes \(float32\*, int32, float32\), but got"):
        ramp((1,), (1,), arguments(out))


@pytest.mark.parametrize(
    ("grid", "block", "message"),
    [((0,), (1,), "cannot launch"), ((1,), (1025,), "cannot launch"), ((1, 1), (1,), "1-D")],
)
def test_the_grid_must_be_possible(ramp, out, grid, block, message):
    with pytest.raises(ValueError, match=message):
        ramp(grid, block, (out, START, STEP))


@pytest.mark.parametrize("start", [-1, 1])
def test_a_write_outside_an_array_is_caught(ramp, out, start):
    with pytest.raises(RuntimeError, match="wrote outside its argument 0"):
        ramp((1,), (6,), (out, np.int32(start), STEP))


def test_an_unknown_kernel_or_option_is_refused():
    with pytest.raises(ValueError, match="no kernel 'slope'"):
        xp.RawModule(code=SOURCE).get_function("slope")
    with pytest.raises(ValueError, match="--use_fast_math"):
        xp.RawModule(code=SOURCE, options=("--use_fast_math",))
    with pytest.raises(TypeError, match="must be a tuple"):
        xp.RawModule(code=SOURCE, options=["--std=c++17"])


def test_a_kernel_with_a_barrier_does_not_build():
    with pytest.raises(RuntimeError, match="__syncthreads"):
        xp.RawModule(code='extern "C" __global__ void wait() { __syncthreads(); }')


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RuntimeError, match=r"with g\+\+; install it"):
        xp.RawModule(code="// not built before")

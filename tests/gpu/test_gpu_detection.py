"""Finding a GPU, and saying why there is none, on machines made of mocks."""

import subprocess
import sys
from unittest.mock import Mock

import pytest

import minigraph
from minigraph.core.scoping import bound
from minigraph.kernels import devices
from minigraph.static import Executor

NO_DRIVER = RuntimeError("cudaErrorInsufficientDriver: the driver is too old\n")
ANSWERS, FAILS = (subprocess.CompletedProcess([], status) for status in (0, 9))
ABSENT = FileNotFoundError("nvidia-smi")


@pytest.fixture
def machine(monkeypatch):
    def make(gpus, nvidia_smi=ABSENT):
        """`gpus` is what CuPy counts or raises, and None for a machine without CuPy."""
        cupy = Mock()
        cupy.cuda.runtime.getDeviceCount.side_effect = [gpus]
        monkeypatch.setitem(sys.modules, "cupy", None if gpus is None else cupy)
        monkeypatch.setattr(subprocess, "run", Mock(side_effect=[nvidia_smi]))
        return cupy

    devices.find_gpus.cache_clear()
    with bound(devices.chosen_place, None):
        yield make
    devices.find_gpus.cache_clear()


each_lack = pytest.mark.parametrize(
    ("gpus", "why"),
    [
        (None, "CuPy is not installed .* 'cuda12' or 'cuda13'"),
        (NO_DRIVER, r"CuPy cannot reach a device \(cudaErrorInsufficientDriver: .* too old\)"),
        (ImportError("libcuda.so.1"), r"CuPy cannot reach a device \(libcuda.so.1\)"),
        (0, "CuPy finds no device"),
    ],
    ids=["no cupy", "no driver", "no library", "no device"],
)


@each_lack
def test_asking_for_a_missing_gpu_says_why(machine, gpus, why):
    machine(gpus)
    assert not minigraph.is_compiled_with_cuda()
    with pytest.raises(ValueError, match=f"cannot run on GPU 0: {why}.* needs no GPU"):
        Executor(minigraph.CUDAPlace(0))


@each_lack
def test_a_gpu_that_goes_unused_is_announced(machine, gpus, why):
    machine(gpus, nvidia_smi=ANSWERS)
    with pytest.warns(RuntimeWarning, match=f"THIS MACHINE'S GPU IS NOT BEING USED: {why}") as seen:
        assert Executor().place == minigraph.CPUPlace()
    assert [warning.filename for warning in seen] == [__file__]


@pytest.mark.parametrize("nvidia_smi", [ABSENT, FAILS, subprocess.TimeoutExpired([], 30)])
def test_without_a_gpu_the_default_is_quietly_the_cpu(machine, nvidia_smi):
    machine(None, nvidia_smi)
    assert Executor().place == minigraph.CPUPlace()
    assert devices.unused_gpu_notice() is None


def test_the_default_is_the_first_gpu(machine):
    machine(2, nvidia_smi=ANSWERS)
    assert minigraph.is_compiled_with_cuda()
    assert Executor().place == minigraph.CUDAPlace(0)
    assert devices.unused_gpu_notice() is None


def test_a_chosen_place_overrides_the_default(machine):
    machine(1)
    with bound(devices.chosen_place, minigraph.CPUPlace()):
        assert Executor().place == minigraph.CPUPlace()


def test_a_place_activates_its_own_gpu(machine):
    cupy = machine(2)
    device = devices.device_for(minigraph.CUDAPlace(1))
    assert device.xp is cupy and device is devices.device_for(minigraph.CUDAPlace(1))
    assert device.activate() is cupy.cuda.Device.return_value
    cupy.cuda.Device.assert_called_once_with(1)


def test_a_device_id_out_of_range_is_refused(machine):
    machine(2)
    with pytest.raises(ValueError, match=r"GPU 2: this machine has 2 GPU\(s\), numbered from 0"):
        Executor(minigraph.CUDAPlace(2))


@pytest.mark.parametrize(
    ("device_id", "error"), [(-1, ValueError), ("0", TypeError), (True, TypeError)]
)
def test_a_device_id_is_a_natural_number(device_id, error):
    with pytest.raises(error, match="a device id"):
        minigraph.CUDAPlace(device_id)


def test_a_number_is_not_a_place():
    with pytest.raises(TypeError, match=r"a place is CPUPlace\(\) or CUDAPlace\(n\), not 0"):
        Executor(0)

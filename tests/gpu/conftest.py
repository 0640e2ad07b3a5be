import importlib
import os

import pytest

import minigraph
from minigraph.ir import legacy, pir
from minigraph.static.isolation import isolated
from minigraph.testing.standin import StandInPlace

DEVICE_PLACES = [StandInPlace()]
if minigraph.is_compiled_with_cuda():
    DEVICE_PLACES.append(minigraph.CUDAPlace(0))


def pytest_itemcollected(item):
    if "cupy" in item.fixturenames:
        item.add_marker("needs_cupy")


@pytest.fixture
def cupy():
    """Real CuPy, which the extra `test` lacks. `make test` and `make gpu-check` insist on it."""
    if os.environ.get("MINIGRAPH_TESTS_NEED_CUPY"):
        return importlib.import_module("cupy")
    return pytest.importorskip("cupy", reason="it needs CuPy, as in the extra 'nvrtc'")


@pytest.fixture(autouse=True)
def plain_unless_a_test_says(monkeypatch):
    monkeypatch.delenv("MINIGRAPH_GPU_TUNED", raising=False)


@pytest.fixture
def tuned(monkeypatch, plain_unless_a_test_says):
    monkeypatch.setenv("MINIGRAPH_GPU_TUNED", "1")


@pytest.fixture(params=["plain", "tuned"])
def either_way(request):
    if request.param == "tuned":
        request.getfixturevalue("tuned")


@pytest.fixture(params=DEVICE_PLACES, ids=lambda place: place.label)
def device_place(request):
    """The stand-in always, and the GPU where there is one."""
    return request.param


@pytest.fixture(
    params=[
        pytest.param(legacy.Program, id="legacy"),
        pytest.param(pir.Program, id="pir", marks=pytest.mark.pir),
    ]
)
def each_ir(request):
    with isolated(request.param):
        yield

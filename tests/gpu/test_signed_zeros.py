"""A -0.0 keeps its sign on each way to the device, though CuPy uploads a 0-D zero by memset."""

from unittest.mock import Mock

import numpy as np
import pytest

import minigraph
from minigraph import static
from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.kernels.devices import device_for, to_host
from minigraph.kernels.engines import Input, Subgraph, run_subgraph
from minigraph.nn import functional as F
from minigraph.tracing import Symbol

pytestmark = pytest.mark.usefixtures("each_ir", "either_way")

each_dtype = pytest.mark.parametrize("dtype", dtypes.INEXACT, ids=str)


def negative_zero(dtype):
    return np.array(complex(-0.0, -0.0) if dtype in dtypes.COMPLEXES else -0.0, dtype.numpy)


def assert_is_negative_zero(got, dtype):
    assert (got.shape, got.tobytes()) == ((), negative_zero(dtype).tobytes())


@each_dtype
def test_a_feed(device_place, dtype):
    out = static.data("x", [], dtype).reshape([1]).reshape([])
    [got] = static.Executor(device_place).run(feed={"x": negative_zero(dtype)}, fetch_list=[out])
    assert_is_negative_zero(got, dtype)


def test_a_parameter_that_was_set_on_the_host(device_place):
    weight = static.create_parameter([], "float32", name="w")
    static.global_scope().arrays["w"] = negative_zero(dtypes.float32)
    [got] = static.Executor(device_place).run(fetch_list=[weight])
    assert_is_negative_zero(got, dtypes.float32)


@pytest.mark.parametrize("dtype", [dtypes.float32, dtypes.float64, dtypes.complex64], ids=str)
def test_a_constant(device_place, dtype):
    [got] = static.Executor(device_place).run(fetch_list=[minigraph.assign(negative_zero(dtype))])
    assert_is_negative_zero(got, dtype)


def test_a_number_that_fills_pads_or_is_assigned(device_place):
    x = static.data("x", [1, 1, 1, 1], "float32")
    fetches = [
        minigraph.full([], -0.0),
        minigraph.full_like(x, -0.0),
        F.pad(x, [1, 1, 1, 1], value=-0.0),
        static.setitem(x, 0, -0.0),
    ]
    feed = {"x": np.full(x.shape, -1, "float32")}
    results = static.Executor(device_place).run(feed=feed, fetch_list=fetches)
    assert [np.signbit(got).all() for got in results] == [True] * 4


def test_the_result_of_an_engine_on_the_host(device_place):
    engine, scalar = Mock(takes_device_arrays=False), TensorType(dtypes.float32, ())
    engine.compile.return_value.run = lambda inputs: [-x for x in inputs]
    subgraph = Subgraph(None, engine, [Input("x", scalar)], [Symbol(scalar)], {})
    xp = device_for(device_place).xp
    got = run_subgraph.compute(xp, [xp.zeros((), np.float32)], subgraph)
    assert_is_negative_zero(to_host(got), dtypes.float32)

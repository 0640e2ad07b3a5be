"""The stand-in offers nothing that CuPy lacks, and refuses what CuPy refuses."""

import inspect
import operator
import re
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

import minigraph
from minigraph.core import dtypes
from minigraph.kernels import capture
from minigraph.kernels.devices import CudaDevice, device_for
from minigraph.testing.standin import (
    DeviceArray,
    StandInPlace,
    Traffic,
    graphs,
    library,
    recording,
    xp,
)

HOST = np.arange(6.0).reshape(2, 3)
METHODS = [
    name
    for name, member in vars(DeviceArray).items()
    if inspect.isfunction(member) and not name.startswith("_")
]


@pytest.fixture
def x():
    return xp.asarray(HOST)


def parameter_names(function):
    if inspect.isfunction(function):
        return list(inspect.signature(function).parameters)
    # Cython leaves the signature as the docstring's first line.
    listed = re.search(r"\((.*)\)", function.__doc__.splitlines()[0])[1]
    return [part.split("=")[0].split()[-1].lstrip("*") for part in listed.split(", ")]


def assert_cupy_takes_the_same_arguments(ours, theirs):
    names = parameter_names(theirs)
    for position, parameter in enumerate(inspect.signature(ours).parameters.values()):
        if parameter.kind is parameter.KEYWORD_ONLY:
            assert parameter.name in names
        elif names[position] != "self":
            assert names[position] == parameter.name


@pytest.mark.parametrize(
    "part",
    [lambda module: module, *map(operator.attrgetter, ["cuda", "lib.stride_tricks", "ndarray"])],
    ids=["module", "cuda", "stride_tricks", "ndarray"],
)
def test_cupy_has_every_name(cupy, part):
    ours, theirs = part(xp), part(cupy)
    names = {
        name
        for name, member in vars(ours).items()
        if not name.startswith("_") or inspect.isfunction(member) or isinstance(member, property)
    }
    assert names
    assert names - {"__getattr__", *dir(theirs)} == set()


def test_cupys_ufuncs_take_as_many_operands(cupy):
    assert {name: getattr(cupy, name).nin for name in library.UFUNCS} == library.UFUNCS


@pytest.mark.parametrize("name", sorted(library.FUNCTIONS.keys() - {"matmul"}))
def test_cupys_function_takes_the_same_arguments(cupy, name):
    assert_cupy_takes_the_same_arguments(getattr(xp, name), getattr(cupy, name))


@pytest.mark.parametrize("name", METHODS)
def test_cupys_method_takes_the_same_arguments(cupy, name):
    assert_cupy_takes_the_same_arguments(getattr(DeviceArray, name), getattr(cupy.ndarray, name))


def test_the_place_is_a_device_but_not_a_gpu():
    device = device_for(StandInPlace())
    assert isinstance(device, CudaDevice) and device is device_for(StandInPlace())
    assert StandInPlace.label == "standin"
    assert not isinstance(StandInPlace(), minigraph.CUDAPlace)
    with pytest.raises(RuntimeError, match="no device 1"):
        xp.cuda.Device(1)


@pytest.mark.parametrize(
    "convert",
    [np.asarray, np.array, np.sum, np.sqrt, np.float64, lambda x: np.stack([x, x])],
)
def test_numpy_cannot_read_a_device_array(x, convert):
    with pytest.raises(TypeError, match=r"device array|does not support ufuncs"):
        convert(x)


@pytest.mark.parametrize("host", [HOST, np.array(1.0), [1.0]], ids=["2-D", "0-D", "list"])
@pytest.mark.parametrize(
    "use",
    [
        operator.add,
        operator.eq,
        lambda x, host: host * x,
        lambda x, host: xp.maximum(x, host),
        lambda x, host: xp.where(x > 0, x, host),
        lambda x, host: xp.where(host, x, x),
        lambda x, host: xp.matmul(x, host),
        lambda x, host: xp.stack([x, host]),
        lambda x, host: xp.sum(host),
        lambda x, host: xp.any(host),
        lambda x, host: xp.broadcast_to(host, (2, 3)),
        lambda x, host: xp.full((2, 3), host, dtype="float64"),
    ],
)
def test_a_host_array_is_no_operand(x, use, host):
    with pytest.raises(TypeError, match="expected a device array"):
        use(x, host)


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda x: xp.vectorize, AttributeError, "has no 'vectorize'"),
        (lambda x: xp.sum(x, where=True), TypeError, "where"),
        (lambda x: xp.add(x, x, x), TypeError, "takes 2 operand"),
        (lambda x: x[[0, 1]], TypeError, "indexes by ints"),
        (lambda x: xp.asarray(["a"]), ValueError, "cannot hold"),
        (lambda x: xp.where(x > 0, x.astype(dtypes.bfloat16.numpy), 0), TypeError, "bfloat16"),
        (lambda x: -(x > 0), TypeError, "boolean negative"),
        (hash, TypeError, "unhashable"),
    ],
)
def test_what_is_not_offered_is_refused(x, use, error, message):
    with pytest.raises(error, match=message):
        use(x)


@pytest.mark.parametrize(
    "use",
    [
        lambda x: xp.linalg,
        lambda x: xp.cuda.runtime,
        lambda x: xp.add.at,
        lambda x: xp.add(x, x, dtype="float32"),
        lambda x: xp.cumsum(x, out=x),
        lambda x: xp.sort(x, kind="heapsort"),
        lambda x: xp.take(x, [0]),
        lambda x: xp.repeat(x, x.astype("int64")[0], 1),
        lambda x: xp.mean(x.astype(dtypes.bfloat16.numpy)),
        lambda x: x.tolist(),
        lambda x: x.sum(initial=1),
        lambda x: x.copy(order="F"),
        lambda x: x[x > 0],
        np.cumsum,
    ],
)
def test_a_refusal_names_the_stand_in(x, use):
    with pytest.raises((AttributeError, TypeError, ValueError), match="stand-in"):
        use(x)


ORDINARY = """
    arange(1,6,2) arange(3) ascontiguousarray(x.T) eye(2,3,1) full((2,),3) full_like(x,2) ones(2)
    linspace(0,1,3) ones_like(x) zeros(2) zeros_like(x,'int32') diagonal(x,1) expand_dims(x,1)
    flip(x,1) imag(x*1j) ravel(x.T) real(x) reshape(x,(3,2)) squeeze(x[:1],0) swapaxes(x,0,1)
    transpose(x) diag(x[0]) pad(x,1,constant_values=7) repeat(x,2,1) roll(x,1,0) take(x,i)
    take_along_axis(x,i,1) tile(x,2) tril(x) triu(x,1) argsort(-x,axis=0) sort(-x) argwhere(x)
    flatnonzero(x) nonzero(x)[1] unique(i,return_counts=True)[1] amax(x,0) amin(x) argmin(x,1)
    mean(x,1,keepdims=True) nansum(x) prod(x,1) std(x,ddof=1) var(x,0) clip(x,None,2) cumprod(x,1)
    count_nonzero(x,0) cumsum(x) diff(x,axis=0) dot(x,x.T) isclose(x,x*x) kron(x,x) outer(x,x)
    round(x/3,1) tensordot(x,x) trace(x,1) take(x,1,1) sin(x) hypot(x,2)
    x.sum(1) x.max() x[:1].squeeze(0) x.argsort(0) x.clip(max=2) x.T.flatten() x.__matmul__(x.T)
"""


@pytest.mark.parametrize("call", ORDINARY.split())
def test_an_ordinary_function_gives_what_numpy_gives(x, call):
    source, indices = call if call.startswith(("x.", "x[")) else f"xp.{call}", [[2, 0], [1, 1]]
    names = {"xp": xp, "x": x, "i": xp.asarray(indices)}
    with recording() as traffic:
        result = eval(source, names)
    expected = eval(source, {"xp": np, "x": HOST, "i": np.array(indices)})
    np.testing.assert_array_equal(result.get(), expected, strict=True)
    has_a_data_dependent_size = call.startswith(("argwhere", "flatnonzero", "nonzero", "unique"))
    assert traffic == Traffic(syncs=int(has_a_data_dependent_size))


def test_an_index_out_of_range_wraps_as_in_cupy(x):
    beyond = xp.asarray([[4], [-1]])
    assert xp.take_along_axis(x, beyond, 1).get().tolist() == [[1], [5]]
    xp.put_along_axis(x, beyond, 9, 1)
    assert x.get().tolist() == [[0, 9, 2], [3, 4, 9]]


@pytest.mark.parametrize(
    ("number", "dtype"), [(2, "float32"), (2.0, "float32"), (np.float64(2), "float64")]
)
def test_scalars_are_operands_on_either_side(x, number, dtype):
    single = x.astype("float32")
    np.testing.assert_array_equal((single - number).get(), (HOST - 2).astype(dtype), strict=True)
    np.testing.assert_array_equal((number - single).get(), (2 - HOST).astype(dtype), strict=True)


def test_a_0d_result_stays_on_the_device(x):
    with recording() as traffic:
        results = [xp.sum(x), xp.any(x), x[1, 2], x[1, 2] + 1, xp.sqrt(x[1, 1])]
    assert [(type(result), result.shape) for result in results] == [(DeviceArray, ())] * 5
    assert [result.item() for result in results] == [15, True, 5, 6, 2]
    assert traffic == Traffic()


def test_every_transfer_and_wait_is_recorded():
    with recording() as traffic:
        x = xp.asarray(xp.asarray(HOST))
        x[0].get()
        one = x[0, 1]
        assert (one.item(), bool(one), int(one), float(one)) == (1, True, 1, 1)
    x.get()
    assert traffic == Traffic(uploads=[(2, 3)], downloads=[(3,)], syncs=4)


def test_a_transfer_copies():
    host = np.zeros(2)
    x = xp.asarray(host)
    host[0] = x.get()[1] = 1
    assert repr(x) == "<stand-in array([0., 0.])>"


def test_shared_memory_shows_as_the_same_object_or_a_base(x):
    assert all(same is x for same in (xp.asarray(x), x.astype(x.dtype, copy=False), x.real))
    views = [x.reshape(6)[1:], x[0, 0], x.view("int64"), xp.broadcast_to(x, (2, 2, 3))]
    assert all(view.base is x for view in views)
    assert all(new.base is None for new in (x.copy(), x + 0, x.swapaxes(0, 1).reshape(6)))


def test_new_memory_is_not_zero():
    assert xp.empty((3,), dtype="int32").get().all()


def test_it_computes_as_cupy_does_where_numpy_differs():
    one = xp.asarray(1.0)
    assert ((one // 0.1).item(), (one % 0.1).item()) == (10, 0)
    assert (-one).astype("uint8").item() == 0


def test_a_single_zero_is_set_as_cupy_sets_it_and_loses_its_sign(x):
    assert not np.signbit(xp.asarray(np.array(-0.0)).get())
    assert np.signbit(xp.asarray([-0.0]).get()).all()
    x[0], x[:, 2] = -0.0, -0.0  # only a row is one block of memory
    assert np.signbit(x.get()).tolist() == [[False, False, True]] * 2


def test_new_memory_is_aligned_and_a_view_is_where_it_starts(x):
    assert [xp.empty((n,), "int8").data.ptr % 256 for n in range(1, 9)] == [0] * 8
    assert x[1].reshape(3, 1).data.ptr - x.data.ptr == 24


@pytest.mark.parametrize("add_up", [xp.sum, lambda x: xp.matmul(x, xp.full((3,), 1, x.dtype))])
def test_the_order_of_a_sum_depends_on_the_address(add_up):
    view = xp.asarray([0, 1, 1e30, -1e30])[1:]
    assert {add_up(view).item(), add_up(view.copy()).item()} == {0, 1}


def test_a_memcpy_moves_bytes_and_is_recorded(x):
    with recording() as traffic:
        x.data.copy_from_device_async(x[1].data, 16)
    assert (x.get().tolist(), traffic.copies) == ([[3, 4, 2], [3, 4, 5]], [16])
    with pytest.raises(ValueError, match="dense array"):
        x[1].data.copy_from_device_async(x.data, x.nbytes)


@pytest.mark.parametrize("name", ["Device", "Event", "MemoryPointer", "MemoryPool", "Stream"])
def test_cupys_class_has_every_method(cupy, name):
    methods = {method for method in dir(getattr(xp.cuda, name)) if not method.startswith("_")}
    assert methods and methods <= set(dir(getattr(cupy.cuda, name)))


def test_captured_work_happens_at_each_launch_and_not_before(x):
    made = []
    graph = capture.Graph(xp, lambda: made.append(x.swapaxes(0, 1).reshape(6) + 1))
    assert made[0].get().tolist() != [1, 4, 2, 5, 3, 6]
    graph.launch()
    assert made[0].get().tolist() == [1, 4, 2, 5, 3, 6]
    x[...] = 0
    graph.launch()
    assert made[0].get().tolist() == [1] * 6


@pytest.mark.parametrize(
    ("use", "error"),
    [
        (lambda x: x.get(), RuntimeError),
        (lambda x: x[0, 0].item(), RuntimeError),
        (lambda x: xp.asarray(HOST), graphs.Corrupted),
        (lambda x: x.argsort(), graphs.Corrupted),
        (lambda x: xp.concatenate([x, x]), graphs.Corrupted),
        (lambda x: xp.matmul(x, x.swapaxes(0, 1)), graphs.Corrupted),
    ],
)
def test_what_a_graph_cannot_hold_is_refused(x, use, error):
    with pytest.raises(error, match="while a stream"):
        capture.Graph(xp, lambda: use(x))


def test_real_cupy_is_guarded_as_the_stand_in_is(cupy):
    def allowed(library_module):
        guarded, names = capture.Guarded(library_module), set()
        for name in [*library.FUNCTIONS, *library.UFUNCS]:
            with suppress(RuntimeError):
                capture.Graph(xp, partial(getattr, guarded, name))
                names.add(name)
        return names

    assert allowed(cupy) == allowed(xp)
    assert "add" in allowed(cupy) and "matmul" not in allowed(cupy)

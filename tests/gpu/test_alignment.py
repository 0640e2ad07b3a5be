"""A view that starts inside an allocation gives the bits that its copy gives.

One IR may hand a kernel a view where the other hands it a copy, and CUB orders a sum by address.
"""

import numpy as np
import pytest

import minigraph
from minigraph import static
from minigraph.kernels.canonical import canonical
from minigraph.kernels.devices import device_for
from minigraph.nn import functional as F

pytestmark = pytest.mark.usefixtures("each_ir", "either_way")

# Rows longer than one of CUB's tiles, since it loads only whole tiles as vectors.
SHAPE = (2, 3, 96, 96)

FORWARD = {
    "sum": minigraph.sum,
    "mean of rows": lambda x: x.mean([2, 3]),
    "broadcast": lambda x: x + static.create_parameter([2, 3, 1, 1], x.dtype),
    "global pooling": lambda x: F.adaptive_avg_pool2d(x, 1),
    "batch norm": static.nn.batch_norm,
    "layer norm": lambda x: F.layer_norm(x, SHAPE[1:]),
    "product": lambda x: x @ x,
    "flat product": lambda x: static.nn.fc(x, 5),
    "convolution": lambda x: F.conv2d(x, x.flatten()[:72].reshape([2, 3, 3, 4])),
    "pointwise convolution": lambda x: F.conv2d(x, static.create_parameter([3, 3, 1, 1], x.dtype)),
}


@pytest.mark.parametrize(("dtype", "offset"), [("float32", 1), ("float64", 2)])
@pytest.mark.parametrize("name", FORWARD)
def test_a_view_and_its_copy_give_the_same_bits(device_place, name, dtype, offset):
    x, out_grad = (static.data(label, SHAPE, dtype) for label in ("x", "out_grad"))
    x.stop_gradient = False
    out = FORWARD[name](x)
    seed = out_grad.flatten()[: int(np.prod(out.shape))].reshape(out.shape)
    parameters = static.default_main_program().global_block().all_parameters()
    fetches = [
        out,
        *static.gradients(out, [x, *(p for p in parameters if not p.stop_gradient)], seed),
    ]
    xp, numbers = device_for(device_place).xp, np.random.default_rng(0)
    views = {
        label: xp.asarray(numbers.normal(size=offset + np.prod(SHAPE)), dtype)[offset:].reshape(
            SHAPE
        )
        for label in ("x", "out_grad")
    }
    executor = static.Executor(device_place)
    executor.run(static.default_startup_program())
    of_views, of_copies = (
        [array.tobytes() for array in executor.run(feed=feed, fetch_list=fetches)]
        for feed in (views, {label: view.copy() for label, view in views.items()})
    )
    assert [a == b for a, b in zip(of_views, of_copies, strict=True)] == [True] * len(fetches)


def test_an_aligned_array_is_not_copied(device_place):
    xp = device_for(device_place).xp
    x = xp.zeros((3, 64), np.float32)
    assert [canonical(xp, a).data.ptr for a in (x, x[1:])] == [x.data.ptr, x[1:].data.ptr]

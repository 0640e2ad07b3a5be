"""Times the GPU's kernels, plain and tuned, against a memcpy on the device and against PyTorch."""

import argparse
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import minigraph
from minigraph.core import dtypes
from minigraph.core.places import CUDAPlace, Place
from minigraph.core.types import TensorType
from minigraph.kernels.devices import Device, device_for, find_gpus
from minigraph.kernels.math import elementwise, reduction
from minigraph.kernels.nn import dropout
from minigraph.runtime.plan import Plan
from minigraph.runtime.trace import Trace
from minigraph.testing.standin import DeviceArray, StandInPlace
from minigraph.tracing import Array, Symbol
from tools.bench.cases import P, build_small_case, normal_feed
from tools.bench.events import Seconds, device_seconds, medians, seconds_with_the_host
from tools.bench.inference import Work
from tools.bench.table import duration, line, verdict

ELEMENTS = 2**26
SHARE_OF_A_COPY = 0.8
_COPY_BYTES = 8
_ELEMENTS_IN_REHEARSAL = 256
_WAYS = {"plain": "0", "tuned": "1"}
_TIMED = (*_WAYS, "torch", "copy")


class Case(NamedTuple):
    bytes_per_element: int
    """What one pass reads and writes, in float32."""
    ours: Callable[..., Sequence[Symbol]]
    """Kernel calls on x, y, a mask and one number."""
    in_torch: Callable[[ModuleType, Any, Any], Any]
    """The forward op, on x and y."""
    gradients: int = 0


def _torch_dropout(torch: ModuleType, x: Any, y: Any) -> Any:
    return torch.nn.functional.dropout(x, P)


def _torch_maximum(torch: ModuleType, x: Any, y: Any) -> Any:
    return torch.maximum(x, y)


def _torch_mean(torch: ModuleType, x: Any, y: Any) -> Any:
    return x.mean()


CASES = {
    "dropout": Case(9, lambda x, *_: dropout.dropout(x, P, True, (1, 0, 0)), _torch_dropout),
    "dropout, backward": Case(
        9, lambda x, y, mask, *_: [dropout.dropout_grad(x, P, True, mask)], _torch_dropout, 1
    ),
    "maximum": Case(12, lambda x, y, *_: [elementwise.maximum(x, y)], _torch_maximum),
    "maximum, backward": Case(
        20,
        lambda x, y, mask, one, grad: [each(x, y, grad) for each in elementwise.maximum_grads],
        _torch_maximum,
        2,
    ),
    "mean": Case(4, lambda x, *_: [reduction.mean(x, (), False)], _torch_mean),
    "mean, backward": Case(
        4, lambda x, y, mask, one, grad: [reduction.mean_grad(x, one, ())], _torch_mean, 1
    ),
}


def _either_way(make: Callable[[], Work]) -> dict[str, Work]:
    works = {}
    for way, setting in _WAYS.items():
        with mock.patch.dict(os.environ, MINIGRAPH_GPU_TUNED=setting):
            works[way] = make()
    return works


def _planned(case: Case, arrays: list[Array], device: Device) -> Work:
    given = {Symbol(TensorType(dtypes.as_dtype(a.dtype), a.shape)): a for a in arrays}
    return partial(Plan(Trace(), case.ours(*given), device, given).run, given)


def _tensor(torch: ModuleType, array: Array) -> Any:
    """In a rehearsal PyTorch runs on the host."""
    return torch.from_dlpack(array.get() if isinstance(array, DeviceArray) else array)


def _in_torch(torch: ModuleType, case: Case, x: Array, y: Array) -> Work:
    inputs = [_tensor(torch, a).requires_grad_(bool(case.gradients)) for a in (x, y)]
    forward = partial(case.in_torch, torch, *inputs)
    if not case.gradients:
        return forward
    out = forward()
    wanted = inputs[: case.gradients]
    return partial(torch.autograd.grad, out, wanted, torch.ones_like(out), retain_graph=True)


def _small_case_in_torch(torch: ModuleType, feed: Mapping[str, Array]) -> Work:
    x, y = (_tensor(torch, array).requires_grad_() for array in feed.values())

    def work() -> object:
        loss = torch.maximum(torch.nn.functional.dropout(x, P), y).unsqueeze(0).mean()
        return loss, torch.autograd.grad(loss, (x, y))

    return work


def _large_case(case: Case, arrays: list[Array], place: Place, torch: ModuleType | None) -> Seconds:
    xp, (x, y, *_) = device_for(place).xp, arrays
    copy = partial(xp.empty(x.shape, x.dtype).data.copy_from_device_async, x.data, x.nbytes)
    works = _either_way(lambda: _planned(case, arrays, device_for(place))) | {"copy": copy}
    works |= {"torch": _in_torch(torch, case, x, y)} if torch else {}
    return medians(works, partial(device_seconds, xp, filler=copy))


def _small_case(place: Place, torch: ModuleType | None) -> Seconds:
    xp = device_for(place).xp
    feed = {name: xp.asarray(array) for name, array in normal_feed([32, 64]).items()}
    works = _either_way(
        lambda: partial(build_small_case(minigraph, feed, place), return_numpy=False)
    )
    works |= {"torch": _small_case_in_torch(torch, feed)} if torch else {}
    return medians(works, partial(seconds_with_the_host, xp))


def figures(seconds: Seconds, bytes_per_element: int | None) -> list[str]:
    """A row's times and verdicts."""
    known = {name: value for name, value in seconds.items() if value is not None}
    times = [
        duration(known[name]) if name in known else "host-bound" if name in seconds else "not run"
        for name in _TIMED
    ]
    bandwidth = speed = ""
    if bytes_per_element and {"copy", "tuned"} <= known.keys():
        share = bytes_per_element / _COPY_BYTES * known["copy"] / known["tuned"]
        bandwidth = f"{share:.2f}; {verdict(share, SHARE_OF_A_COPY)}"
    if {"torch", "tuned"} <= known.keys():
        ratio = known["torch"] / known["tuned"]
        speed = f"{ratio:.2f}; {verdict(ratio, 1)}"
    return [*times, bandwidth, speed]


def print_table(place: Place, torch: ModuleType | None, elements: int) -> bool:
    """Each row as soon as it is measured. Returns whether all of them ran."""
    xp, all_ran = device_for(place).xp, True
    titles = "Work", "Plain", "Tuned", "PyTorch", "Memcpy", "Of its bandwidth", "Times faster"
    print(line(*titles), line(*["---"] * len(titles)), sep="\n", flush=True)
    x, y = map(xp.asarray, normal_feed([elements]).values())
    arrays = [x, y, (x > 0).astype(np.uint8), xp.full((), 1, np.float32), x + y]
    rows: list[tuple[str, Callable[[], Seconds], int | None]] = [
        (title, partial(_large_case, case, arrays, place, torch), case.bytes_per_element)
        for title, case in CASES.items()
    ]
    rows.append(("Small case, warm", partial(_small_case, place, torch), None))
    for title, measure, bytes_per_element in rows:
        try:
            seconds = measure()
        except Exception:  # the other rows are still worth having
            traceback.print_exc()
            cells, all_ran = ["**failed**"], False
        else:
            rehearsed = ["ran" if name in seconds else "not run" for name in _TIMED]
            is_real = isinstance(place, CUDAPlace)
            cells = figures(seconds, bytes_per_element) if is_real else rehearsed
        print(line(title, *cells, *[""] * (len(titles) - 1 - len(cells))), flush=True)
    return all_ran


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--place", choices=["gpu", "standin"], default="gpu")
    is_real = parser.parse_args(arguments).place == "gpu"
    if is_real and not (gpus := find_gpus()).number:
        sys.exit(f"there is no GPU to measure: {gpus.why_none}")
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    place = CUDAPlace(0) if is_real else StandInPlace()
    if is_real:
        xp = device_for(place).xp
        name = xp.cuda.runtime.getDeviceProperties(0)["name"].decode()
        heading = f"{name}, CuPy {xp.__version__}"
    else:
        heading = "A rehearsal on the stand-in, which gives no GPU figure"
    print(f"{heading}; PyTorch {torch.__version__ if torch else 'absent'}\n", flush=True)
    return 0 if print_table(place, torch, ELEMENTS if is_real else _ELEMENTS_IN_REHEARSAL) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times the GPU's kernels, plain and tuned, against a copy on the device and against PyTorch."""

import importlib
import importlib.util
import os
import statistics
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import minigraph
from minigraph.core import dtypes
from minigraph.core.places import Place
from minigraph.core.types import TensorType
from minigraph.kernels import dropout, elementwise, reduction
from minigraph.kernels.devices import Device, device_for, find_gpus
from minigraph.kernels.tracing import Array, Backend, Tensor
from minigraph.runtime.plan import Plan
from minigraph.runtime.trace import Trace
from tools.bench.cases import P, build_small_case, normal_feed
from tools.bench.inference import Work
from tools.bench.table import duration, line, verdict

ELEMENTS = 2**26
SHARE_OF_A_COPY = 0.8
_COPY_BYTES = 8
_LAUNCHES = 10
_WAYS = {"plain": "0", "tuned": "1"}


class Case(NamedTuple):
    bytes_per_element: int
    """What one pass reads and writes, in float32."""
    ours: Callable[..., Any]
    """Kernel calls on x, y, a mask and one number."""
    in_torch: Callable[..., Any]
    """The forward op, on x and y."""
    gradients: int = 0


def _torch_dropout(torch: Any, x: Any, y: Any) -> Any:
    return torch.nn.functional.dropout(x, P)


def _torch_maximum(torch: Any, x: Any, y: Any) -> Any:
    return torch.maximum(x, y)


def _torch_mean(torch: Any, x: Any, y: Any) -> Any:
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


def medians(xp: Backend, works: Mapping[str, Work], rounds: int) -> dict[str, float]:
    """Seconds between CUDA events, in turns. CuPy and PyTorch share the default stream."""
    laps: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(1 + rounds):
        for name, work in works.items():
            start, end = xp.cuda.Event(), xp.cuda.Event()
            start.record()
            for _ in range(_LAUNCHES):
                work()
            end.record()
            end.synchronize()
            laps[name].append(xp.cuda.get_elapsed_time(start, end) / 1000 / _LAUNCHES)
    return {name: statistics.median(each[1:]) for name, each in laps.items()}


def _either_way(make: Callable[[], Work]) -> dict[str, Work]:
    works = {}
    for way, setting in _WAYS.items():
        with mock.patch.dict(os.environ, MINIGRAPH_GPU_TUNED=setting):
            works[way] = make()
    return works


def _planned(case: Case, arrays: list[Array], device: Device) -> Work:
    given = {Tensor(TensorType(dtypes.as_dtype(a.dtype), a.shape)): a for a in arrays}
    return partial(Plan(Trace(), case.ours(*given), device, given).run, given)


def _in_torch(torch: Any, case: Case, x: Array, y: Array) -> Work:
    inputs = [torch.from_dlpack(a).requires_grad_(bool(case.gradients)) for a in (x, y)]
    forward = partial(case.in_torch, torch, *inputs)
    if not case.gradients:
        return forward
    out = forward()
    wanted = inputs[: case.gradients]
    return partial(torch.autograd.grad, out, wanted, torch.ones_like(out), retain_graph=True)


def _small_case_in_torch(torch: Any, feed: Mapping[str, Array]) -> Work:
    x, y = (torch.from_dlpack(array).requires_grad_() for array in feed.values())

    def work() -> Any:
        loss = torch.maximum(torch.nn.functional.dropout(x, P), y).unsqueeze(0).mean()
        return loss, torch.autograd.grad(loss, (x, y))

    return work


def _row(title: str, seconds: Mapping[str, float], share: float | None = None) -> str:
    times = [
        duration(seconds[name]) if name in seconds else "not run" for name in (*_WAYS, "torch")
    ]
    bandwidth = "" if share is None else f"{share:.2f}; {verdict(share, SHARE_OF_A_COPY)}"
    ratio = seconds.get("torch", 0) / seconds["tuned"]
    return line(title, *times, bandwidth, f"{ratio:.2f}; {verdict(ratio, 1)}" if ratio else "")


def table(place: Place, torch: Any, elements: int = ELEMENTS, rounds: int = 11) -> Iterator[str]:
    yield line("Work", "Plain", "Tuned", "PyTorch", "Of a copy's bandwidth", "Times faster")
    yield line(*["---"] * 6)
    xp = device_for(place).xp
    x, y = map(xp.asarray, normal_feed([elements]).values())
    arrays = [x, y, (x > 0).astype(np.uint8), xp.full((), 1, np.float32), x + y]
    for title, case in CASES.items():
        works = _either_way(lambda case=case: _planned(case, arrays, device_for(place)))  # type: ignore[misc]
        works |= {"copy": x.copy} | ({"torch": _in_torch(torch, case, x, y)} if torch else {})
        seconds = medians(xp, works, rounds)
        share = case.bytes_per_element / _COPY_BYTES * seconds["copy"] / seconds["tuned"]
        yield _row(title, seconds, share)

    feed = {name: xp.asarray(array) for name, array in normal_feed([32, 64]).items()}
    works = _either_way(
        lambda: partial(build_small_case(minigraph, feed, place), return_numpy=False)
    )
    works |= {"torch": _small_case_in_torch(torch, feed)} if torch else {}
    yield _row("Small case, warm", medians(xp, works, rounds))


def main() -> None:
    if not (gpus := find_gpus()).number:
        sys.exit(f"there is no GPU to measure: {gpus.why_none}")
    place = minigraph.CUDAPlace(0)
    xp, torch = (
        device_for(place).xp,
        importlib.util.find_spec("torch") and importlib.import_module("torch"),
    )
    name = xp.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"{name}, CuPy {xp.__version__}, PyTorch {torch.__version__ if torch else 'absent'}\n")
    for row in table(place, torch):
        print(row, flush=True)


if __name__ == "__main__":
    main()

"""`make gpu-bench`: its method, on a simulated clock, and its rehearsal on the stand-in."""

import re
import sys
from functools import partial
from types import SimpleNamespace

import pytest

from minigraph.kernels.devices import Gpus
from minigraph.testing.standin import recording
from tools.bench import events, gpu


class Queue:
    """A host and a device with a clock each. The device starts a kernel once it has been sent."""

    def __init__(self):
        self.host = self.device = 0
        self.cuda = SimpleNamespace(
            Event=partial(Event, self), get_elapsed_time=lambda a, b: (b.time - a.time) * 1000
        )

    def call(self, host, kernel, waits=False):
        self.host += host
        self.device = max(self.device, self.host) + kernel
        self.host = self.device if waits else self.host


class Event:
    def __init__(self, queue):
        self.queue = queue

    def record(self):
        self.queue.call(0, 0)
        self.time = self.queue.device

    @property
    def done(self):
        return self.time <= self.queue.host

    def synchronize(self):
        self.queue.host = max(self.queue.host, self.time)


@pytest.mark.parametrize("host", [10, 200, 3000])
def test_the_hosts_time_does_not_hide_the_kernels(host):
    queue = Queue()
    work, filler = partial(queue.call, host, 100), partial(queue.call, 5, 180)
    assert events.device_seconds(queue, work, filler) == 100
    assert events.seconds_with_the_host(queue, work) > max(host, 100)


def test_work_that_waits_for_the_device_gets_no_figure_and_no_verdict():
    queue = Queue()
    copy = partial(queue.call, 5, 180)
    works = {"tuned": partial(queue.call, 10, 100, waits=True), "copy": copy}
    seconds = events.medians(works, partial(events.device_seconds, queue, filler=copy))
    assert gpu.figures(seconds, 8) == ["not run", "host-bound", "not run", "180 s", "", ""]


def test_a_kernel_is_held_against_the_bytes_that_a_memcpy_reads_and_writes():
    cells = gpu.figures({"plain": 9, "tuned": 4, "torch": 5, "copy": 2}, 12)
    assert cells[4:] == ["0.75; at least 0.8: **missed**", "1.25; at least 1: met"]


@pytest.fixture
def rehearse(monkeypatch, capsys):
    monkeypatch.setattr(events, "_ROUNDS", 1)
    monkeypatch.setitem(sys.modules, "torch", None)
    return lambda: (gpu.main(["--place", "standin"]), *capsys.readouterr())


def test_a_rehearsal_runs_each_tuned_kernel_and_a_memcpy_and_reports_no_figure(rehearse):
    with recording() as traffic:
        status, out, _ = rehearse()
    assert status == 0 and "no GPU figure" in out and not re.search(r"\d", out)
    rows = [row.split(" | ")[:4] for row in out.splitlines()[4:]]
    assert rows == [[f"| {t}", "ran", "ran", "not run"] for t in [*gpu.CASES, "Small case, warm"]]
    kernels = ["dropout", "dropout_grad", "maximum", "maximum_grads", "lane_sums", "spread"]
    assert list(dict.fromkeys(traffic.launches)) == [f"{name}_float32" for name in kernels]
    assert traffic.graphs and set(traffic.copies) == {4 * traffic.uploads[0][0]}


def test_a_row_that_fails_is_told_and_the_others_still_run(rehearse, monkeypatch):
    broken = gpu.CASES["dropout"]._replace(ours=lambda *_: 1 / 0)
    monkeypatch.setattr(gpu, "CASES", {"broken": broken})
    status, out, err = rehearse()
    assert status == 1 and "ZeroDivisionError" in err
    assert "| broken | **failed** |" in out and "| Small case, warm | ran |" in out


def test_without_a_gpu_it_reports_no_figure(monkeypatch, capsys):
    monkeypatch.setattr(gpu, "find_gpus", lambda: Gpus(0, "CuPy finds no device"))
    with pytest.raises(SystemExit, match="no GPU to measure: CuPy finds no device"):
        gpu.main([])
    assert capsys.readouterr().out == ""

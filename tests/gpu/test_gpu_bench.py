"""`make gpu-bench` runs to its end. On the stand-in its times mean nothing."""

import pytest

from minigraph.kernels.devices import Gpus
from minigraph.testing.standin import StandInPlace, recording
from tools.bench import gpu


def test_each_row_times_its_tuned_kernel():
    with recording() as traffic:
        _, _, *rows = gpu.table(StandInPlace(), None, elements=64, rounds=1)
    assert [row.split(" | ")[0] for row in rows] == [
        f"| {t}" for t in [*gpu.CASES, "Small case, warm"]
    ]
    assert all(row.split(" | ")[3] == "not run" for row in rows)
    kernels = ["dropout", "dropout_grad", "maximum", "maximum_grads", "lane_sums", "spread"]
    assert list(dict.fromkeys(traffic.launches)) == [f"{name}_float32" for name in kernels]
    assert traffic.graphs


def test_without_a_gpu_it_reports_no_figure(monkeypatch, capsys):
    monkeypatch.setattr(gpu, "find_gpus", lambda: Gpus(0, "CuPy finds no device"))
    with pytest.raises(SystemExit, match="no GPU to measure: CuPy finds no device"):
        gpu.main()
    assert capsys.readouterr().out == ""

from pathlib import Path

import numpy as np
import pytest
from saved import SAMPLES

from tools.models.small_net import FEED


@pytest.fixture(autouse=True)
def folder_with_models(tmp_path, monkeypatch, clean_slate):
    """old/net.pdmodel and new/net.json, as Paddle saved them, and in.npz."""
    monkeypatch.chdir(tmp_path)
    for graph, sample in (("old/net.pdmodel", "2.6.2.pdmodel"), ("new/net.json", "3.3.1.json")):
        path = Path(graph)
        path.parent.mkdir()
        path.write_bytes((SAMPLES / f"paddle-{sample}").read_bytes())
        path.with_suffix(".pdiparams").write_bytes((SAMPLES / "weights.pdiparams").read_bytes())
    np.savez("in.npz", **FEED)

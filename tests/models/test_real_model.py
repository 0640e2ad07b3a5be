"""The commands on a published model. It is downloaded, so `-k pir` leaves this file out."""

import numpy as np
from saved import report

from tools.models.catalogue import MODELS
from tools.models.pictures import feed_for


def test_a_real_model_runs_as_in_paddle_and_goes_there_and_back():
    model = MODELS["ocrv2_cls"]
    np.savez("in.npz", **feed_for(model.shapes))
    report("run", model.folder(), "--feed in.npz --out out.npz")
    with np.load("out.npz") as outputs:
        [scores] = outputs.values()
    in_paddle = [[0.6183574, 0.38164264], [0.54777926, 0.4522207]]  # 2.6.2
    np.testing.assert_allclose(scores, in_paddle, atol=1e-5)
    report("convert", model.folder(), "-o there/cls.json")
    report("convert there -o back/cls.pdmodel")
    found = report("diff", model.folder(), "back --grad --shape x=1,3,48,48")
    assert found["compared"] > 2 * 170

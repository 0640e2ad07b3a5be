"""Paddle holds a detector's thresholds in float32, even for float64 boxes."""

from collections.abc import Callable

import numpy as np

from minigraph.core.dtypes import float64
from minigraph.ir.common.history import CaseView, Symptom
from minigraph.kernels.vision.boxes import YoloHead
from minigraph.kernels.vision.matrix_nms import Decay
from minigraph.kernels.vision.proposals import Proposing
from minigraph.kernels.vision.suppression import Suppression
from minigraph.tracing import AnyKernel


def narrowing_matters(
    kernel: AnyKernel,
    tensors: Callable[[CaseView], tuple[object, ...]],
    bundle: type[Decay | Proposing | Suppression | YoloHead],
    thresholds: str,
) -> Symptom:
    """For a kernel that takes these tensors and then the attributes in a bundle."""

    def changes_a_result(op: CaseView) -> bool:
        exact = {name.replace("topN", "top_n"): value for name, value in op.arguments.items()}
        narrowed = exact | {
            name: float(np.float32(getattr(op, name))) for name in thresholds.split()
        }
        with np.errstate(all="ignore"):
            ours, theirs = (
                kernel.compute(np, *tensors(op), bundle._make(map(given.get, bundle._fields)))
                for given in (exact, narrowed)
            )
        pairs = zip(ours, theirs, strict=True)
        return not all(np.array_equal(*pair, equal_nan=True) for pair in pairs)

    return Symptom("differs", lambda op: op.data_type is float64 and changes_a_result(op))

"""Paddle 3.0's predictor cannot load a model that has no parameter."""

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.formats.model import Model
from minigraph.ir.common.history import Release


def ensure_a_parameter(model: Model, release: Release) -> None:
    """Adds one that nothing reads, where the release needs it."""
    if release == (3, 0) and not model.weights:
        name = model.program.names.fresh("placeholder")
        model.program.declare(name, TensorType(dtypes.float32, (1,)), "parameter")
        model.weights[name] = np.zeros(1, np.float32)

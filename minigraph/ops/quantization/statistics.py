"""The statistics that a quantiser keeps. They are results, and no op here changes a weight."""

from minigraph.kernels.quantization import observing
from minigraph.kernels.quantization.levels import WHOLE_TENSOR
from minigraph.tracing import Symbol


def averaged(
    x: Symbol, accum: Symbol | None, state: Symbol | None, rate: float
) -> tuple[Symbol, ...]:
    """The new scale, state and accumulator, after one step of training."""
    if accum is None or state is None:
        raise ValueError("in training it needs the accumulator and the state of its average")
    return observing.moving_average(observing.abs_max(x, WHOLE_TENSOR), accum, state, rate)

"""Masks of padded sequences, and the best paths through beams and through tags."""

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import FLOATS, INDICES, DType
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.indices import require_within
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _longest(xp: Backend, lengths: Array) -> int:
    return max(int(xp.max(lengths).item()), 0) if lengths.size else 0


def _infer_mask(lengths: Symbol, width: int | None, dtype: DType) -> TensorType:
    if width is not None and not -(2**31) <= width < 2**31:
        raise ValueError(f"maxlen must fit in an int32, but is {width}")
    return TensorType(dtype, (*lengths.shape, OPEN if width is None or width < 0 else width))


@kernel(_infer_mask, dtypes=(*INDICES, dtypes.float32, dtypes.float64))
def sequence_mask(xp: Backend, lengths: Array, width: int, dtype: DType) -> Array:
    """A negative width stands for the greatest length."""
    if not lengths.size:  # however wide, it takes no memory
        return xp.zeros((*lengths.shape, max(width, 0)), dtype.numpy)
    positions = xp.arange(_longest(xp, lengths) if width < 0 else width, dtype=lengths.dtype)
    return (positions < lengths[..., None]).astype(dtype.numpy)


def _beams_shape(ids: Shaped, parents: Shaped) -> Shape:
    if len(ids.shape) != 3:
        raise ValueError(f"ids must be [time, batch, beams], but has the shape {list(ids.shape)}")
    return shapes.common([ids.shape, parents.shape])


@kernel(
    lambda ids, parents: TensorType(
        same_dtype((ids, parents), INDICES), _beams_shape(ids, parents)
    ),
    dtypes=INDICES,
)
def gather_tree(xp: Backend, ids: Array, parents: Array) -> Array:
    steps, _, width = _beams_shape(ids, parents)
    beams = xp.empty(ids.shape, parents.dtype)
    beams[-1:] = xp.arange(width, dtype=parents.dtype)
    for time in range(steps - 1, 0, -1):  # clipped, so that one check can follow them all
        beams[time - 1] = xp.take_along_axis(parents[time], xp.clip(beams[time], 0, width - 1), 1)
    require_within(xp, beams, 0, width)
    return xp.take_along_axis(ids, beams, 2)


def _batch_of(potentials: Shaped, transitions: Shaped, lengths: Shaped) -> int:
    if len(potentials.shape) != 3 or potentials.shape[1] == 0 or potentials.shape[2] in (0, 1):
        raise ValueError(
            "potentials must be [batch, time, tags], with a step and two tags, "
            f"but has the shape {list(potentials.shape)}"
        )
    batch, _, tags = potentials.shape
    for name, given, wanted in (
        ("transitions", transitions, (tags, tags)),
        ("lengths", lengths, (batch,)),
    ):
        if not shapes.compatible(given.shape, wanted):
            raise ValueError(f"{name} must have the shape {list(wanted)}, not {list(given.shape)}")
    return int(max(batch, lengths.shape[0]))


def _infer_viterbi(
    potentials: Symbol, transitions: Symbol, lengths: Symbol, _: bool
) -> tuple[TensorType, TensorType]:
    dtypes.require(lengths.dtype, (dtypes.int64,), "lengths")
    dtype = same_dtype((potentials, transitions), FLOATS)
    batch = _batch_of(potentials, transitions, lengths)
    return TensorType(dtype, (batch,)), TensorType(dtypes.int64, (batch, OPEN))


@kernel(_infer_viterbi, dtypes=FLOATS)
def viterbi(
    xp: Backend, potentials: Array, transitions: Array, lengths: Array, has_ends: bool
) -> tuple[Array, Array]:
    """Each sequence's best score, and its tags, padded with 0. The lower tag wins a tie."""
    batch = _batch_of(potentials, transitions, lengths)
    require_within(xp, lengths, 0, potentials.shape[1] + 1)
    emissions, moves, steps = widen(potentials), widen(transitions), _longest(xp, lengths)
    best, previous = emissions[:, 0] + moves[-1] if has_ends else emissions[:, 0], {}
    for time in range(1, steps):
        totals = best[:, :, None] + moves
        previous[time] = xp.argmax(totals, 1)
        best = xp.where(time < lengths[:, None], xp.max(totals, 1) + emissions[:, time], best)
    if has_ends:  # as in Paddle, the end's row scores the moves into it
        best = xp.where(lengths[:, None] > 0, best + moves[-2], best)
    path, tags = xp.zeros((batch, steps), xp.int64), xp.argmax(best, 1)
    for time in reversed(range(steps)):
        is_live = time < lengths
        path[:, time] = xp.where(is_live, tags, 0)
        if time:
            tags = xp.where(
                is_live, xp.take_along_axis(previous[time], tags[:, None], 1)[:, 0], tags
            )
    return narrow(xp.max(best, 1), potentials), path

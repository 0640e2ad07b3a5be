"""Kernels with an index for each element: it replaces that element's own position on one axis."""

from minigraph.core.dtypes import FLOATS, INEXACT, INTEGERS
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.indexing.places import Places, require_indices
from minigraph.kernels.indices import Groups, from_the_front, require_within
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.precision import is_integer, narrow, select, widen
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel

_UFUNCS = {"add": "add", "mean": "add", "amax": "maximum", "amin": "minimum"}
_UFUNCS |= dict.fromkeys(["mul", "multiply"], "multiply")
REDUCTIONS = ("assign", *_UFUNCS)


def _require_within(index: Shape, shape: Shape, what: str, axis: int | None = None) -> None:
    pairs = enumerate(zip(index, shape, strict=False))
    if len(index) != len(shape) or any(m > n != OPEN for at, (m, n) in pairs if at != axis):
        but = "" if axis is None else f" but on axis {axis}"
        raise ValueError(
            f"the indices must have the rank of {what}, and be no larger{but}, "
            f"but the shapes are {list(index)} and {list(shape)}"
        )


def _require_along(shape: Shape, index: Shape, axis: int) -> None:
    if not 0 <= axis < len(shape):  # no release of Paddle's op counts it from the end
        raise ValueError(f"axis {axis} is out of range; it must be in [0, {len(shape) - 1}]")
    _require_within(index, shape, "the tensor", axis)


def _places(xp: Backend, x: Shaped, index: Array, axis: int) -> Places:
    _require_along(x.shape, index.shape, axis)
    after = reversed(range(index.ndim))
    own = [xp.arange(n).reshape(n, *(1,) * k) for n, k in zip(index.shape, after, strict=True)]
    own[axis] = from_the_front(xp, index, x.shape[axis])
    return Places(xp, x.shape, own)


def _infer_take(x: Symbol, index: Symbol, axis: int) -> TensorType:
    require_indices(index)
    _require_along(x.shape, index.shape, axis)
    return TensorType(x.dtype, index.shape)


@kernel(_infer_take)
def take(xp: Backend, x: Array, index: Array, axis: int) -> Array:
    return _places(xp, x, index, axis).read(x)


@kernel(like_first(INEXACT))
def take_grad(xp: Backend, x: Shaped, index: Array, out_grad: Array, axis: int) -> Array:
    return _places(xp, x, index, axis).read_grad(out_grad)


def _require_rows(shape: Shape, index: Shape) -> None:
    if (len(shape), len(index)) != (2, 2) or OPEN != shape[0] != index[0] != OPEN:
        raise ValueError(
            "x and index must be 2-D and of one height, "
            f"but their shapes are {list(shape)} and {list(index)}"
        )


def _infer_sample(x: Symbol, index: Symbol) -> TensorType:
    _require_rows(x.shape, index.shape)
    return _infer_take(x, index, 1)


@kernel(_infer_sample)
def sample(xp: Backend, x: Array, index: Array) -> Array:
    _require_rows(x.shape, index.shape)
    require_within(xp, index, 0, x.shape[1])
    return _places(xp, x, index, 1).read(x)


def _corner(index: Shaped) -> tuple[slice, ...]:
    """The part of the values that is read."""
    return tuple(map(slice, index.shape))


def _infer_put(
    x: Symbol, index: Symbol, values: Symbol, axis: int, reduce: str, includes_x: bool
) -> TensorType:
    if reduce not in REDUCTIONS:
        raise ValueError(f"reduce must be one of {', '.join(REDUCTIONS)}, but is {reduce!r}")
    _infer_take(x, index, axis)
    _require_within(index.shape, values.shape, "the values")
    return TensorType(same_dtype((x, values), put.dtypes), x.shape)


@kernel(_infer_put, dtypes=INTEGERS + FLOATS)
def put(
    xp: Backend, x: Array, index: Array, values: Array, axis: int, reduce: str, includes_x: bool
) -> Array:
    _require_within(index.shape, values.shape, "the values")
    places, values = _places(xp, x, index, axis), values[_corner(index)]
    if reduce == "assign":
        return places.assigned(x, values)
    merged = places.merged(widen(x), values, getattr(xp, _UFUNCS[reduce]), includes_x)
    if reduce == "mean":
        terms = xp.maximum(places.groups.sizes + includes_x, 1).reshape(x.shape)
        merged = merged // terms if is_integer(x) else merged / terms.astype(merged.dtype)
    return narrow(merged, x)


def _shares(
    xp: Backend, reduce: str, terms: Array, targets: Array, count: int, grads: Array
) -> Array:
    """What each of a column of terms gets of its target's gradient."""
    groups = Groups(xp, targets, count)

    def over_its_group(column: Array, ufunc: str = "add") -> Array:
        return xp.take(groups.combined(column, getattr(xp, ufunc)), targets, axis=0)

    if reduce == "assign":
        stays = xp.take(groups.last_rows(), targets, axis=0) == xp.arange(targets.size)
        return select(xp, stays[:, None], grads)
    if reduce == "add":
        return grads
    if reduce == "mean":
        return grads / xp.take(groups.sizes, targets, axis=0)[:, None].astype(grads.dtype)
    if reduce in ("amax", "amin"):
        wins = terms == over_its_group(terms, _UFUNCS[reduce])
        return select(xp, wins, grads / over_its_group(wins.astype(grads.dtype)))
    zeros = (terms == 0).astype(terms.dtype)  # which the product of the others cannot be divided by
    others = over_its_group(terms + zeros, "multiply") / (terms + zeros)
    return select(xp, over_its_group(zeros) == zeros, grads * others)


@kernel(lambda x, index, values, *_: (x.type, values.type), dtypes=FLOATS)
def put_grad(
    xp: Backend,
    x: Array,
    index: Array,
    values: Array,
    out_grad: Array,
    axis: int,
    reduce: str,
    includes_x: bool,
) -> tuple[Array, ...]:
    """Each element of x is the first term of its own place, unless the values replace it."""
    places, own = _places(xp, x, index, axis), xp.arange(x.size)
    own = own if includes_x else xp.where(places.groups.sizes > 0, -1, own)
    targets = xp.concatenate([own, places.rows])
    parts = [widen(each).reshape(each.size, 1) for each in (x, values[_corner(index)])]
    grads = xp.take(widen(out_grad).reshape(x.size, 1), targets, axis=0)
    shares = _shares(xp, reduce, xp.concatenate(parts), targets, x.size, grads)
    shares = narrow(select(xp, targets[:, None] >= 0, shares), x)
    of_values = xp.zeros(values.shape, values.dtype)
    of_values[_corner(index)] = shares[x.size :].reshape(index.shape)
    return shares[: x.size].reshape(x.shape), of_values

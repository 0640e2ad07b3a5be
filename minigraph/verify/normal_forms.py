"""The term for a kernel call. Every rule here keeps each bit of the result."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from itertools import dropwhile
from typing import Any

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.array_types import is_array
from minigraph.core.types import OPEN, HostArray, Shape, TensorType
from minigraph.kernels.creation import filling
from minigraph.kernels.indexing import along_axis, points, slabs
from minigraph.kernels.manipulation import assignment, joining, layout, lookup, rearranging, slicing
from minigraph.kernels.math import clip, elementwise, linalg, reduction, unary
from minigraph.kernels.nn import pooling, softmax, windows
from minigraph.kernels.precision import compute_dtype, scalar
from minigraph.kernels.vision import resampling
from minigraph.tracing import AnyKernel, Kernel, Passing
from minigraph.verify.terms import Dims, Integer, Term, Terms, as_size, has_elements, leaves

Args = Sequence[Any]
"""A call's arguments, with a term for each array and each number that only a run gives."""

_VIEWS = (
    layout.reshape,
    layout.squeeze,
    layout.unsqueeze,
    layout.flatten,
    layout.flatten_to_matrix,
)
_DATA_MOVEMENT = (slicing.sliced, joining.concat, layout.stack)
_ARITHMETIC = (
    elementwise.add,
    elementwise.subtract,
    elementwise.multiply,
    elementwise.floor_divide,
)
COMMUTATIVE = (elementwise.add, elementwise.multiply)
_BROADCASTS = {k for k in vars(elementwise).values() if isinstance(k, Kernel)}
_REDUCTIONS = (reduction.sum_over, reduction.mean, reduction.max_over, reduction.min_over)
_ALONG_AN_AXIS = (joining.concat, joining.split, lookup.gather, softmax.softmax)
"""Their `axis` counts in the first operand's rank, unlike that of a stack."""
_MAX_SIZE = 2**31 - 1


def normal_forms(
    terms: Terms, kernel: AnyKernel, args: Args, types: list[TensorType]
) -> list[Term]:
    if (folded := _folded(terms, kernel, args, types)) is not None:
        return folded
    if len(types) > 1:
        call = terms.term(kernel, types[0], *_parts(terms, kernel, args))
        return [terms.term("result", type, call, index) for index, type in enumerate(types)]
    [type] = types
    rule = _RULES.get(kernel)
    special = _integer_form(terms, kernel, args, type) or (rule and rule(terms, kernel, args, type))
    return [special or terms.term(kernel, type, *_parts(terms, kernel, args))]


def _folded(
    terms: Terms, kernel: AnyKernel, args: Args, types: list[TensorType]
) -> list[Term] | None:
    def value(arg: Any, passing: Passing) -> Any:
        if passing is Passing.SHAPED:
            return np.broadcast_to(np.zeros((), arg.type.dtype.numpy), arg.type.shape)
        if passing is Passing.ARRAYS:
            return [term.array for term in arg]
        return arg.array if passing is Passing.ARRAY else arg

    def is_known(arg: Any, passing: Passing) -> bool:
        if passing is Passing.SHAPED:
            return OPEN not in arg.type.shape and not is_array(arg.type.dtype)
        return all(leaf.array is not None for leaf in leaves(arg) if isinstance(leaf, Term))

    if all(map(is_known, args, kernel.passing)) and not any(is_array(t.dtype) for t in types):
        with suppress(ValueError), np.errstate(all="ignore"):  # a branch not taken may be in error
            results = kernel.compute(np, *map(value, args, kernel.passing))
            return list(map(terms.constant, results if len(types) > 1 else [results]))
    return None


def _parts(terms: Terms, kernel: AnyKernel, args: Args) -> list[Hashable]:
    arrays = [arg for arg, how in zip(args, kernel.passing, strict=True) if not how.is_by_value]
    operands = [leaf for leaf in leaves(tuple(arrays)) if isinstance(leaf, Term)]
    named = [arg for arg in args if isinstance(arg, dtypes.DType)]
    present = {*named, *(term.type.dtype for term in operands)}
    floats = {dtype for dtype in present if dtype.is_inexact}
    # A kernel rounds a number to its compute dtype first, but for the scale of a resize.
    is_single = bool(floats) and floats.isdisjoint({dtypes.float64, dtypes.complex128})

    def part(arg: Any, passing: Passing, name: str) -> Hashable:
        if passing is Passing.SHAPED:
            return arg.type.dtype, terms.dims(arg)
        if name == "axis" and type(arg) is int and kernel in _ALONG_AN_AXIS:
            return arg % max(len(operands[0].type.shape), 1)
        if name == "perm":
            return tuple(axis % len(arg) for axis in arg)
        if name == "axes" and kernel in _REDUCTIONS and all(type(axis) is int for axis in arg):
            return shapes.reduction_axes(arg, len(operands[0].type.shape))
        return _as_key(arg, is_single and name != "scale")

    return list(map(part, args, kernel.passing, kernel.names))


def _as_key(arg: Hashable, is_single: bool) -> Hashable:
    """As a key: 1 is 1.0, but 0.0 is not -0.0, and nan is nan."""
    if isinstance(arg, tuple):
        items = (_as_key(item, is_single) for item in arg)
        return arg._make(items) if hasattr(arg, "_make") else tuple(items)
    if isinstance(arg, float):
        with np.errstate(over="ignore"):
            arg = float(np.float32(arg)) if is_single else arg
        return arg if arg == arg and repr(arg) != "-0.0" else repr(arg)
    return repr(arg) if isinstance(arg, complex) else arg


def _integer_form(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    """Sizes and indices, an element at a time."""
    if not has_elements(type):
        return None
    if kernel is layout.shape_of:
        return terms.integers(terms.dims(args[0]), type)
    operands = [leaf for leaf in leaves(tuple(args)) if isinstance(leaf, Term)]
    if kernel is filling.full and isinstance(args[1], Term) and args[1].is_size:
        return terms.integers([args[1]] * shapes.size(type.shape), type)
    if not operands or not all(has_elements(term.type) for term in operands):
        return None
    if kernel in _DATA_MOVEMENT and operands == list(leaves(args[0])):
        return terms.integers(_moved(terms, kernel, args), type)
    if kernel is unary.cast:
        elements = terms.elements(args[0])
        if type.dtype is dtypes.int64:
            return terms.integers(elements, type)
        if all(_is_size(as_size(element)) for element in elements):
            narrowed = [x if _is_size(x) else _wrapping(terms, x, kernel, x) for x in elements]
            return terms.integers(narrowed, type)
    if kernel in _ARITHMETIC:
        x, y = np.broadcast_arrays(*(np.array(terms.elements(arg), object) for arg in args))
        pairs = zip(x, y, strict=True)
        return terms.integers([_integer_op(terms, kernel, pair, type) for pair in pairs], type)
    return None


def _is_size(element: Integer) -> bool:
    return element.is_size if isinstance(element, Term) else abs(element) <= _MAX_SIZE


def _integer_op(terms: Terms, kernel: AnyKernel, pair: Dims, type: TensorType) -> Term:
    sizes = tuple(map(as_size, pair))
    if not all(map(_is_size, sizes)):
        return terms.integer(kernel, *pair, type.dtype)
    size = terms.integer(kernel, *sizes, None, is_size=True)
    is_small = all(abs(x) < _MAX_SIZE // 2 for x in pair if isinstance(x, int))
    if kernel is not elementwise.multiply and is_small and sizes == pair:
        return size
    return _wrapping(terms, size, kernel, *pair, type.dtype)


def _wrapping(terms: Terms, size: Integer, kernel: AnyKernel, *parts: Hashable) -> Term:
    """An integer whose dtype counts, unless it goes into a shape."""
    term, unbounded = terms.integer(kernel, *parts), as_size(size)
    term.as_size = unbounded if isinstance(unbounded, Term) else None
    return term


def _moved(terms: Terms, kernel: AnyKernel, args: Args) -> list[Integer]:
    """The kernel itself moves the elements' positions."""
    elements: list[Integer] = []

    def positions(x: Term) -> HostArray:
        elements.extend(own := terms.elements(x))
        return np.arange(len(elements) - len(own), len(elements)).reshape(x.type.shape)

    first = positions(args[0]) if isinstance(args[0], Term) else list(map(positions, args[0]))
    return [elements[position] for position in kernel.compute(np, first, *args[1:]).flat]


def _view(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    x, *how = args
    if type.shape.count(OPEN) <= 1:
        return terms.view(x, type.shape)
    before = terms.dims(x)
    if kernel is layout.reshape:
        dims = tuple(before[axis] if dim == 0 else dim for axis, dim in enumerate(how[0]))
        return terms.view(x, dims) if all(map(_is_size, dims)) else None
    if kernel is layout.flatten:
        start, stop = (axis % len(before) for axis in how)
        return x if start == stop else terms.view(x, (*before[:start], OPEN, *before[stop + 1 :]))
    open_sizes = [dim for dim in before if isinstance(dim, Term)]
    if kernel is layout.flatten_to_matrix or len(open_sizes) != type.shape.count(OPEN):
        return None
    if any(isinstance(leaf, Term) for leaf in leaves(tuple(how))):
        return None
    return terms.view(x, tuple(open_sizes.pop(0) if dim == OPEN else dim for dim in type.shape))


def _trimmed(terms: Terms, x: Term) -> Term:
    """Without the leading sizes of 1, which broadcasting supplies."""
    return terms.view(x, tuple(dropwhile(lambda dim: dim == 1, terms.dims(x))))


def _broadcast(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term:
    x, y = (_trimmed(terms, arg) for arg in args)
    if kernel in COMMUTATIVE:
        x, y = sorted((x, y), key=lambda term: (term.array is not None, term.number))
    return terms.term(kernel, type, x, y, len(type.shape))


def _divide(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term:
    """A constant dividend is as large as the result, which is how a file may hold it."""
    x, y = args
    if x.array is not None and OPEN not in type.shape:
        x = terms.constant(np.broadcast_to(x.array, type.shape))
    return _broadcast(terms, kernel, (x, y), type)


def _scale(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    """As its steps, which is how a file holds one whose numbers need a double."""
    x, factor, bias, bias_after_scale = args
    if (factor, bias) == (1, 0):
        return _identity(terms, kernel, args, type)
    dtype = type.dtype.numpy
    if isinstance(factor, Term) or dtype.kind not in "fiu" or compute_dtype(dtype) != dtype:
        return None
    with np.errstate(over="ignore"):
        factor, bias = (scalar(number, np.empty(0, dtype)) for number in (factor, bias))
    steps = [(elementwise.multiply, factor, 1), (elementwise.add, bias, 0)]
    for step, number, neutral in steps if bias_after_scale else reversed(steps):
        if number != neutral:
            [x] = normal_forms(terms, step, (x, terms.constant(number)), [type])
    result: Term = x
    return result


def _power(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    x, exponent = args
    if isinstance(exponent, Term) or type.dtype not in (dtypes.float32, dtypes.float64):
        return None
    operands = x, terms.constant(dtypes.convert_number(exponent, type.dtype))
    return _broadcast(terms, elementwise.elementwise_pow, operands, type)


def _clip(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    x, *bounds = args
    rounded = (b if isinstance(b, Term) else clip.rounded(b, type.dtype).item() for b in bounds)
    return terms.term(kernel, type, x, *(_as_key(bound, False) for bound in rounded))


def _product(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    """Two vectors are a row and a column. A transposed column is a view, and sums nothing."""
    x, y, turns_x, turns_y = args
    if len(x.type.shape) == len(y.type.shape) == 1:
        factors = terms.view(x, (1, *terms.dims(x))), terms.view(y, (*terms.dims(y), 1))
        return terms.view(
            terms.term(kernel, type._replace(shape=(1, 1)), *factors, False, False), ()
        )
    if not turns_y or len(y.type.shape) < 2 or y.type.shape[-1] != 1:
        return None
    *batch, length, _ = terms.dims(y)
    return terms.term(kernel, type, x, terms.view(y, (*batch, 1, length)), turns_x, False)


def _pool(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    """With each side's padding, and no `ceil_mode`. Without padding, there is none to count."""
    x, window, how = args
    if how.adaptive or how.global_pooling:
        return None
    if how.padding_algorithm != "EXPLICIT":
        lengths = windows.nchw_shape(x.type.shape, how.data_format)[2:]
        if OPEN in lengths or any(isinstance(size, Term) for size in window):
            return None
        ones = (1,) * len(lengths)
        axes = windows.sweeps(
            lengths, window, how.strides, ones, how.paddings, how.padding_algorithm
        )
        sides = tuple(width for axis in axes for width in (axis.before, axis.after))
        how = how._replace(paddings=sides, padding_algorithm="EXPLICIT")
    steps = how.strides if how.ceil_mode else (1,) * len(how.strides)
    paddings = pooling.with_ceiling(how.paddings, steps)
    exclusive = how.exclusive or not any(paddings[::2])
    plain = how._replace(paddings=paddings, ceil_mode=False, exclusive=exclusive)
    return terms.term(kernel, type, *_parts(terms, kernel, (x, window, plain)))


def _bounds(shape: Sequence[int], *how: Any) -> Hashable:
    """For each axis, one spelling of its slice. Every bound must be known."""

    def of_axis(size: int, part: slice | None) -> Hashable:
        assert part is not None
        if size != OPEN:
            picked = range(size)[part]
            return (picked[0], len(picked), picked.step * (len(picked) > 1)) if picked else ()
        step = part.step or 1
        first, last = (0, _MAX_SIZE) if step > 0 else (-1, -_MAX_SIZE)
        start = (
            first
            if part.start is None or part.start * step <= -_MAX_SIZE * abs(step)
            else part.start
        )
        stop = last if part.stop is None else max(-_MAX_SIZE, min(part.stop, _MAX_SIZE))
        return max(-_MAX_SIZE, min(start, _MAX_SIZE)), stop, step

    return tuple(map(of_axis, shape, slicing.slice_key(len(shape), *how)))


def _clamped(bound: Integer) -> Integer:
    return bound if isinstance(bound, Term) else max(-_MAX_SIZE, min(bound, _MAX_SIZE))


def _end_in_python(end: Integer, step: Integer) -> Integer | None:
    """Of a legacy slice; None if only a run can tell whether it is -1 going backwards."""
    if (isinstance(step, int) and step > 0) or (isinstance(end, int) and end != -1):
        return end
    return None if isinstance(end, Term) or isinstance(step, Term) else -_MAX_SIZE


def _slice(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    x, axes, starts, ends, steps, dropped, is_legacy = args
    if x.type.shape[-1:] == (1,) and {*axes} == {*dropped} == {*range(len(x.type.shape) - 1)}:
        # A file adds this axis, since the predictor cannot give a slice with no dimensions.
        plain = terms.view(x, terms.dims(x)[:-1])
        [element] = normal_forms(terms, kernel, (plain, *args[1:]), [type._replace(shape=())])
        return terms.view(element, type.shape)
    if any(isinstance(bound, Term) for bound in (*starts, *ends, *steps)):
        if is_legacy:
            ends = tuple(map(_end_in_python, ends, steps))
        if None in ends:
            return None
        starts, ends = (tuple(map(_clamped, bounds)) for bounds in (starts, ends))
        return terms.term(kernel, type, x, axes, starts, ends, steps, dropped, False)
    rank = len(x.type.shape)
    shape = slicing.selected(x.type.shape, slicing.slice_key(rank, *args[1:]))
    bounds = _bounds(x.type.shape, *args[1:])
    if bounds != _bounds(x.type.shape, (), (), (), (), (), False):
        kept = tuple(1 if axis in dropped else dim for axis, dim in enumerate(shape))
        x = terms.term("slice", type._replace(shape=kept), x, bounds)
    return terms.view(x, tuple(d for axis, d in enumerate(terms.dims(x)) if axis not in dropped))


def _set_value(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    x, value, *bounds, axes = args
    if any(isinstance(bound, Term) for bound in leaves(tuple(bounds))):
        return terms.term(kernel, type, x, _trimmed(terms, value), *bounds, axes)
    where = _bounds(x.type.shape, axes.sliced, *bounds, axes.dropped, False)
    return terms.term(kernel, type, x, _trimmed(terms, value), where, (axes.dropped, axes.added))


def _resize(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    """A scale counts only for the spacing of the pixels."""
    x, size, tensor, scale, how = args
    old = [x.type.shape[axis] for axis in resampling.spatial_axes(len(type.shape), how.layout)]
    if tensor:
        return None
    if OPEN in old or any(isinstance(new, Term) for new in size):
        counts = resampling.repeats(scale, how)
        sizes = [TensorType(dtypes.int32, (len(size),))]
        by_scale = counts and normal_forms(
            terms, resampling.scaled_size, (x, (), scale, how.layout), sizes
        )
        if not counts or not by_scale or tuple(size) != terms.elements(by_scale[0]):
            return None
        return _repeated(terms, x, counts, how)
    ratios = tuple(new / length for new, length in zip(size, old, strict=True))
    if scale in ((), ratios) and (counts := resampling.repeats(ratios, how)):
        return _repeated(terms, x, counts, how)
    axes = zip(old, size, scale or [None] * len(size), strict=True)
    spacings = tuple(float(how.spacing(type.dtype.numpy, *axis)) for axis in axes)
    return terms.term("resize", type, x, size, spacings, how)


def _repeated(terms: Terms, x: Term, counts: list[int], how: resampling.Sampling) -> Term:
    """As the ops that a file holds for it, where Paddle's predictor has no interpolation."""
    axes = resampling.spatial_axes(len(x.type.shape), how.layout)
    for axis, count in reversed(list(zip(axes, counts, strict=True))):
        *before, length = x.type.shape[: axis + 1]
        after = x.type.shape[axis + 1 :]
        times = (1,) * (axis + 1) + (count,) + (1,) * len(after)
        steps: list[tuple[AnyKernel, Args, Shape]] = [
            (layout.unsqueeze, [(axis + 1,)], (length, 1)),
            (rearranging.tile, [times], (length, count)),
            (layout.flatten, [axis, axis + 1], (OPEN if length == OPEN else length * count,)),
        ]
        for kernel, args, sizes in steps:
            type = x.type._replace(shape=(*before, *sizes, *after))
            [x] = normal_forms(terms, kernel, (x, *args), [type])
    return x


def _expand(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term:
    """Of an operand that already has every axis."""
    x, sizes = args
    whole = terms.view(x, (1,) * (len(type.shape) - len(x.type.shape)) + terms.dims(x))
    return terms.term(kernel, type, *_parts(terms, kernel, [whole, sizes]))


def _indexed(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    """A constant index counts from the front, where the sizes are known, and no other does."""
    x, index, *rest = args
    axis = dict(zip(kernel.names, args, strict=True)).get("axis", 0)
    if isinstance(axis, Term):
        return None
    is_points = kernel in (points.gather_nd, points.scatter_nd_add)
    if index.array is None:
        signed = None if is_points else _before_wrapping(terms, index, terms.dims(x)[axis])
        return signed and terms.term(kernel, type, *_parts(terms, kernel, [x, signed, *rest]))
    sizes = np.array(x.type.shape[: index.array.shape[-1]] if is_points else x.type.shape[axis])
    if OPEN in sizes:
        return None
    positions = np.where(index.array < 0, index.array + sizes, index.array)
    index = terms.constant(positions.astype(index.array.dtype))
    return terms.term(kernel, type, *_parts(terms, kernel, [x, index, *rest]))


def _before_wrapping(terms: Terms, index: Term, size: Integer) -> Term | None:
    """The `i` of `i + (i < 0) * size`."""

    def either_way(term: Term, kernel: AnyKernel) -> list[tuple[Term, ...]]:
        operands = tuple(term.children())
        return [operands, operands[::-1]] if term.head is kernel and len(operands) == 2 else []

    for signed, offset in either_way(index, elementwise.add):
        for flag, factor in either_way(offset, elementwise.multiply):
            is_size = has_elements(factor.type) and terms.elements(factor) == (size,)
            if is_size and flag.head is unary.cast and signed.type == index.type:
                for tested, bound in either_way(flag.operand, elementwise.less_than)[:1]:
                    if tested is signed and bound.array is not None and not bound.array.any():
                        return signed
    return None


def _tile(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    x: Term = args[0]
    return x if tuple(args[1]) == (1,) * len(x.type.shape) else None


def _fill_like(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    if is_array(type.dtype):
        return None
    return normal_forms(terms, filling.full, (terms.dims(args[0]), *args[1:]), [type])[0]


def _identity(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    x: Term = args[0]
    return x if x.type.dtype is type.dtype else None


def _cast(terms: Terms, kernel: AnyKernel, args: Args, type: TensorType) -> Term | None:
    """A bool comes back whole from any dtype."""
    x: Term = args[0]
    if type.dtype is dtypes.bool_ and x.head is kernel and x.operand.type.dtype is dtypes.bool_:
        return x.operand
    return _identity(terms, kernel, args, type)


_RULES: dict[AnyKernel, Callable[[Terms, AnyKernel, Args, TensorType], Term | None]] = {
    **dict.fromkeys(_VIEWS, _view),
    **dict.fromkeys(_BROADCASTS, _broadcast),
    **dict.fromkeys([lookup.gather, points.gather_nd, along_axis.take], _indexed),
    **dict.fromkeys([slabs.scatter, slabs.index_add, points.scatter_nd_add], _indexed),
    along_axis.put: _indexed,
    unary.identity: _identity,
    unary.cast: _cast,
    elementwise.divide: _divide,
    unary.scale: _scale,
    unary.pow_scalar: _power,
    clip.clip: _clip,
    linalg.matmul: _product,
    **dict.fromkeys([pooling.average_pool, pooling.max_pool], _pool),
    slicing.sliced: _slice,
    assignment.set_value: _set_value,
    resampling.resize: _resize,
    rearranging.expand: _expand,
    rearranging.tile: _tile,
    filling.full_like: _fill_like,
}

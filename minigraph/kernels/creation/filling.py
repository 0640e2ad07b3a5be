"""Tensors made from numbers."""

import numpy as np

from minigraph.core import shapes
from minigraph.core.array_types import is_array
from minigraph.core.dtypes import DType, convert_number, int64
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.control.tensor_arrays import TensorArray
from minigraph.kernels.devices import upload
from minigraph.kernels.math.unary import convert
from minigraph.tracing import Array, Backend, Ints, Known, Shaped, Symbol, kernel

# Only shapes, axes and scalars are worth knowing before a run, and none is longer than this.
_MOST_FOLDED = 64


def _filled(xp: Backend, shape: Shape, value: complex, dtype: DType) -> Array:
    return xp.full(shape, convert_number(value, dtype), dtype=dtype.numpy)


def _filled_type(shape: Shape, value: complex | None, dtype: DType) -> TensorType:
    if value is not None:
        convert_number(value, dtype)
    return TensorType(dtype, shape)


def _fold_full(shape: MaybeInts, value: complex | None, dtype: DType) -> Known | None:
    count = shapes.size(shapes.declared(shape))
    if value is None or not 0 <= count <= _MOST_FOLDED:
        return None
    return (convert_number(value, dtype).item(),) * count


@kernel(lambda shape, *fill: _filled_type(shapes.declared(shape), *fill), fold=_fold_full)
def full(xp: Backend, shape: Ints, value: complex, dtype: DType) -> Array:
    return _filled(xp, shapes.declared(shape), value, dtype)


def _infer_full_like(x: Symbol, value: complex | None, dtype: DType) -> TensorType:
    if is_array(x.dtype):  # the gradient of an array that nothing has read
        if value != 0 or dtype is not x.dtype:
            raise TypeError("a tensor array cannot be filled")
        return x.type
    return _filled_type(x.shape, value, dtype)


@kernel(_infer_full_like)
def full_like(xp: Backend, x: Shaped, value: complex, dtype: DType) -> Array:
    return TensorArray() if isinstance(x, TensorArray) else _filled(xp, x.shape, value, dtype)


def _infer_constant(shape: Shape, values: tuple[complex, ...], dtype: DType) -> TensorType:
    if shapes.size(shapes.declared(shape)) != len(values):
        raise ValueError(f"{len(values)} values do not fill the shape {list(shape)}")
    return TensorType(dtype, shape)


def _fold_constant(shape: Shape, values: tuple[complex, ...], dtype: DType) -> Known | None:
    if len(values) > _MOST_FOLDED:
        return None
    return tuple(convert_number(value, dtype).item() for value in values)


@kernel(_infer_constant, fold=_fold_constant)
def constant(xp: Backend, shape: Ints, values: tuple[complex, ...], dtype: DType) -> Array:
    return upload(xp, np.array(values, dtype=dtype.numpy).reshape(shape))


def _eye_shape(rows: float | None, columns: float | None) -> Shape:
    """Paddle 3 gives the sizes as floats, and -1 columns make a square."""
    sizes = rows, rows if columns == -1 else columns
    return shapes.declared([None if n is None else int(convert_number(n, int64)) for n in sizes])


@kernel(lambda rows, columns, dtype: TensorType(dtype, _eye_shape(rows, columns)))
def eye(xp: Backend, rows: float, columns: float, dtype: DType) -> Array:
    return convert(xp.eye(*_eye_shape(rows, columns), dtype=np.float32), dtype)

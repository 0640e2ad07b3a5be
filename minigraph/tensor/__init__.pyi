# Written by `make generated`.
from minigraph.ops.control.tensor_array import (
    array_length,
    array_read,
    array_write,
    create_array,
    tensor_array_to_tensor,
)
from minigraph.ops.creation.full import fill_constant
from minigraph.tensor import random

__all__ = [
    "array_length",
    "array_read",
    "array_write",
    "create_array",
    "fill_constant",
    "random",
    "tensor_array_to_tensor",
]

"""Layers that create their own parameters."""

from typing import Any

from minigraph.core import shapes
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ops.activation import activate
from minigraph.ops.add_n import add_n
from minigraph.ops.binary import add
from minigraph.ops.matmul import pir_matmul_with_flatten
from minigraph.ops.toolkit import Operand, api, emit, named
from minigraph.static.inputs import layer_parameter
from minigraph.utils import unique_name

__all__ = ["fc"]


@api
def fc(
    x: object,
    size: int,
    num_flatten_dims: int = 1,
    weight_attr: object = None,
    bias_attr: object = None,
    activation: str | None = None,
    name: str | None = None,
) -> Any:
    """activation(x @ weight + bias), where the dimensions from `num_flatten_dims` on are features.

    Given a list of tensors it has a weight for each, and adds the products. `bias_attr=False`
    leaves the bias out.
    """
    inputs = kinds.accept("x", kinds.tensors, x)
    attrs = weight_attr if isinstance(weight_attr, list) else [weight_attr] * len(inputs)
    if len(attrs) != len(inputs):
        raise ValueError(f"got {len(attrs)} weight attributes for {len(inputs)} inputs")
    layer = name or unique_name.generate("fc")

    def product(features: Operand, attr: object) -> Any:
        leading = features.ndim - 1 if num_flatten_dims == -1 else num_flatten_dims
        _, width = shapes.as_matrix(tuple(features.shape), leading)
        if width == OPEN:
            raise ValueError(
                f"the features need a size, but x has the shape {list(features.shape)}"
            )
        weight = layer_parameter(layer, [width, size], features.dtype, attr)
        return emit(pir_matmul_with_flatten, features, weight, x_num_col_dims=leading)

    products = [product(features, attr) for features, attr in zip(inputs, attrs, strict=True)]
    out = products[0] if len(products) == 1 else add_n(products)
    if bias_attr is not False:
        attr = None if bias_attr is True else bias_attr
        out = add(out, layer_parameter(layer, [size], out.dtype, attr, is_bias=True))
    return named(activate(out, activation), layer)

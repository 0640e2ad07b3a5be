"""Neural-network functions."""

from minigraph.ops.activation import leaky_relu, relu
from minigraph.ops.dropout import dropout

__all__ = ["dropout", "leaky_relu", "relu"]

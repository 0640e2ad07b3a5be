# Written by `make generated`.
from minigraph.ops.manipulation.pad import pad
from minigraph.ops.math.norms import normalize
from minigraph.ops.nn.activation import (
    gelu,
    hardsigmoid,
    hardswish,
    leaky_relu,
    relu,
    relu6,
    sigmoid,
    silu,
    swish,
    tanh,
)
from minigraph.ops.nn.batch_norm import batch_norm
from minigraph.ops.nn.conv import conv2d
from minigraph.ops.nn.conv_transpose import conv2d_transpose
from minigraph.ops.nn.dropout import alpha_dropout, dropout, dropout2d, dropout3d
from minigraph.ops.nn.embedding import embedding, one_hot
from minigraph.ops.nn.layer_norm import layer_norm
from minigraph.ops.nn.pool import adaptive_avg_pool2d, avg_pool2d, max_pool2d
from minigraph.ops.nn.rnn import rnn
from minigraph.ops.nn.softmax import softmax, softmax_with_cross_entropy
from minigraph.ops.vision.interpolate import interpolate, upsample
from minigraph.ops.vision.pixel_shuffle import pixel_shuffle

__all__ = [
    "adaptive_avg_pool2d",
    "alpha_dropout",
    "avg_pool2d",
    "batch_norm",
    "conv2d",
    "conv2d_transpose",
    "dropout",
    "dropout2d",
    "dropout3d",
    "embedding",
    "gelu",
    "hardsigmoid",
    "hardswish",
    "interpolate",
    "layer_norm",
    "leaky_relu",
    "max_pool2d",
    "normalize",
    "one_hot",
    "pad",
    "pixel_shuffle",
    "relu",
    "relu6",
    "rnn",
    "sigmoid",
    "silu",
    "softmax",
    "softmax_with_cross_entropy",
    "swish",
    "tanh",
    "upsample",
]

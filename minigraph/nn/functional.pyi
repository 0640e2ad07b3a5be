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
from minigraph.ops.nn.conv import conv1d, conv2d, conv3d
from minigraph.ops.nn.conv_transpose import conv1d_transpose, conv2d_transpose, conv3d_transpose
from minigraph.ops.nn.decoding import gather_tree, sequence_mask
from minigraph.ops.nn.dropout import alpha_dropout, dropout, dropout2d, dropout3d
from minigraph.ops.nn.embedding import embedding, one_hot
from minigraph.ops.nn.exponential_units import celu, elu, selu
from minigraph.ops.nn.gated_units import glu, swiglu
from minigraph.ops.nn.group_norm import group_norm, instance_norm
from minigraph.ops.nn.label_smooth import label_smooth
from minigraph.ops.nn.layer_norm import layer_norm
from minigraph.ops.nn.local_response import local_response_norm
from minigraph.ops.nn.maxout import maxout
from minigraph.ops.nn.noisy_activations import gumbel_softmax, rrelu
from minigraph.ops.nn.pool_functions import (
    adaptive_avg_pool1d,
    adaptive_avg_pool2d,
    adaptive_avg_pool3d,
    adaptive_max_pool1d,
    adaptive_max_pool2d,
    adaptive_max_pool3d,
    avg_pool1d,
    avg_pool2d,
    avg_pool3d,
    max_pool1d,
    max_pool2d,
    max_pool3d,
)
from minigraph.ops.nn.prelu import prelu
from minigraph.ops.nn.rnn import rnn
from minigraph.ops.nn.smooth_activations import log_sigmoid, mish, softplus, softsign, tanhshrink
from minigraph.ops.nn.softmax import log_softmax, softmax, softmax_with_cross_entropy
from minigraph.ops.nn.thresholds import hardshrink, hardtanh, softshrink, thresholded_relu
from minigraph.ops.nn.unfold import unfold
from minigraph.ops.nn.unpool import max_unpool1d, max_unpool2d, max_unpool3d
from minigraph.ops.vision.affine_grid import affine_grid
from minigraph.ops.vision.channel_shuffle import channel_shuffle
from minigraph.ops.vision.grid_sample import grid_sample
from minigraph.ops.vision.interpolate import interpolate, upsample
from minigraph.ops.vision.pixel_shuffle import pixel_shuffle, pixel_unshuffle
from minigraph.ops.vision.temporal_shift import temporal_shift

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
    "affine_grid",
    "alpha_dropout",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "batch_norm",
    "celu",
    "channel_shuffle",
    "conv1d",
    "conv1d_transpose",
    "conv2d",
    "conv2d_transpose",
    "conv3d",
    "conv3d_transpose",
    "dropout",
    "dropout2d",
    "dropout3d",
    "elu",
    "embedding",
    "gather_tree",
    "gelu",
    "glu",
    "grid_sample",
    "group_norm",
    "gumbel_softmax",
    "hardshrink",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "instance_norm",
    "interpolate",
    "label_smooth",
    "layer_norm",
    "leaky_relu",
    "local_response_norm",
    "log_sigmoid",
    "log_softmax",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "max_unpool1d",
    "max_unpool2d",
    "max_unpool3d",
    "maxout",
    "mish",
    "normalize",
    "one_hot",
    "pad",
    "pixel_shuffle",
    "pixel_unshuffle",
    "prelu",
    "relu",
    "relu6",
    "rnn",
    "rrelu",
    "selu",
    "sequence_mask",
    "sigmoid",
    "silu",
    "softmax",
    "softmax_with_cross_entropy",
    "softplus",
    "softshrink",
    "softsign",
    "swiglu",
    "swish",
    "tanh",
    "tanhshrink",
    "temporal_shift",
    "thresholded_relu",
    "unfold",
    "upsample",
]

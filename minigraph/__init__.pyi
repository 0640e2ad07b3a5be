# Written by `make generated`.
from minigraph import (
    _C_ops,
    base,
    extend,
    framework,
    geometric,
    linalg,
    nn,
    offload,
    optimizer,
    passes,
    pir,
    pir_utils,
    static,
    tensor,
    text,
    utils,
    vision,
)
from minigraph.core.dtypes import DType as dtype
from minigraph.core.dtypes import (
    bfloat16,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)
from minigraph.core.dtypes import bool_ as bool
from minigraph.core.places import CPUPlace, CUDAPlace
from minigraph.core.seeding import seed
from minigraph.core.version import VERSION as __version__
from minigraph.framework import (
    disable_static,
    enable_static,
    in_dynamic_mode,
    is_compiled_with_cuda,
)
from minigraph.ops.creation.arange import arange
from minigraph.ops.creation.assign import assign
from minigraph.ops.creation.choosing import bernoulli, multinomial, randint
from minigraph.ops.creation.empty import empty, empty_like
from minigraph.ops.creation.eye import eye
from minigraph.ops.creation.full import full, full_like, ones, ones_like, zeros, zeros_like
from minigraph.ops.creation.linspace import linspace
from minigraph.ops.creation.random import normal, rand, randn, uniform
from minigraph.ops.indexing.along_axis import index_sample, put_along_axis, take_along_axis
from minigraph.ops.indexing.index_put import index_put
from minigraph.ops.indexing.masked_fill import masked_fill
from minigraph.ops.indexing.masks import masked_select, nonzero
from minigraph.ops.indexing.points import gather_nd, scatter_nd, scatter_nd_add
from minigraph.ops.indexing.slabs import index_add, index_select, scatter
from minigraph.ops.manipulation.broadcasting import broadcast_tensors, meshgrid
from minigraph.ops.manipulation.concat import concat, split
from minigraph.ops.manipulation.diagonals import diag, diagflat, diagonal
from minigraph.ops.manipulation.expand import expand, expand_as
from minigraph.ops.manipulation.expand import expand as broadcast_to
from minigraph.ops.manipulation.gather import gather
from minigraph.ops.manipulation.reordering import flip, roll
from minigraph.ops.manipulation.reordering import flip as reverse
from minigraph.ops.manipulation.repeat_interleave import repeat_interleave
from minigraph.ops.manipulation.set_value import increment
from minigraph.ops.manipulation.shape import numel, shape
from minigraph.ops.manipulation.slice import slice
from minigraph.ops.manipulation.stack import stack
from minigraph.ops.manipulation.strided_slice import strided_slice
from minigraph.ops.manipulation.tile import tile
from minigraph.ops.manipulation.transpose import transpose
from minigraph.ops.manipulation.triangles import tril, triu
from minigraph.ops.manipulation.unbind import unbind, unstack
from minigraph.ops.manipulation.views import flatten, reshape, squeeze, unsqueeze
from minigraph.ops.manipulation.where import where
from minigraph.ops.math.add_n import add_n
from minigraph.ops.math.binary import (
    add,
    divide,
    equal,
    floor_divide,
    greater_equal,
    greater_than,
    less_equal,
    less_than,
    maximum,
    minimum,
    multiply,
    not_equal,
    remainder,
    subtract,
)
from minigraph.ops.math.binary import remainder as floor_mod
from minigraph.ops.math.binary import remainder as mod
from minigraph.ops.math.bitwise import bitwise_and, bitwise_not, bitwise_or, bitwise_xor
from minigraph.ops.math.bitwise import bitwise_not as bitwise_invert
from minigraph.ops.math.cast import cast
from minigraph.ops.math.clip import clip
from minigraph.ops.math.cumulative import cumprod, cumsum
from minigraph.ops.math.einsum import einsum
from minigraph.ops.math.elementary import erf, expm1, reciprocal, rsqrt, square
from minigraph.ops.math.extremes import amax, amin, argmax, argmin, max, min
from minigraph.ops.math.finite import fmax, fmin, isfinite, isinf, isnan
from minigraph.ops.math.lerp import lerp
from minigraph.ops.math.log import log, log1p, log2, log10, logit
from minigraph.ops.math.logic import logical_and, logical_not, logical_or, logical_xor
from minigraph.ops.math.matmul import matmul
from minigraph.ops.math.norms import norm
from minigraph.ops.math.pointwise import abs, exp, sqrt
from minigraph.ops.math.power import pow
from minigraph.ops.math.products import addmm, bmm, dot, mv
from minigraph.ops.math.reduce import all, any, logsumexp, mean, prod, sum
from minigraph.ops.math.rounding import ceil, floor, round, sign, trunc
from minigraph.ops.math.scale import scale
from minigraph.ops.math.sorting import argsort, bucketize, searchsorted, sort, topk
from minigraph.ops.math.statistics import median, std, var
from minigraph.ops.math.trigonometry import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cos,
    cosh,
    sin,
    sinh,
    tan,
)
from minigraph.ops.math.unique import unique
from minigraph.ops.nn.activation import sigmoid, tanh
from minigraph.ops.nn.smooth_activations import stanh
from minigraph.ops.nn.softmax import softmax
from minigraph.static.inputs import ParamAttr, create_parameter

__all__ = [
    "CPUPlace",
    "CUDAPlace",
    "ParamAttr",
    "_C_ops",
    "__version__",
    "abs",
    "acos",
    "acosh",
    "add",
    "add_n",
    "addmm",
    "all",
    "amax",
    "amin",
    "any",
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "asin",
    "asinh",
    "assign",
    "atan",
    "atan2",
    "atanh",
    "base",
    "bernoulli",
    "bfloat16",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "bmm",
    "bool",
    "broadcast_tensors",
    "broadcast_to",
    "bucketize",
    "cast",
    "ceil",
    "clip",
    "complex64",
    "complex128",
    "concat",
    "cos",
    "cosh",
    "create_parameter",
    "cumprod",
    "cumsum",
    "diag",
    "diagflat",
    "diagonal",
    "disable_static",
    "divide",
    "dot",
    "dtype",
    "einsum",
    "empty",
    "empty_like",
    "enable_static",
    "equal",
    "erf",
    "exp",
    "expand",
    "expand_as",
    "expm1",
    "extend",
    "eye",
    "flatten",
    "flip",
    "float16",
    "float32",
    "float64",
    "floor",
    "floor_divide",
    "floor_mod",
    "fmax",
    "fmin",
    "framework",
    "full",
    "full_like",
    "gather",
    "gather_nd",
    "geometric",
    "get_default_dtype",
    "greater_equal",
    "greater_than",
    "in_dynamic_mode",
    "increment",
    "index_add",
    "index_put",
    "index_sample",
    "index_select",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_compiled_with_cuda",
    "isfinite",
    "isinf",
    "isnan",
    "lerp",
    "less_equal",
    "less_than",
    "linalg",
    "linspace",
    "log",
    "log1p",
    "log2",
    "log10",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "logit",
    "logsumexp",
    "masked_fill",
    "masked_select",
    "matmul",
    "max",
    "maximum",
    "mean",
    "median",
    "meshgrid",
    "min",
    "minimum",
    "mod",
    "multinomial",
    "multiply",
    "mv",
    "nn",
    "nonzero",
    "norm",
    "normal",
    "not_equal",
    "numel",
    "offload",
    "ones",
    "ones_like",
    "optimizer",
    "passes",
    "pir",
    "pir_utils",
    "pow",
    "prod",
    "put_along_axis",
    "rand",
    "randint",
    "randn",
    "reciprocal",
    "remainder",
    "repeat_interleave",
    "reshape",
    "reverse",
    "roll",
    "round",
    "rsqrt",
    "scale",
    "scatter",
    "scatter_nd",
    "scatter_nd_add",
    "searchsorted",
    "seed",
    "set_default_dtype",
    "shape",
    "sigmoid",
    "sign",
    "sin",
    "sinh",
    "slice",
    "softmax",
    "sort",
    "split",
    "sqrt",
    "square",
    "squeeze",
    "stack",
    "stanh",
    "static",
    "std",
    "strided_slice",
    "subtract",
    "sum",
    "take_along_axis",
    "tan",
    "tanh",
    "tensor",
    "text",
    "tile",
    "topk",
    "transpose",
    "tril",
    "triu",
    "trunc",
    "uint8",
    "unbind",
    "uniform",
    "unique",
    "unsqueeze",
    "unstack",
    "utils",
    "var",
    "vision",
    "where",
    "zeros",
    "zeros_like",
]

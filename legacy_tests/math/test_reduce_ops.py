"""Reductions over axes."""

import numpy as np

import minigraph as paddle
from legacy_tests.math.reduction_cases import shuffled
from legacy_tests.samples import COMPLEXES, FLOATS, HALVES, inf, nan, swamped_ones
from minigraph.peers.expressions import counting
from minigraph.testing import Call, Case, op_cases

CUBE = (2, 3, 4)
int32, int64 = np.int32, np.int64
ZERO_SIZE, MORE_DTYPES = "Zero-size operands work", "Ops take more dtypes"
NO_HALVES, AXIS_0D = "The CPU computes in float16", "axis may be a 0-D tensor"


def reference_of(function):
    def reference(X, dim=(0,), keep_dim=False, reduce_all=False):
        given = dim if isinstance(dim, list) else np.ravel(dim)
        axes = tuple(np.asarray(axis).item() for axis in given)
        is_everything = reduce_all or not axes or not X.ndim
        return function(X, None if is_everything else axes, keepdims=keep_dim)

    return reference


def api_of(function):
    return lambda x, axis, keepdim, reduce_all: function(x, None if reduce_all else axis, keepdim)


AXES = (
    Case(X=CUBE, dim=[-1, 0]).onnx(),
    Case("the first axis by default", X=(3, 3)),
    Case(X=CUBE, dim=[1], keep_dim=True).onnx(),
    Case(X=CUBE, dim=[-1, 0], keep_dim=True),
    Case("no axes means all", X=CUBE, dim=[]),
    Case("reduce_all overrides dim", X=CUBE, dim=[1], reduce_all=True).onnx(),
    Case("reduce_all leaves dim unread", X=(), dim=[1], reduce_all=True),
    Case(X=CUBE, dim=int64([1, -1])),
    Case(X=CUBE, dim=[2, int32([-3])]),
    Case(X=(), dim=[-1]),
    Case("beside an empty axis", X=(0, 3, 2), dim=[1]),
    Case("an engine lacks the dtype", X=(2,), dim=[0]).on("bfloat16").onnx("half"),
)
MORE_AXES = (
    Case("any axis would give the gradient's shape", X=(3, 3, 3), dim=[1]),
    *(Case(X=CUBE, dim=dim) for dim in ([-1], [0, 1, 2])),
    *(Case(X=(), dim=dim) for dim in ([], [0])),
    Case(X=(2, 1, 3, 2, 1, 2), dim=[2, 4, -1]),
    Case(X=CUBE, dim=np.array(1), keep_dim=True),
    Case(X=CUBE, dim=int32([1]), reduce_all=True),
    Case(X=CUBE, reduce_all=True, keep_dim=True),
)


def over(name, shape, axis, numpy_axis):
    """The exact mean or sum and its gradient, with and without keepdim. `axis` is source text."""
    x = counting(*shape, dtype="float64")
    kept = x.sum(numpy_axis, keepdims=True)
    divisor = x.size // kept.size if name == "mean" else 1
    gradient = np.broadcast_to(counting(*kept.shape, dtype="float64") / divisor, shape)
    known = [AXIS_0D] if axis == "int32(1)" else []
    for keepdim in (False, True):
        call = Call(f"paddle.{name}(x, {axis}, keepdim={keepdim})", x=x)
        out = x.sum(numpy_axis, keepdims=keepdim) / divisor
        also = ["The `mean` of a 0-D tensor"] if (name, shape, axis) == ("mean", (), "0") else []
        also += [ZERO_SIZE] if axis == "int64([])" and not keepdim else []
        yield call.gives(out).differs(*known).and_gradient(gradient, differs=known + also)


def calls_of(name, of_nothing):
    """What `mean` and `sum` have in common."""
    for shape, axis, numpy_axis in (
        (CUBE, "None", None),
        (CUBE, "[]", None),
        (CUBE, "1", 1),
        (CUBE, "-1", 2),
        (CUBE, "(-1, 0)", (0, 2)),
        (CUBE, "int64([-1, 0])", (0, 2)),
        (CUBE, "int32(1)", 1),
        (CUBE, "[0, int32([1])]", (0, 1)),
        (CUBE, "int64([])", None),
        ((5,), "0", 0),
        ((2, 1, 3, 2, 2, 3), "[1, 2, 4]", (1, 2, 4)),
        *(((), axis, None) for axis in ("None", "0", "[-1]")),
    ):
        yield from over(name, shape, axis, numpy_axis)
    for axis, shape in (("", ()), (0, (3,)), (1, (0,))):
        call = Call(f"x.{name}({axis})", x=(0, 3)).gives(np.full(shape, of_nothing)).on("float64")
        yield call.differs(ZERO_SIZE).and_gradient(np.ones((0, 3)), differs=ZERO_SIZE)
    yield Call(f"paddle.{name}(12)").raises(TypeError, "must be a tensor")
    for arguments, error, message in (
        ("1.0", TypeError, "must be an int, a tensor, or a list"),
        ("dtype='real'", TypeError, "not a supported dtype"),
        ("keepdim='yes'", TypeError, "must be a bool"),
        ("2", ValueError, "axis 2 is out of range"),
        ("[0, -3]", ValueError, "axis -3 is out of range"),
        ("[0, -2]", ValueError, "name an axis twice"),
    ):
        yield Call(f"paddle.{name}(data([2, 3]), {arguments})").raises(error, message)


def mean_in(dtype):
    x = counting(*CUBE) * (1 - 2j if dtype in COMPLEXES else 1)
    call = Call("paddle.mean(x, 2)", x=x.tolist()).on(dtype).gives(x.mean(2).tolist())
    known = [MORE_DTYPES] if dtype in COMPLEXES else [NO_HALVES] if dtype in HALVES else []
    gradient = np.ones(CUBE) * counting(2, 3, 1) / 4
    return call.differs(*known).and_gradient(gradient.tolist(), differs=known)


NON_FINITE = [[inf, 1], [inf, -inf], [nan, 1], [1, 2]]
ONES = [[1, 1]] * 4096  # along the first axis NumPy keeps running totals, and a half's would stall

TestReduceMean = op_cases(
    "reduce_mean",
    api_of(paddle.mean),
    *AXES,
    *MORE_AXES,
    *(Case(X=x, dim=[-1]).via(paddle.mean) for x in ((7,), (3, 1), (0, 3))),
    *(Case(X=CUBE, dim=dim) for dim in ([-3], (2, -2), int64([]), [int32([2]), np.array(1)])),
    *(Case(X=CUBE, dim=dim, keep_dim=True) for dim in ([], int32([2, 0]), [2, int64([-3])])),
    Case(X=(), dim=[0], keep_dim=True),
    Case("of nothing", X=(3, 0), dim=[1]).gives([nan] * 3).gradients(X=np.empty((3, 0))),
    Case("inf and nan stay in their rows", X=NON_FINITE, dim=[1]).gradients(X=[[0.5] * 2] * 4),
    Case("accumulates in float32", X=ONES, dim=[0]).on(HALVES),
    *calls_of("mean", of_nothing=nan),
    *map(mean_in, FLOATS + COMPLEXES),
    Call("paddle.mean(x * 32, 0)", x=ONES).gives([32, 32]).on(HALVES).differs(NO_HALVES),
    Call("paddle.mean(x, 1)", x=NON_FINITE).gives([inf, nan, nan, 1.5]),
    Call("paddle.mean(x, [0, 2])", x=CUBE).gives([8.5, 12.5, 16.5]).open_sizes(),
    Call("paddle.mean(int64([1, 2]), dtype='float32')").gives(1.5).differs("`mean` takes a dtype"),
    Call("data([-1, 3, 4]).mean(), data([-1, 3, 4]).mean(0)").infers([], [3, 4]),
    Call("data([-1, 3, 4]).mean(data([1], 'int64'))").infers([-1, -1]),
    Call("data([-1, 3, 4]).mean(data([1], 'int64'), keepdim=True)").infers([-1, -1, -1]),
    Call("paddle.mean(int32([1, 2]))").raises(TypeError).differs("The `mean` of integers"),
    *(
        Call("data([2]).mean()").on(dtype).raises(TypeError, f"is {dtype}, but must be one of fl")
        for dtype in ("bool", "int32", "int64")
    ),
    Call("x.mean(int64([3]))", x=CUBE).raises(ValueError, "axis 3 is out of range"),
    Call("x.mean(int64([1, -2]))", x=CUBE).raises(ValueError, "name an axis twice"),
    Call("x.mean(int64([0, 1, 2, 3]))", x=CUBE).raises(ValueError, "got 4 axes"),
    Call("x.mean(int64([1]))", x=()).raises(ValueError, r"must be in \[-1, 0\]"),
    reference=reference_of(np.mean),
)


def total(x, axes, keepdims):
    """Only bool and int32 widen."""
    return x.sum(axes, keepdims=keepdims).astype(int64 if x.dtype in (bool, int32) else x.dtype)


def summed_as(label, source, x, target, out):
    case = Case(label, X=x, in_dtype=source, out_dtype=target)
    return case.gives(np.array(out, target)).on(source)


def swamped_columns(dtype):
    return np.stack([swamped_ones(30, dtype)] * 2, axis=1)


TestReduceSum = op_cases(
    "reduce_sum",
    lambda x, dim, dtype, keep, reduce_all: paddle.sum(x, None if reduce_all else dim, dtype, keep),
    *AXES,
    *MORE_AXES,
    Case("over an empty axis", X=(2, 0, 3), dim=[1]),
    Case("does not overflow", X=[2**31 - 1, 2]).gives(int64(2**31 + 1)).on("int32"),
    Case("stays exact", X=[2**53, 1]).gives(2**53 + 1).on("int64"),
    Case("accumulates in float32", X=swamped_columns, dim=[0]).gives([30, 30]).on(HALVES),
    Case("dtypes left unset by their code", X=(2, 3), in_dtype=-1, out_dtype=-1).on("float32"),
    summed_as("wider", "float32", [2**24, 1], "float64", 2**24 + 1),
    summed_as("beyond its range", "float16", [60000, 60000], "float32", 120000),
    summed_as("beyond its range", "int8", [100, 100], "int64", 200),
    summed_as("narrower", "float64", [0.1, 0.2], "float32", 0.3).onnx(False),
    summed_as("of nothing", "float32", [], "float64", 0),
    summed_as("complex", "float32", [1.5, 2], "complex64", 3.5),
    summed_as("truncated before adding", "float64", [1.9, 1.9], "int32", 2),
    summed_as("bool", "int32", [1, -1], "bool", True),
    summed_as("bool", "float64", [0, 0], "bool", False),
    *calls_of("sum", of_nothing=0.0),
    Call("grad(paddle.sum(complex64([1 + 2j, 3j])))"),
    Call("paddle.sum(x)", x=[True, False, True]).gives(int64(2)),
    Call("paddle.sum(int32([2**31 - 1, 1]))").gives(int64(2**31)),
    Call("paddle.sum(int64([2**53, 1]))").gives(int64(2**53 + 1)),
    Call("paddle.sum(uint8([200, 100]))").gives(np.uint8(44)).differs(MORE_DTYPES),
    Call("paddle.sum(x, dtype='int32')", x=[1.9, 1.9]).gives(int32(2)).on("float32", "float64"),
    Call("paddle.sum(x, 0, 'float64')", x=[[2**24], [1]])
    .gives(np.float64([2**24 + 1]))
    .and_gradient([[1], [1]]),
    Call("x.sum(0)", x=ONES).gives([4096] * 2).on(HALVES).differs(MORE_DTYPES, "A bfloat16 `sum`"),
    Call("x.sum()", x=[1] * 4096).gives(4096).on(HALVES).differs(MORE_DTYPES, "A bfloat16 `sum`"),
    Call("data([-1, 3, 4]).sum(1, keepdim=True)").infers([-1, 1, 4]),
    reference=reference_of(total),
)


SHUFFLED = [[[6, 11], [4, 10], [2, 8]], [[1, 7], [9, 3], [0, 5]]]
ARGUMENTS = "", ", -1", ", [2, 0], keepdim=True"
ANY_NAN = "`max` passes on any nan"

TestReduceMax = op_cases(
    "reduce_max",
    api_of(paddle.max),
    *AXES,
    Case("stays exact", X=[[2**53, -7], [2**53 + 1, -9]]).gives([2**53 + 1, -7]).on("int64"),
    Case("ties and nan", X=[[2, 1, 2], [0, -0.0, 0], [1, nan, 2], [inf, 1, -inf]], dim=[1])
    .gives([2, 0, nan, inf])
    .gradients(X=[[3, 0, 3], [2, 2, 2], [nan] * 3, [6, 0, 0]], weights=[6] * 4),
    Case("too many ties to count", X=ONES).gradients(X=ONES, weights=[4096] * 2).on("float16"),
    *(Call(f"paddle.max(x{how})", x=SHUFFLED).and_gradient() for how in ARGUMENTS),
    Call("x.max(int64([1]))", x=SHUFFLED).and_gradient(),
    Call("x.max()", x=SHUFFLED).gives(11).open_sizes(),
    Call("x.max()", x=[1, 1]).and_gradient(differs="Ties share the gradient of `max`"),
    Call("float64([nan, 1, 2]).max()").differs(ANY_NAN).and_gradient(differs=ANY_NAN),
    Call("x.max()", x=2),
    Call("data([-1, 3, 4]).max(1)").infers([-1, 4]),
    Call("x.max(1)", x=(1, 0)).raises(ValueError),
    Call("x.max()", x=(0,)).raises(ValueError, "has no maximum").open_sizes(),
    Call("data([2, 0]).max(1)").raises(ValueError, "has no maximum"),
    reference=reference_of(np.max),
    sampler=shuffled,
)

FEW_AXES = (
    Case(X=CUBE, dim=[-1, 0]).onnx(),
    Case("the first axis by default", X=(3, 3)),
    Case(X=CUBE, dim=[1], keep_dim=True),
    Case("no axes means all", X=(2, 3), dim=[]),
    Case("reduce_all overrides dim", X=(2, 3), dim=[1], reduce_all=True),
    Case(X=(), dim=[-1]),
    Case("beside an empty axis", X=(0, 3, 2), dim=[1]),
)


def extreme(name, function, sign, *cases):
    """`sign` turns a maximum's data into this extreme's."""
    ties = sign * np.array([[2, 1, 2], [1, nan, 2], [inf, 1, -inf]])
    return op_cases(
        f"reduce_{name}",
        api_of(getattr(paddle, name)),
        *FEW_AXES,
        *cases,
        Case("stays exact", X=[2**53, 2**53 + 1, 2**53 + 2][::-sign][:2]).on("int64"),
        Case("ties and nan", X=ties.tolist(), dim=[1]).gradients(
            X=[[3, 0, 3], [nan] * 3, [6, 0, 0]], weights=[6] * 3
        ),
        Case("too many ties to count", X=ONES).gradients(X=ONES, weights=[4096] * 2).on("float16"),
        Call(f"paddle.{name}(x, -1, True)", x=SHUFFLED).and_gradient(),
        Call(f"x.{name}()", x=SHUFFLED).gives(lambda x: function(x)).open_sizes(),
        Call(f"data([2, 0]).{name}(1)").raises(ValueError, f"has no {name[-3:]}imum"),
        reference=reference_of(function),
        sampler=shuffled,
    )


TestReduceMin = extreme("min", np.min, -1, Case(X=CUBE, dim=int64([1, -1])))
TestReduceAmax = extreme("amax", np.max, 1)
TestReduceAmin = extreme("amin", np.min, -1)

TestReduceProd = op_cases(
    "reduce_prod",
    api_of(paddle.prod),
    *FEW_AXES,
    Case(X=CUBE, dim=int64([1, -1])),
    Case("of nothing", X=(2, 0), dim=[1]),
    Case("zeros", X=[[0, 3, 2], [0, 4, 0]], dim=[1]),
    Case("stays exact", X=[2**53 + 1, 3]).on("int64"),
    Case("beyond its range on the way", X=[[1024], [1024], [1 / 1024]])
    .on("float16")
    .gradients_of(),
    Call("x.prod()", x=(2, 2)).gives(24).and_gradient().open_sizes(),
    Call("paddle.prod(int32([2**20, 2**20]), 0, True, 'int64')").gives(int64([2**40])),
    reference=reference_of(lambda x, axes, keepdims: x.prod(axes, x.dtype, keepdims=keepdims)),
)


def log_sum_exp(X, axis=(0,), keepdim=False, reduce_all=False):
    return reference_of(np.logaddexp.reduce)(X, list(axis), keepdim, reduce_all)


TestLogsumexp = op_cases(
    "logsumexp",
    api_of(paddle.logsumexp),
    Case(X=CUBE, axis=[-1, 0]).onnx(),
    Case("the first axis by default", X=(3, 3)).gradients_of(),
    Case(X=CUBE, axis=[1], keepdim=True),
    Case("reduce_all overrides axis", X=(2, 3), axis=[1], reduce_all=True),
    Case(X=(), axis=[]),
    Case(X=(2, 1, 2, 1, 2), axis=[2]),
    Case("exp would overflow", X=[[1000, 1001], [-1000, -999]], axis=[1]),
    Case(X=[[-inf, -inf], [inf, 1], [-inf, 1], [nan, 1]], axis=[1]).gradients_of(),
    Case("of nothing", X=(2, 0), axis=[1]),
    Case(X=(0, 2, 3), axis=[1]),
    Case("too many to count", X=ONES, axis=[0]).gradients([4096] * 2, X=ONES).on("float16"),
    Case("a large tie", X=[2**60, 2**60], axis=[0]).gradients(1, X=[0.5, 0.5]),
    Call("x.logsumexp()", x=[[0, -200]]).gives(0).and_gradient().open_sizes(),
    reference=log_sum_exp,
)

BITS = [[[1, 1], [0, 0], [1, 0]], [[1, 1], [0, 0], [0, 1]]]
FLAGS = np.array(BITS, bool)


def quantifier(op_type, name):
    function, source = getattr(np, name), f"paddle.{name}(x)"
    return op_cases(
        op_type,
        api_of(getattr(paddle, name)),
        Case("the first axis by default", X=BITS).onnx(),
        Case(X=FLAGS, dim=[-1], in_dtype=-1, out_dtype=-1),
        Case(X=FLAGS, dim=[2, 0], keep_dim=True).onnx(),
        Case("no axes means all", X=FLAGS, dim=[]).onnx(),
        Case("reduce_all overrides dim", X=FLAGS, dim=[1], reduce_all=True),
        Case("reduce_all leaves dim unread", X=True, dim=[1], reduce_all=True),
        Case("numbers", X=[[0, 0, nan, 0.25], [-0.0, 2, -1, 1]]).onnx(),
        Case("0-D", X=True, dim=[-1]).onnx(),
        *(Case(X=(0, 2, 3), dim=[axis]).on("bool") for axis in (0, 1)),
        *(Call(source, x=x) for x in ([False, True], int32([0, 1, 2]), [0, 0.5, nan])),
        *(Call(f"paddle.{name}(x{how})", x=FLAGS) for how in ARGUMENTS),
        Call(f"paddle.{name}(x, 1)", x=(1, 0)).on("bool").differs("`all` and `any` of nothing"),
        Call(f"x.{name}(0)", x=[[-1, 4, 0], [2, 0, 0]])
        .gives(lambda x: function(x, 0))
        .open_sizes(),
        Call(f"x.{name}(keepdim=True)", x=[[True, False]]).gives([[name == "any"]]).open_sizes(),
        Call(f"data([-1, 3, 4]).{name}(1)").infers([-1, 4]),
        Call(f"data([2]).{name}(int64([0]))").raises(TypeError, "axis must be a list of ints"),
        reference=reference_of(function),
    )


TestReduceAll = quantifier("reduce_all", "all")
TestReduceAny = quantifier("reduce_any", "any")

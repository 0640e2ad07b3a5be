import numpy as np

import minigraph as paddle
from legacy_tests.samples import inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

int64 = np.int64
X = np.array([[0.125, 0.875, -2.875], [-2.125, -1.125, 1.875]])
SOFT = [[0.25, 0, 0.75], [0.5, 1, 0.125]]  # which need not sum to 1
PROBABILITIES = [[0.3, 0.15, 0.9], [0.55, 0.2, 0.7], [0.85, 0.4, 0.25]]
CLASSES = int64([[2], [1], [0]])


def python_api(logits, label, soft_label, use_softmax, is_stable, ignore_index, axis):
    if not use_softmax:
        how = soft_label, use_softmax, is_stable, ignore_index, axis
        return paddle._C_ops.cross_entropy_with_softmax(logits, label, *how)
    how = {"return_softmax": True, "axis": axis}
    return F.softmax_with_cross_entropy(logits, label, soft_label, ignore_index, **how)[::-1]


def reference(Logits, Label, soft_label=False, use_softmax=True, ignore_index=-100, axis=-1):
    weights = np.exp(Logits)
    softmax = weights / weights.sum(axis, keepdims=True) if use_softmax else Logits
    if soft_label:
        return softmax, -(Label * np.log(softmax)).sum(axis, keepdims=True)
    counts = Label != ignore_index
    return softmax, -np.log(np.take_along_axis(softmax, Label * counts, axis)) * counts


def case(label, logits, classes, **attrs):
    return Case(label, Logits=logits, Label=classes, **attrs)


def given(label, probabilities, classes, **attrs):
    return case(f"probabilities, {label}", probabilities, classes, use_softmax=False, **attrs)


def by_the_loss(row, weight, gradient):
    weights = [np.zeros(np.shape(gradient)), np.full((len(gradient), 1), weight, "float64")]
    return row.gradients(weights, Logits=gradient)


def loss(arguments, then="", **inputs):
    """Paddle's exp is a few ulps from NumPy's, and the gradient subtracts its results."""
    return Call(f"F.softmax_with_cross_entropy({arguments}){then}", **inputs).within(64)


def soft(label):
    return f"x, paddle.assign(np.float32({label})), True"


FAR_APART = [[1000, 0], [-inf, 3], [-inf, -inf], [nan, 0]]
EXTREMES = case("extremes", FAR_APART, int64([[1], [1], [-100], [1]]))
ZEROS = given("0 counts only for the label", [[0, 0.5], [0, 1], [nan, 1]], int64([[1], [0], [0]]))
UNWEIGHED = given("a soft label of 0 ignores its class", [[nan, 1]], [[0, 1]], soft_label=True)

TestSoftmaxWithCrossEntropy = op_cases(
    "softmax_with_cross_entropy",
    python_api,
    case("hard", (3, 4), int64([[3], [0], [1]])),
    case("ignored by default", (2, 3), np.int32([[-100], [2]])),
    case("a class is ignored", (3, 3), np.uint8([[1], [2], [0]]), ignore_index=1),
    case("middle axis", (2, 3, 2), int64([[[2, 0]], [[255, 1]]]), axis=1, ignore_index=255),
    case("negative axis", (3, 3), np.int8([[2, 0, 0]]), axis=-2),
    case("one sample", (3,), int64([1]), numeric_stable_mode=False, use_softmax=True),
    case("no samples", (0, 3), CLASSES[:0]),
    case("soft", (2, 3), SOFT, soft_label=True, ignore_index=1, axis=-1).on("float16"),
    case("soft, first axis", (2, 3), SOFT, soft_label=True, ignore_index=1, axis=0),
    case("sums in float32", [[0, 0]], [[36000, 30000]], soft_label=True).on("float16"),
    by_the_loss(EXTREMES, 3, [[3, -3], [0, 0], [0, 0], [nan, nan]]).gives(
        Softmax=[[1, 0], [0, 1], [nan, nan], [nan, nan]], Loss=[[1000], [0], [0], [nan]]
    ),
    given("hard", PROBABILITIES, CLASSES, ignore_index=1),
    given("hard", PROBABILITIES, CLASSES).on("float16"),
    given("soft", PROBABILITIES, [[0.25, 0, 1]] * 3, soft_label=True, axis=0),
    given("no samples", (0, 3), CLASSES[:0]).on("float32"),
    given("sums in float32", [[0.25, 0.3]], [[5000, -5000]], soft_label=True).on("float16"),
    by_the_loss(UNWEIGHED, 1, [[0, -1]]).gives(Softmax=[[nan, 1]], Loss=[[0]]),
    by_the_loss(ZEROS, 1, [[0, -2], [-inf, 0], [nan, 0]]),
    loss("x, int64([[2], [0]])", x=X).and_gradient(),
    loss("x, int64([[1], [0]]), ignore_index=1", x=X).and_gradient(),
    loss("x, int64([[1, -100, 0]]), axis=0", x=X).and_gradient(),
    loss("x, int64([[0]])", x=[[0, 100]]).gives([[100]]).differs("within 64 of the largest"),
    Call("F.softmax_with_cross_entropy(float64([[0, 0], [0, 0]]), int64([1, 0]))")
    .gives(np.log([[2], [2]]))
    .differs("may lack the axis of classes")
    .and_gradient(np.array([[0.5, -0.5], [-1, 1]]), differs="may lack the axis of classes"),
    loss(soft([[0.25, 0.75]]), x=[[1, 0]]).and_gradient(),
    loss(soft([[0.5, 1.5]]), x=[[0, 0]]).and_gradient([[0.5, -0.5]], differs="labels sum to 1"),
    loss("x, int64([[0]]), return_softmax=True", "[1]", x=[[0, 0]]).and_gradient(
        [[-0.25, 0.25]], differs="No gradient flows through the softmax"
    ),
    loss("data([-1, 3, 4]), data([-1, 4], 'int64'), axis=1").infers([-1, 1, 4]),
    loss("x, int64([[2]])", x=[[0, 0]]).raises(ValueError).differs("A label that is no class"),
    *(
        loss(f"x, int64({label})", x=X).raises(ValueError, r"neither in \[0, 3\)").open_sizes()
        for label in ([[0], [3]], [[-1], [0]])
    ),
    loss("x, int64([[0]])", x=X).raises(ValueError, r"must have the shape \[2, 1\]").open_sizes(),
    loss("data([2, 3]), data([2, 3])").raises(TypeError, "a hard label"),
    loss("data([2, 3]), int64([[0], [0]]), True").raises(TypeError, "one dtype"),
    loss("data([2, 3]), int64([[0], [0]]), axis=0").raises(ValueError, r"the shape \[1, 3\]"),
    loss("data([2, 3]), int64([[0], [0]]), False, 2**70").raises(ValueError, "does not fit"),
    loss("data([]), int64(0)").raises(ValueError, "need an axis of classes"),
    reference=reference,
    differentiated="Softmax Loss",
)

# As in training, where no gradient comes back to the softmax.
TestLossAlone = op_cases(
    "softmax_with_cross_entropy",
    python_api,
    case("hard", (3, 4), int64([[3], [-100], [1]])).on("float32", "float64"),
    case("middle axis", (2, 3, 2), int64([[[2, 0]], [[255, 1]]]), axis=1, ignore_index=255),
    case("soft", (2, 3), [[0.25, 0, 0.75], [0.5, 0.375, 0.125]], soft_label=True),
    case("soft, of any sum", (2, 3), SOFT, soft_label=True),
    given("hard", PROBABILITIES, CLASSES, ignore_index=1),
    given("soft", PROBABILITIES, [[0.25, 0, 1]] * 3, soft_label=True, axis=0),
    reference=reference,
    differentiated="Loss",
)

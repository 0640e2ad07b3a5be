import numpy as np

from legacy_tests.samples import HALVES, nan, sample
from minigraph import _C_ops
from minigraph.testing import Case, op_cases

TestSgd = op_cases(
    "sgd",
    _C_ops.sgd_,
    Case(Param=(3, 4), Grad=(3, 4), LearningRate=[0.3]).fixed_sizes(),
    Case(Param=(5,), Grad=(5,), LearningRate=np.float32(0.3)).on("float64", "bfloat16"),
    Case(Param=(5,), Grad=(5,), LearningRate=np.float64(0.3)).on("float32"),
    Case("no overflow midway", Param=[6e4], Grad=[4e4], LearningRate=np.float32(2)).on("float16"),
    *(Case(Param=shape, Grad=shape, LearningRate=0.3) for shape in [(), (2, 0)]),
    reference=lambda Param, Grad, LearningRate: Param - LearningRate.item() * Grad,
)

# Far enough from the defaults that each changes the result in every dtype.
NUMBERS = {"beta1": 0.7, "beta2": 0.6, "epsilon": 0.3}
THIRDS = {name: number / 3 for name, number in NUMBERS.items()}
START = {"Moment1": [0] * 3, "Moment2": [0] * 3, "Beta1Pow": [0.9], "Beta2Pow": [0.999]}


def adam_step(beta1=0.9, beta2=0.999, epsilon=1e-8, amsgrad=False, **given):
    """As Kingma and Ba write it, which is not how the kernel arranges it."""
    first = beta1 * given["Moment1"] + (1 - beta1) * given["Grad"]
    second = beta2 * given["Moment2"] + (1 - beta2) * given["Grad"] ** 2
    unbiased_first = first / (1 - given["Beta1Pow"].item())
    peak = np.maximum(second, given["Moment2Max"]) if amsgrad else second
    unbiased_second = peak / (1 - given["Beta2Pow"].item())
    step = given["LearningRate"].item() * unbiased_first / (np.sqrt(unbiased_second) + epsilon)
    is_shared = given.get("use_global_beta_pow")
    new = {
        "ParamOut": given["Param"] - step,
        "Moment1Out": first,
        "Moment2Out": second,
        "Moment2MaxOut": peak if amsgrad else np.zeros(0),
        "Beta1PowOut": np.zeros(0) if is_shared else given["Beta1Pow"] * beta1,
        "Beta2PowOut": np.zeros(0) if is_shared else given["Beta2Pow"] * beta2,
    }
    return {s: given[s.removesuffix("Out")] for s in new} if given.get("SkipUpdate") else new


def positive(shape, over=1):
    return lambda dtype: (abs(sample(shape)) / over).astype(dtype)


def midway(label, shape=(3, 4), **changes):
    """A step that has others before it."""
    moments = {"Param": shape, "Grad": shape, "Moment1": shape, "Moment2": positive(shape)}
    numbers = {"LearningRate": [0.4], "Beta1Pow": [0.49], "Beta2Pow": [0.36]}
    return Case(label, **moments | numbers | changes).fixed_sizes()


def with_float32_state():
    moments = {"Moment1": lambda _: sample((3, 4), "float32")}
    moments["Moment2"] = lambda _: abs(sample((3, 4), "float32"))
    numbers = {"LearningRate": 0.4, "Beta1Pow": 0.49, "Beta2Pow": 0.36}
    numbers = {slot: np.float32([number]) for slot, number in numbers.items()}
    return midway("float32 state", **moments, **numbers, **NUMBERS)


def overridden(*names):
    tensors = {f"{name.title()}Tensor": [THIRDS[name]] for name in names}
    return midway(" ".join(tensors), **tensors, **NUMBERS).means(**{n: THIRDS[n] for n in names})


def skippable(label, flag, shape=(3, 4), **changes):
    peak = positive(shape, over=9)
    return midway(label, shape, SkipUpdate=flag, Moment2Max=peak, amsgrad=True, **changes)


PEAK = {"Moment2Max": positive((3, 4))}

TestAdam = op_cases(
    "adam",
    _C_ops.adam_,
    midway("midway", **NUMBERS),
    midway("defaults"),
    with_float32_state().on(HALVES),
    *(midway(f"shape {shape}", shape, **NUMBERS) for shape in [(), (2, 0)]),
    midway("nan in the state spreads", (2,), Moment2=[nan, 1]),
    midway("a square beyond float16", (1,), Grad=[1000]).on("float16"),
    midway("gradients as small as epsilon", (3,), Grad=[0, 1e-8, -1], **START),
    midway("only epsilon divides", Moment2=np.zeros((3, 4), "float32"), beta2=1.0, epsilon=1e-12),
    *map(overridden, NUMBERS),
    overridden(*NUMBERS),
    midway("amsgrad", amsgrad=True, **PEAK, **NUMBERS).on("float64", "float16"),
    midway("amsgrad off", amsgrad=False, **PEAK, **NUMBERS),
    midway("shared powers are not updated", use_global_beta_pow=True),
    skippable("skipped", [True]),
    skippable("not skipped", [False]),
    skippable("skipped 0-D", [True], ()),
    skippable("skipped empty", [True], (0, 2)),
    midway("skipping keeps a nan", (1,), Param=[nan], SkipUpdate=True).gives([nan]),
    reference=adam_step,
)

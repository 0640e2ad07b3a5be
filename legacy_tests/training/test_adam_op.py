import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, HALVES, cases, each, precise, sample
from minigraph.testing import OpTest

# Far enough from the defaults that each changes the result in every dtype.
NUMBERS = {"beta1": 0.7, "beta2": 0.6, "epsilon": 0.3}


def adam_step(inputs, beta1=0.9, beta2=0.999, epsilon=1e-8, amsgrad=False):
    """As Kingma and Ba write it, which is not how the kernel arranges it."""
    given = {slot: precise(array) for slot, array in inputs.items()}
    first = beta1 * given["Moment1"] + (1 - beta1) * given["Grad"]
    second = beta2 * given["Moment2"] + (1 - beta2) * given["Grad"] ** 2
    unbiased_first = first / (1 - given["Beta1Pow"].item())
    peak = np.maximum(second, given["Moment2Max"]) if amsgrad else second
    unbiased_second = peak / (1 - given["Beta2Pow"].item())
    step = given["LearningRate"].item() * unbiased_first / (np.sqrt(unbiased_second) + epsilon)
    return {
        "ParamOut": given["Param"] - step,
        "Moment1Out": first,
        "Moment2Out": second,
        "Moment2MaxOut": peak if amsgrad else np.zeros(0),
        "Beta1PowOut": given["Beta1Pow"] * beta1,
        "Beta2PowOut": given["Beta2Pow"] * beta2,
    }


def midway(shape=(3, 4), dtype="float64", state_dtype=None):
    """The inputs of a step that has others before it."""
    state_dtype = state_dtype or dtype
    return {
        "Param": sample(shape, dtype),
        "Grad": sample(shape, dtype),
        "LearningRate": np.array([0.4], state_dtype),
        "Moment1": sample(shape, state_dtype),
        "Moment2": np.abs(sample(shape, state_dtype)),
        "Beta1Pow": np.array([0.49], state_dtype),
        "Beta2Pow": np.array([0.36], state_dtype),
    }


class TestAdam(OpTest):
    op_type = "adam"
    python_api = paddle._C_ops.adam_

    def check(self, inputs, **attrs):
        self.inputs, self.attrs, self.outputs = inputs, attrs, adam_step(inputs, **attrs)
        self.check_output()

    def test_nan_in_the_state_spreads_to_the_parameter(self):
        self.inputs = midway((2,)) | {"Moment2": np.array([np.nan, 1.0])}
        self.outputs = adam_step(self.inputs)
        self.check_output(equal_nan=True)

    def test_defaults(self):
        self.check(midway())

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(midway(dtype=dtype), **NUMBERS)

    @each(HALVES)
    def test_float32_state_for(self, dtype):
        self.check(midway(dtype=dtype, state_dtype="float32"), **NUMBERS)

    def test_square_of_a_float16_gradient_does_not_overflow(self):
        self.check(midway((1,), "float16") | {"Grad": np.array([1000], "float16")})

    @cases(zero_d=((),), zero_size=((2, 0),))
    def test_shape(self, shape):
        self.check(midway(shape), **NUMBERS)

    def test_first_step_with_gradients_as_small_as_epsilon(self):
        start = {"Moment1": np.zeros(3), "Moment2": np.zeros(3), "Grad": np.array([0, 1e-8, -1])}
        powers = {"Beta1Pow": np.array([0.9]), "Beta2Pow": np.array([0.999])}
        self.check(midway((3,)) | start | powers)

    def test_a_second_moment_that_stays_zero_leaves_epsilon_to_divide(self):
        self.check(midway() | {"Moment2": np.zeros((3, 4), "float32")}, beta2=1.0, epsilon=1e-12)

    @cases(beta1=("beta1",), beta2=("beta2",), epsilon=("epsilon",), all=tuple(NUMBERS))
    def test_tensor_overrides_the_attribute(self, *names):
        numbers = {name: NUMBERS[name] / 3 for name in names}
        tensors = {f"{name.title()}Tensor": np.array([value]) for name, value in numbers.items()}
        self.inputs, self.attrs = midway() | tensors, NUMBERS
        self.outputs = adam_step(self.inputs, **NUMBERS | numbers)
        self.check_output()

    @cases(on=(True, "float64"), half=(True, "float16"), off=(False, "float64"))
    def test_amsgrad(self, amsgrad, dtype):
        peak = np.abs(sample((3, 4), dtype))
        self.check(midway(dtype=dtype) | {"Moment2Max": peak}, amsgrad=amsgrad, **NUMBERS)

    def test_shared_powers_are_not_updated(self):
        self.inputs, self.attrs = midway(), {"use_global_beta_pow": True}
        unwritten = {"Beta1PowOut": np.zeros(0), "Beta2PowOut": np.zeros(0)}
        self.outputs = adam_step(self.inputs) | unwritten
        self.check_output()

    @cases(skipped=(True, (3, 4)), taken=(False, (3, 4)), zero_d=(True, ()), empty=(True, (0, 2)))
    def test_skip_update(self, is_skipped, shape):
        state = midway(shape) | {"Moment2Max": np.abs(sample(shape)) / 9}
        self.inputs, self.attrs = state | {"SkipUpdate": np.array([is_skipped])}, {"amsgrad": True}
        stepped = adam_step(state, amsgrad=True)
        self.outputs = {s: state[s.removesuffix("Out")] for s in stepped} if is_skipped else stepped
        self.check_output()

    def test_a_skipped_step_keeps_a_nan(self):
        state = midway((1,)) | {"Param": np.array([np.nan])}
        self.inputs, self.outputs = state | {"SkipUpdate": np.array(True)}, {"ParamOut": [np.nan]}
        self.check_output(equal_nan=True)

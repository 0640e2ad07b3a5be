"""sgd and adam. In PIR they are pure: their results reach the scope through `set_parameter`."""

from collections.abc import Sequence
from typing import Any

from minigraph.kernels.creation import filling
from minigraph.kernels.training import optimizers
from minigraph.ops.toolkit import (
    NewAttr,
    NewInput,
    NewOutput,
    Scalar,
    Symbol,
    correspond,
    legacy_op,
    pir_op,
)


@legacy_op(
    "sgd",
    "ParamOut",
    differentiable=False,
    api_order="Param LearningRate Grad MasterParam multi_precision",
)
def legacy_sgd(Param: Symbol, LearningRate: Symbol, Grad: Symbol) -> Any:
    return optimizers.sgd(Param, Grad, LearningRate)


@pir_op(
    "pd_op.sgd_",
    "param_out",
    differentiable=False,
    api_order="param learning_rate grad master_param multi_precision",
)
def pir_sgd(param: Symbol, learning_rate: Symbol, grad: Symbol) -> Any:
    return optimizers.sgd(param, grad, learning_rate)


correspond(legacy_sgd, pir_sgd, param="Param", learning_rate="LearningRate", grad="Grad")

_SWITCHES = "lazy_mode min_row_size_to_use_multithread multi_precision use_global_beta_pow amsgrad"


def _adam(
    step: Sequence[Symbol],
    moments: Sequence[Symbol],
    peak: Symbol | None,
    powers: Sequence[Symbol],
    skip: Symbol | None,
    numbers: Sequence[Scalar],
    use_global_beta_pow: bool,
    amsgrad: bool,
) -> Any:
    """As in Paddle, a result that the switches leave unwritten is empty."""
    if amsgrad and peak is None:
        raise ValueError("amsgrad needs the largest second moment as an input")
    peaks = [peak] if amsgrad else []
    results = optimizers.adam(*step, *moments, peaks, *powers, *numbers)
    if skip:
        before = step[0], *moments, *powers, *peaks
        results = [optimizers.unless(skip, *pair) for pair in zip(before, results, strict=True)]
    param, moment1, moment2, beta1_pow, beta2_pow, *new_peak = results
    if use_global_beta_pow:
        beta1_pow, beta2_pow = (filling.full((0,), 0, power.dtype) for power in powers)
    peak = new_peak[0] if amsgrad else filling.full((0,), 0, moment2.dtype)
    return param, moment1, moment2, peak, beta1_pow, beta2_pow


@legacy_op(
    "adam",
    "ParamOut Moment1Out Moment2Out Moment2MaxOut Beta1PowOut Beta2PowOut",
    differentiable=False,
    api_order="Param Grad LearningRate Moment1 Moment2 Moment2Max? Beta1Pow Beta2Pow MasterParam "
    f"SkipUpdate Beta1Tensor|beta1 Beta2Tensor|beta2 EpsilonTensor|epsilon {_SWITCHES}",
)
def legacy_adam(
    Param: Symbol,
    Grad: Symbol,
    LearningRate: Symbol,
    Moment1: Symbol,
    Moment2: Symbol,
    Beta1Pow: Symbol,
    Beta2Pow: Symbol,
    Beta1Tensor: Symbol | None = None,
    Beta2Tensor: Symbol | None = None,
    EpsilonTensor: Symbol | None = None,
    Moment2Max: Symbol | None = None,
    SkipUpdate: Symbol | None = None,
    *,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    use_global_beta_pow: bool = False,
    amsgrad: bool = False,
) -> Any:
    state = (Moment1, Moment2), Moment2Max, (Beta1Pow, Beta2Pow)
    numbers = Beta1Tensor or beta1, Beta2Tensor or beta2, EpsilonTensor or epsilon
    step = Param, Grad, LearningRate
    return _adam(step, *state, SkipUpdate, numbers, use_global_beta_pow, amsgrad)


@pir_op(
    "pd_op.adam_",
    "param_out moment1_out moment2_out moment2_max_out beta1_pow_out beta2_pow_out",
    differentiable=False,
    api_order="param grad learning_rate moment1 moment2 moment2_max beta1_pow beta2_pow "
    f"master_param skip_update beta1 beta2 epsilon {_SWITCHES}",
)
def pir_adam(
    param: Symbol,
    grad: Symbol,
    learning_rate: Symbol,
    moment1: Symbol,
    moment2: Symbol,
    moment2_max: Symbol | None,
    beta1_pow: Symbol,
    beta2_pow: Symbol,
    skip_update: Symbol | None = None,
    beta1: Scalar = 0.9,
    beta2: Scalar = 0.999,
    epsilon: Scalar = 1e-8,
    *,
    use_global_beta_pow: bool = False,
    amsgrad: bool = False,
) -> Any:
    state = (moment1, moment2), moment2_max, (beta1_pow, beta2_pow)
    step, numbers = (param, grad, learning_rate), (beta1, beta2, epsilon)
    return _adam(step, *state, skip_update, numbers, use_global_beta_pow, amsgrad)


correspond(
    legacy_adam,
    pir_adam,
    param="Param",
    grad="Grad",
    learning_rate="LearningRate",
    moment1="Moment1",
    moment2="Moment2",
    moment2_max="Moment2Max",
    beta1_pow="Beta1Pow",
    beta2_pow="Beta2Pow",
    skip_update="SkipUpdate",
    beta1="Beta1Tensor|beta1",
    beta2="Beta2Tensor|beta2",
    epsilon="EpsilonTensor|epsilon",
    use_global_beta_pow="use_global_beta_pow",
    amsgrad="amsgrad",
)
legacy_adam.checkpoint(
    "a step may be skipped, the powers shared, and AMSGrad used",
    NewInput("SkipUpdate"),
    NewAttr("use_global_beta_pow", False),
    NewInput("Moment2Max"),
    NewOutput("Moment2MaxOut"),
    NewAttr("amsgrad", False),
)

_NO_MASTER_COPY = {"master_param": None, "multi_precision": False}
_FOR_SPARSE_GRADIENTS = {"lazy_mode": False, "min_row_size_to_use_multithread": 1000}
for _op in (legacy_sgd, pir_sgd):
    _op.stored(fixed=_NO_MASTER_COPY)
for _op in (legacy_adam, pir_adam):
    _op.stored(fixed=_NO_MASTER_COPY, ignored=_FOR_SPARSE_GRADIENTS)

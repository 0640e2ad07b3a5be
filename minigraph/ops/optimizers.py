"""sgd and adam. In PIR they are pure: their results reach the scope through `set_parameter`."""

from typing import Any

from minigraph.kernels import optimizers
from minigraph.ops.toolkit import Scalar, Tensor, correspond, legacy_op, pir_op


@legacy_op("sgd", "ParamOut", differentiable=False)
def legacy_sgd(Param: Tensor, LearningRate: Tensor, Grad: Tensor) -> Any:
    return optimizers.sgd(Param, Grad, LearningRate)


@pir_op("pd_op.sgd_", "param_out", differentiable=False)
def pir_sgd(param: Tensor, learning_rate: Tensor, grad: Tensor) -> Any:
    return optimizers.sgd(param, grad, learning_rate)


correspond(legacy_sgd, pir_sgd, param="Param", learning_rate="LearningRate", grad="Grad")


@legacy_op(
    "adam",
    "ParamOut Moment1Out Moment2Out Beta1PowOut Beta2PowOut",
    differentiable=False,
    api_order="Param Grad LearningRate Moment1 Moment2 Beta1Pow Beta2Pow "
    "Beta1Tensor|beta1 Beta2Tensor|beta2 EpsilonTensor|epsilon",
)
def legacy_adam(
    Param: Tensor,
    Grad: Tensor,
    LearningRate: Tensor,
    Moment1: Tensor,
    Moment2: Tensor,
    Beta1Pow: Tensor,
    Beta2Pow: Tensor,
    Beta1Tensor: Tensor | None = None,
    Beta2Tensor: Tensor | None = None,
    EpsilonTensor: Tensor | None = None,
    *,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
) -> Any:
    numbers = Beta1Tensor or beta1, Beta2Tensor or beta2, EpsilonTensor or epsilon
    return optimizers.adam(
        Param, Grad, LearningRate, Moment1, Moment2, Beta1Pow, Beta2Pow, *numbers
    )


@pir_op(
    "pd_op.adam_",
    "param_out moment1_out moment2_out beta1_pow_out beta2_pow_out",
    differentiable=False,
)
def pir_adam(
    param: Tensor,
    grad: Tensor,
    learning_rate: Tensor,
    moment1: Tensor,
    moment2: Tensor,
    beta1_pow: Tensor,
    beta2_pow: Tensor,
    beta1: Scalar = 0.9,
    beta2: Scalar = 0.999,
    epsilon: Scalar = 1e-8,
) -> Any:
    state = moment1, moment2, beta1_pow, beta2_pow
    return optimizers.adam(param, grad, learning_rate, *state, beta1, beta2, epsilon)


correspond(
    legacy_adam,
    pir_adam,
    param="Param",
    grad="Grad",
    learning_rate="LearningRate",
    moment1="Moment1",
    moment2="Moment2",
    beta1_pow="Beta1Pow",
    beta2_pow="Beta2Pow",
    beta1="Beta1Tensor|beta1",
    beta2="Beta2Tensor|beta2",
    epsilon="EpsilonTensor|epsilon",
)

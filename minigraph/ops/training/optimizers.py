"""sgd and adam. In PIR they are pure: their results reach the scope through `set_parameter`."""

import numpy as np

from minigraph.core.dtypes import FLOATS, float16, float64
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import (
    CaseView,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    NewAttr,
    NewInput,
    NewOutput,
    Symptom,
)
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.declaration import LegacyForm, Spelled, op
from minigraph.kernels.creation import filling
from minigraph.kernels.training import optimizers
from minigraph.tracing import Symbol, tensors_in

_NO_MASTER_COPY = {"master_param": None, "multi_precision": False}
_FOR_SPARSE_GRADIENTS = {"lazy_mode": False, "min_row_size_to_use_multithread": np.int64(1000)}
_SWITCHES = "lazy_mode min_row_size_to_use_multithread multi_precision use_global_beta_pow amsgrad"


@op(
    "sgd_",
    "param_out",
    dtypes=FLOATS,
    legacy=LegacyForm(
        api_order="Param LearningRate Grad MasterParam multi_precision", fixes=_NO_MASTER_COPY
    ),
    differentiable=False,
    api_order="param learning_rate grad master_param multi_precision",
    fixes=_NO_MASTER_COPY,
)
def sgd_op(param: Symbol, learning_rate: Symbol, grad: Symbol) -> Symbol:
    return optimizers.sgd(param, grad, learning_rate)


@op(
    "adam_",
    "param_out moment1_out moment2_out moment2_max_out beta1_pow_out beta2_pow_out",
    dtypes=FLOATS,
    legacy=LegacyForm(
        api_order="Param Grad LearningRate Moment1 Moment2 Moment2Max? Beta1Pow Beta2Pow "
        "MasterParam SkipUpdate Beta1Tensor|beta1 Beta2Tensor|beta2 EpsilonTensor|epsilon "
        + _SWITCHES,
        fixes=_NO_MASTER_COPY,
        ignores=_FOR_SPARSE_GRADIENTS,
    ),
    differentiable=False,
    api_order="param grad learning_rate moment1 moment2 moment2_max beta1_pow beta2_pow "
    f"master_param skip_update beta1 beta2 epsilon {_SWITCHES}",
    fixes=_NO_MASTER_COPY,
    ignores=_FOR_SPARSE_GRADIENTS,
    moment2_max=Spelled("Moment2Max", None),
    beta1="Beta1Tensor|beta1",
    beta2="Beta2Tensor|beta2",
    epsilon="EpsilonTensor|epsilon",
)
def adam_op(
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
) -> tuple[Symbol, ...]:
    """A result that the switches leave unwritten is empty."""
    if amsgrad and moment2_max is None:
        raise ValueError("amsgrad needs the largest second moment as an input")
    peaks = tensors_in(moment2_max) if amsgrad else ()
    moments, powers = (moment1, moment2), (beta1_pow, beta2_pow)
    results = optimizers.adam(
        param, grad, learning_rate, *moments, peaks, *powers, beta1, beta2, epsilon
    )
    if skip_update:
        pairs = zip((param, *moments, *powers, *peaks), results, strict=True)
        results = tuple(optimizers.unless(skip_update, old, new) for old, new in pairs)
    param, moment1, moment2, beta1_pow, beta2_pow, *new_peak = results
    if use_global_beta_pow:
        beta1_pow, beta2_pow = (filling.full((0,), 0, power.dtype) for power in powers)
    peak = new_peak[0] if amsgrad else filling.full((0,), 0, moment2.dtype)
    return param, moment1, moment2, peak, beta1_pow, beta2_pow


@sgd_op.saved_as
@adam_op.saved_as
def _(build: Build, op: object) -> None:
    """Paddle's ops have a further operand and result, for a master copy of the parameter."""
    raise NotImplementedError("a .json cannot hold an optimizer's step; save the forward program")


def _step(arguments: str, result: str, more_outputs: str = "") -> str:
    """An example of `adam`, in which nothing decays."""
    outputs = f"ParamOut Moment1Out Moment2Out Beta1PowOut Beta2PowOut {more_outputs}".split()
    return (
        f"legacy_op('adam', {' '.join(outputs)!r}, Param=float32(1), Grad=float32(1), "
        "LearningRate=float32(1), Moment1=float32(0), Beta1Pow=float32([0]), Beta2Pow=float32([0]),"
        f" beta1=0.0, beta2=0.0, epsilon=0.0, {arguments})[{outputs.index(result)}]"
    )


def _has_mixed_state(op: CaseView) -> bool:
    return any(
        x.dtype != op.Param.dtype for x in (op.Moment1, op.Moment2, op.Beta1Pow, op.Beta2Pow)
    )


adam_op.record(
    Checkpoint(
        "a step may be skipped, the powers shared, and AMSGrad used",
        NewInput("SkipUpdate"),
        NewAttr("use_global_beta_pow", False),
        NewInput("Moment2Max"),
        NewOutput("Moment2MaxOut"),
        NewAttr("amsgrad", False),
    ),
    Fault(
        "Adam's betas and `weight_decay` are narrowed to float32",
        "a float64 1 with gradient 1, after a step of `Adam(learning_rate=1.0, epsilon=1.0)`",
        paddle2="float64 [0.4999982714545578]",
        paddle3="float64 [0.4999982714545578]",
        minigraph="float64 [0.5]",
        # 1 - 0.999 loses three of a float32's digits.
        shows=(
            Symptom(
                "differs",
                lambda op: op.data_type is float64 and op.Beta2Tensor is None and op.beta2 > 0.99,
                results="ParamOut Moment2Out Moment2MaxOut",
                within=float16,
            ),
        ),
    ),
    Changed(
        (3, 0),
        "The op `adam` heeds `amsgrad`",
        _step(
            "Moment2=float32(0), Moment2Max=float32(4), amsgrad=True", "ParamOut", "Moment2MaxOut"
        ),
        before="float32 0",
        after="float32 0.5",
        shows=(Symptom("differs", lambda op: op.amsgrad, results="ParamOut Moment2MaxOut"),),
    ),
    Departure(
        "A result of `adam` that its switches leave unwritten is empty",
        _step("Moment2=float32(0), use_global_beta_pow=True", "Beta1PowOut"),
        paddle2="None",
        paddle3="float32 [0]",
        minigraph="float32 []",
        shows=(
            Symptom(
                "differs", lambda op: op.use_global_beta_pow, results="Beta1PowOut Beta2PowOut"
            ),
            Symptom("differs", lambda op: not op.amsgrad, results="Moment2MaxOut"),
        ),
    ),
    Departure(
        "Adam's state may have another float dtype than its parameter",
        _step("Moment2=float64(0)", "ParamOut"),
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 0",
        shows=(
            Symptom("refuses", _has_mixed_state, says="type of data we are trying to retrieve"),
        ),
    ),
)

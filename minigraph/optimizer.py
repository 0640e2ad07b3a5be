"""Optimizers, which append a backward graph and the ops that update each parameter."""

import warnings
from abc import ABC, abstractmethod

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.errors import require_default, unsupported, user_location
from minigraph.core.types import Shape, TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.block import OpLike
from minigraph.ir.common.operand import Operand, ProgramLike
from minigraph.ir.common.transaction import api
from minigraph.ir.context import default_startup_program, emit, program_guard, program_of
from minigraph.nn.initializer import Constant
from minigraph.ops.arguments import require_tensor
from minigraph.ops.creation.assign import overwrite
from minigraph.ops.math.binary import add
from minigraph.ops.math.scale import scale
from minigraph.ops.training.optimizers import adam_op, sgd_op
from minigraph.static.backward import append_backward
from minigraph.static.inputs import stored_variable
from minigraph.utils import unique_name

__all__ = ["SGD", "Adam", "Optimizer"]


class Optimizer(ABC):
    """`weight_decay` is L2's coefficient: that multiple of a parameter is added to its gradient."""

    def __init__(
        self,
        learning_rate: float = 0.001,
        parameters: object = None,
        weight_decay: float | None = None,
        grad_clip: None = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        require_default("grad_clip", grad_clip, None)
        require_default("multi_precision", multi_precision, False)
        self._learning_rate = kinds.accept("learning_rate", kinds.real, learning_rate)
        self._parameters = parameters
        self._weight_decay = kinds.accept("weight_decay", kinds.real, weight_decay or 0.0)

    def get_lr(self) -> float:
        return float(self._learning_rate)

    @api
    def minimize(
        self,
        loss: Operand,
        startup_program: ProgramLike | None = None,
        parameters: object = None,
        no_grad_set: object = None,
    ) -> tuple[list[OpLike], list[tuple[Operand, Operand]]]:
        """Add a training step to `loss`'s program. Returns the update ops, and the gradients."""
        program = program_of(require_tensor(loss, "loss"))
        if any(dim != 1 for dim in loss.shape):
            raise ValueError(f"the loss must have one element, but is {loss.type}; take its mean()")
        with program_guard(program):
            startup = startup_program or program.startup or default_startup_program()
        pairs = append_backward(
            loss, self._parameters if parameters is None else parameters, no_grad_set
        )
        if not pairs:
            message = "the loss depends on no trainable parameter; check stop_gradient"
            warnings.warn_explicit(message, UserWarning, *user_location())

        first_new = len(program.global_block().ops)
        rates: dict[DType, Operand] = {}
        with program_guard(program, startup), program.origins.in_role("optimize"):
            for parameter, gradient in pairs:
                dtype = _state_dtype(parameter)
                if dtype not in rates:
                    rates[dtype] = _state("learning_rate", dtype, (), self._learning_rate)
                factor = parameter.learning_rate_factor
                if self._weight_decay:
                    gradient = add(gradient, scale(parameter, self._weight_decay))
                self._update(
                    parameter,
                    gradient,
                    rates[dtype] if factor == 1 else scale(rates[dtype], factor),
                )
        return list(program.global_block().ops[first_new:]), pairs

    @abstractmethod
    def _update(self, parameter: Operand, gradient: Operand, rate: Operand) -> None: ...


class SGD(Optimizer):
    def _update(self, parameter: Operand, gradient: Operand, rate: Operand) -> None:
        overwrite(parameter, emit(sgd_op, parameter, rate, gradient))


class Adam(Optimizer):
    def __init__(
        self,
        learning_rate: float = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        parameters: object = None,
        weight_decay: float | None = None,
        grad_clip: None = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        name: str | None = None,
        *,
        amsgrad: bool = False,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, multi_precision)
        require_default("lazy_mode", lazy_mode, False)
        self._amsgrad = amsgrad
        for label, beta in (("beta1", beta1), ("beta2", beta2)):
            if isinstance(beta, Operand):
                raise unsupported(f"a tensor for Adam's {label}")
            if not 0 <= kinds.accept(label, kinds.real, beta) < 1:
                raise ValueError(f"{label} must be in [0, 1), but is {beta}")
        if not kinds.accept("epsilon", kinds.real, epsilon) >= 0:
            raise ValueError(f"epsilon cannot be negative, but is {epsilon}")
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon

    def _update(self, parameter: Operand, gradient: Operand, rate: Operand) -> None:
        name, dtype, shape = parameter.name, _state_dtype(parameter), parameter.type.shape
        state: list[Operand | None] = [
            _state(f"{name}_moment1", dtype, shape, 0.0),
            _state(f"{name}_moment2", dtype, shape, 0.0),
            _state(f"{name}_beta1_pow_acc", dtype, (1,), self._beta1),
            _state(f"{name}_beta2_pow_acc", dtype, (1,), self._beta2),
        ]
        peak = _state(f"{name}_moment2_max", dtype, shape, 0.0) if self._amsgrad else None
        state.insert(2, peak)
        numbers = self._beta1, self._beta2, self._epsilon
        results = emit(
            adam_op, parameter, gradient, rate, *state, None, *numbers, amsgrad=self._amsgrad
        )
        for target, result in zip((parameter, *state), results, strict=True):
            if target is not None:
                overwrite(target, result)


def _state_dtype(parameter: Operand) -> DType:
    """Never 16 bits, in which Adam's squared gradients would underflow."""
    return dtypes.float64 if parameter.dtype is dtypes.float64 else dtypes.float32


def _state(key: str, dtype: DType, shape: Shape, value: float) -> Operand:
    return stored_variable(
        unique_name.generate(key), TensorType(dtype, shape), Constant(value), "state"
    )

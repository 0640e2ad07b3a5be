"""What a program starts from: data that is fed, and variables that the scope keeps."""

from dataclasses import dataclass

from minigraph.core import dtypes
from minigraph.core.errors import lacking, require_default
from minigraph.core.types import OPEN, TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import Source, source_of
from minigraph.ir.common.transaction import api, update
from minigraph.ir.context import default_main_program, default_startup_program, program_guard
from minigraph.nn.initializer import Constant, Initializer, XavierUniform
from minigraph.utils import unique_name


@dataclass
class ParamAttr:
    """A parameter's name, its initializer, a factor on its learning rate, and whether it learns."""

    name: str | None = None
    initializer: Initializer | None = None
    learning_rate: float = 1.0
    regularizer: None = None
    trainable: bool = True

    def __post_init__(self) -> None:
        require_default("regularizer", self.regularizer, None)


def as_param_attr(attr: object) -> ParamAttr:
    if attr is None or isinstance(attr, str):
        return ParamAttr(name=attr)
    if isinstance(attr, Initializer):
        return ParamAttr(initializer=attr)
    if not isinstance(attr, ParamAttr):
        raise TypeError(f"expected a ParamAttr, an initializer or a name, but got {attr!r}")
    return attr


def _declare(name: str, type: TensorType, source: Source) -> Operand:
    """A new input; or, so that layers can share it, an equal one that has this name already."""
    program = default_main_program()
    if kinds.accept("name", kinds.string, name) not in program.names:
        return program.declare(name, type, source)
    existing = program.find(name)
    is_input = existing.is_data or existing.is_stored
    if not is_input or (source_of(existing), existing.type) != (source, type):
        raise ValueError(
            f"this program already has {existing!r}, so {name!r} cannot be {source} {type}"
        )
    return existing


@api
def data(name: str, shape: object, dtype: object = None, lod_level: int = 0) -> Operand:
    """A tensor that each run is fed. A dimension of -1 or None may have any size."""
    if lod_level:
        message = f"lod_level must be 0, as there are no ragged tensors, but is {lod_level}"
        raise lacking("LoD", ValueError(message))
    return _declare(name, TensorType(dtypes.or_default(dtype), kinds.open_shape(shape)), "data")


def stored_variable(
    name: str, type: TensorType, initializer: Initializer, source: Source
) -> Operand:
    """A variable that the startup program initialises, and the main program finds by name."""
    if OPEN in type.shape:
        raise ValueError(
            f"every dimension of {name!r} needs a size, but its shape is {list(type.shape)}"
        )
    if not isinstance(initializer, Initializer):
        raise TypeError(f"expected one of nn.initializer's classes, but got {initializer!r}")
    main, startup = default_main_program(), default_startup_program()
    if main is startup:
        raise ValueError(f"cannot create {name!r} in the startup program itself")
    variable = _declare(name, type, source)
    if name not in startup.names:
        with program_guard(startup, main):
            first_value = initializer.build(type)
        startup.rename(first_value, name)
        first_value.is_parameter, first_value.stops = variable.is_parameter, variable.stops
        startup.persist(first_value)
    elif startup.find(name).type != type:
        raise ValueError(
            f"the startup program already has {startup.find(name)!r}, which is not {type}"
        )
    update(main, "startup", startup)
    return variable


@api
def create_parameter(
    shape: object,
    dtype: object,
    name: str | None = None,
    attr: object = None,
    is_bias: bool = False,
    default_initializer: Initializer | None = None,
) -> Operand:
    """A tensor to train. A bias starts as zeros and any other by XavierUniform, unless told."""
    owner = name or unique_name.generate("create_parameter")
    settings = as_param_attr(name if attr is None else attr)
    return layer_parameter(owner, shape, dtype, settings, is_bias, default_initializer)


def layer_parameter(
    owner: str,
    shape: object,
    dtype: object,
    attr: object,
    is_bias: bool = False,
    default_initializer: Initializer | None = None,
) -> Operand:
    """A parameter that is named after its owner, unless `attr` names it."""
    settings = as_param_attr(attr)
    type = TensorType(dtypes.as_dtype(dtype), kinds.open_shape(shape))
    initializer = settings.initializer or default_initializer
    if initializer is None:
        initializer = Constant(0.0) if is_bias or not type.dtype.is_inexact else XavierUniform()
    full_name = settings.name or _unloaded_name(f"{owner}.{'b' if is_bias else 'w'}")
    parameter = stored_variable(full_name, type, initializer, "parameter")
    parameter.trainable = settings.trainable
    parameter.learning_rate_factor = settings.learning_rate
    return parameter


def _unloaded_name(stem: str) -> str:
    """A layer that is added to a loaded model must not take one of its parameters by chance."""
    while (name := unique_name.generate(stem)) in default_main_program().owner.names:
        pass
    return name


@api
def create_global_var(
    shape: object,
    value: float,
    dtype: object,
    persistable: bool = False,
    force_cpu: bool = False,
    name: str | None = None,
) -> Operand:
    """State that is not trained, such as a counter. The scope keeps it, `persistable` or not."""
    type = TensorType(dtypes.as_dtype(dtype), kinds.open_shape(shape))
    return stored_variable(
        name or unique_name.generate("global_var"), type, Constant(value), "state"
    )

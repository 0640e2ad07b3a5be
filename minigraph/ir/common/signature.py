"""An op's inputs and attributes, read off the function that says what it means."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from minigraph.core.errors import suggestion
from minigraph.ir.common import kinds
from minigraph.kernels.philox import Stream

REQUIRED: Any = inspect.Parameter.empty


class Parameter(NamedTuple):
    name: str
    kind: kinds.Kind
    default: Any
    is_attribute: bool


class Signature:
    """Positional parameters are inputs and keyword-only ones are attributes.

    A parameter `stream: Stream` is neither: it makes the op a random one.
    """

    def __init__(self, lower: Callable[..., Any]) -> None:
        self.parameters: dict[str, Parameter] = {}
        self.is_random = False
        for name, declared in inspect.signature(lower, eval_str=True).parameters.items():
            if declared.annotation is Stream:
                self.is_random = True
            elif kind := kinds.BY_ANNOTATION.get(declared.annotation):
                default = REQUIRED if declared.default is REQUIRED else kind(declared.default)
                is_attribute = declared.kind is declared.KEYWORD_ONLY
                self.parameters[name] = Parameter(name, kind, default, is_attribute)
            else:
                raise TypeError(
                    f"{lower.__name__}: annotate {name!r} as Tensor, Tensor | None, Tensors, "
                    "Scalar, IntArray, Ints, Numbers, DType, bool, int, float, complex or str"
                )
        everything = self.parameters.values()
        self.inputs = [p.name for p in everything if not p.is_attribute]
        self.attributes = [p.name for p in everything if p.is_attribute]
        self.differentiable = [p.name for p in everything if p.kind in kinds.DIFFERENTIABLE]

    def bind(self, args: Sequence[object], kwargs: Mapping[str, object]) -> dict[str, Any]:
        """Every parameter's checked value, in order. Attributes may follow inputs by position."""
        if len(args) > len(self.parameters):
            raise TypeError(f"takes {len(self.parameters)} arguments, but got {len(args)}")
        given = dict(zip(self.parameters, args, strict=False), **kwargs) if args else kwargs
        if not self.parameters.keys() >= kwargs.keys():
            name = next(name for name in kwargs if name not in self.parameters)
            raise ValueError(f"has no argument {name!r}; {suggestion(name, self.parameters)}")
        bound = {}
        try:
            for name, kind, default, is_attribute in self.parameters.values():
                if name in given:
                    bound[name] = kind(given[name])
                elif default is REQUIRED:
                    what = "attribute" if is_attribute else "input"
                    raise ValueError(f"the {what} {name!r} is missing")
                else:
                    bound[name] = default
        except kinds.WrongKind as expected:
            raise expected.of(name, given[name]) from None
        return bound

"""An op's inputs and attributes, read off its lowering."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from keyword import iskeyword
from typing import Annotated, Any, NamedTuple, Self, get_origin

from minigraph.core.errors import suggestion
from minigraph.ir.common import kinds
from minigraph.kernels.philox import Stream
from minigraph.runtime.unrolling import Unroller

REQUIRED = inspect.Parameter.empty


def unescaped(name: str) -> str:
    """Paddle's name for what Python must write as `lambda_`."""
    return name[:-1] if name.endswith("_") and iskeyword(name[:-1]) else name


class Parameter(NamedTuple):
    name: str
    kind: kinds.Kind
    default: object
    is_attribute: bool
    marks: tuple[object, ...] = ()
    """What `Annotated` says of its form in a file."""


class Bundle(NamedTuple):
    """A `NamedTuple` of attributes, or one escaped keyword, as a lowering's one argument."""

    name: str
    type: Callable[..., object]
    fields: tuple[str, ...]


class Signature:
    def __init__(
        self,
        parameters: Iterable[Parameter],
        is_random: bool = False,
        bundles: Sequence[Bundle] = (),
        can_unroll: bool = False,
    ) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters}
        self.is_random, self.bundles, self.can_unroll = is_random, bundles, can_unroll
        everything = self.parameters.values()
        self.inputs = [p.name for p in everything if not p.is_attribute]
        self.attributes = [p.name for p in everything if p.is_attribute]
        self.required = [p.name for p in everything if p.default is REQUIRED]
        self.differentiable = [p.name for p in everything if p.kind in kinds.DIFFERENTIABLE]

    @classmethod
    def of(cls, lower: Callable[..., object]) -> Self:
        """Positional parameters are inputs and keyword-only ones are attributes.

        A parameter `stream: Stream` is neither: it makes the op a random one. Nor is
        `unroller: Unroller | None = None`, which a branch or a loop gets when it is to be unrolled.
        """
        parameters, bundles, is_random, can_unroll = list[Parameter](), [], False, False
        for declared in _declared(lower):
            if declared.annotation is Stream:
                is_random = True
            elif declared.annotation == Unroller | None:
                can_unroll = True
            elif declared.annotation not in kinds.BY_ANNOTATION and _fields(declared.annotation):
                bundle = declared.annotation
                bundles.append(Bundle(declared.name, bundle, _fields(bundle)))
                parameters += [_parameter(bundle, field, True) for field in _declared(bundle)]
            else:
                is_attribute = declared.kind is declared.KEYWORD_ONLY
                parameters.append(_parameter(lower, declared, is_attribute))
                if (name := parameters[-1].name) != declared.name:
                    bundles.append(Bundle(declared.name, lambda value: value, (name,)))
        return cls(parameters, is_random, bundles, can_unroll)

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
            for name, kind, default, is_attribute, _ in self.parameters.values():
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

    def bundled(self, args: Mapping[str, object]) -> Mapping[str, object]:
        """`args` as the lowering takes them."""
        for name, bundle, fields in self.bundles:
            others = {key: value for key, value in args.items() if key not in fields}
            args = others | {name: bundle(*(args[field] for field in fields))}
        return args


def _declared(function: Callable[..., object]) -> Iterator[inspect.Parameter]:
    return iter(inspect.signature(function, eval_str=True).parameters.values())


def _fields(annotation: object) -> tuple[str, ...]:
    return getattr(annotation, "_fields", ())


def _parameter(
    owner: Callable[..., object], declared: inspect.Parameter, is_attribute: bool
) -> Parameter:
    annotation, notes = declared.annotation, tuple[Any, ...]()
    if get_origin(annotation) is Annotated:
        annotation, notes = annotation.__origin__, annotation.__metadata__
    kind = next(filter(callable, notes), None) or kinds.BY_ANNOTATION.get(annotation)
    if kind is None:
        raise TypeError(
            f"{owner.__name__}: annotate {declared.name!r} as Tensor, Tensor | None, Tensors, "
            "Scalar, IntArray, Ints, Numbers, DType, bool, int, float, complex or str"
        )
    default = REQUIRED if declared.default is REQUIRED else kind(declared.default)
    marks = tuple(note for note in notes if note is not kind)
    return Parameter(unescaped(declared.name), kind, default, is_attribute, marks)

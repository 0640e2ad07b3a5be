"""An OpTest's fields, checked and put in one form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.errors import lacking, suggestion
from minigraph.core.types import HostArray
from minigraph.ir.common import kinds
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.legacy.definition import slot_label
from minigraph.kernels.math.unary import convert
from minigraph.testing.bfloat16 import as_array


class Fed(NamedTuple):
    """Stands for the tensor that is fed under this name."""

    name: str


@dataclass(frozen=True)
class OpCase:
    definition: LegacyOp
    feed: dict[str, HostArray]
    inputs: dict[str, Fed | list[Fed]]
    attrs: dict[str, Any]
    output_slots: dict[str, str | list[str]]
    """The names of the variables in every output slot, whether the test mentions it or not."""
    expected: dict[str, HostArray]
    python_api: Callable[..., Any] | None
    api_outputs: list[str]
    """The slots that `python_api` returns, if the test says."""
    is_composite: bool = False
    """Whether `python_api` builds the legacy program too, which has other ops beside this one."""
    stray: dict[str, object] = field(default_factory=dict)
    """Attributes that the op does not have. Only a parameter of `python_api` can ask for one."""
    open_inputs: frozenset[str] = frozenset()
    """Those that are declared with every size open."""

    @classmethod
    def of(cls, test: Any) -> "OpCase":
        for name in ("op_type", "outputs"):
            if not getattr(test, name, None):
                raise AssertionError(f"set self.{name} before the check, usually in setUp")
        definition = LegacyOp.named(test.op_type)
        feed: dict[str, HostArray] = {}
        expected: dict[str, HostArray] = {}
        inputs = {
            slot: list(map(Fed, names)) if isinstance(names, list) else Fed(names)
            for slot, names in collect(getattr(test, "inputs", None) or {}, feed).items()
        }
        attrs = {
            name: _attribute(definition, name, value, feed)
            for name, value in (getattr(test, "attrs", None) or {}).items()
        }
        is_composite = getattr(test, "composite", False)
        slots = list(test.outputs if is_composite else map(slot_label, definition.outputs))
        for slot in test.outputs.keys() - set(slots):
            raise ValueError(f"{test.op_type} has no output {slot!r}; {suggestion(slot, slots)}")
        output_slots = {slot: slot for slot in slots} | collect(test.outputs, expected)
        # Paddle's tests of adam and sgd name a result here that their op does not have.
        api_outputs = list(getattr(test, "python_out_sig", None) or ())
        if not set(api_outputs) <= {*slots, *expected}:
            api_outputs = []
        api = unbound_api(test)
        return cls(
            definition, feed, inputs, attrs, output_slots, expected, api, api_outputs, is_composite
        )

    @property
    def dtype(self) -> DType:
        """That of the op's first input of data or, if it needs none, of its first output."""
        parameters = self.definition.signature.parameters.values()
        first = next(p for p in parameters if p.kind is not kinds.predicate)
        if self.is_composite:
            return dtypes.as_dtype(next(iter(self.expected.values())).dtype)
        is_required = not first.is_attribute and first.default is REQUIRED
        names = self.input_names(slot_label(first.name)) if is_required else []
        array = self.feed[names[0]] if names else next(iter(self.expected.values()))
        return dtypes.as_dtype(array.dtype)

    @property
    def is_random(self) -> bool:
        return self.definition.signature.is_random

    def input_names(self, names: object) -> list[str]:
        return _variables("input", names, {s: _names(fed) for s, fed in self.inputs.items()})

    def output_names(self, names: object) -> list[str]:
        return _variables("output", names, {s: _names(n) for s, n in self.output_slots.items()})

    def in_double(self) -> "OpCase":
        """The same case with every float and complex number at double precision."""
        doubles = dict.fromkeys(dtypes.FLOATS, dtypes.float64)
        return self.converted(doubles | {dtypes.complex64: dtypes.complex128})

    def converted(self, changes: Mapping[DType, DType]) -> "OpCase":
        """The same case with other dtypes in its inputs and attributes."""
        feed = dict(self.feed)
        for name, array in feed.items():
            if (target := changes.get(dtypes.as_dtype(array.dtype))) is not None:
                feed[name] = _frozen(convert(array, target))
        attrs = {name: changes.get(t, t) for name, t in self._dtype_attributes().items()}
        return replace(self, feed=feed, attrs=self.attrs | attrs)

    def dtypes_named(self) -> set[DType]:
        """The dtypes that the attributes ask for or, if they ask for none, those of the inputs."""
        asked = set(self._dtype_attributes().values())
        return asked or {dtypes.as_dtype(array.dtype) for array in self.feed.values()}

    def _dtype_attributes(self) -> dict[str, DType]:
        if self.is_composite:
            return {}
        parameters = [p for p in self.definition.signature.parameters.values() if is_dtype(p.kind)]
        values = {p.name: p.kind(self.attrs.get(p.name, p.default)) for p in parameters}
        return {name: dtype for name, dtype in values.items() if dtype is not None}


def is_dtype(kind: kinds.Kind) -> bool:
    return kind in (dtypes.as_dtype, kinds.optional_dtype)


def unbound_api(test: object) -> Callable[..., Any] | None:
    """A function set on the class has been bound as a method, which it is not meant to be."""
    api: Callable[..., Any] | None = getattr(test, "python_api", None)
    if isinstance(api, MethodType) and api.__self__ is test:
        return api if api.__func__.__code__.co_varnames[:1] == ("self",) else api.__func__
    return api


def _frozen(values: Any) -> HostArray:
    """Read-only, so that a kernel which writes to its input fails."""
    array = np.asarray(as_array(values), order="C").view()
    array.flags.writeable = False
    return array


def collect(slots: Mapping[str, Any], arrays: dict[str, HostArray]) -> dict[str, str | list[str]]:
    """The variable names in each slot. Their arrays go into `arrays`."""
    names: dict[str, str | list[str]] = {}
    for slot, held in slots.items():
        if isinstance(held, tuple):
            raise _ragged(slot)
        is_list = isinstance(held, list) and all(isinstance(entry, tuple) for entry in held)
        for name, values in held if is_list else [(slot, held)]:
            if isinstance(values, tuple):
                raise _ragged(name)
            if name in arrays:
                raise ValueError(f"two arrays are named {name!r}")
            arrays[name] = _frozen(values)
        names[slot] = [name for name, _ in held] if is_list else slot
    return names


def _ragged(name: str) -> ValueError:
    error = ValueError(f"{name} is an (array, lod) pair, but there are no ragged tensors")
    return lacking("LoD", error)


def _attribute(definition: LegacyOp, name: str, value: Any, feed: dict[str, HostArray]) -> Any:
    """An array given for an attribute that may be a tensor becomes one."""
    parameter = definition.signature.parameters.get(name)
    if parameter is None or parameter.kind not in (kinds.scalar, kinds.int_array):
        return value
    if isinstance(value, list | tuple):
        return [_fed_if_array(f"{name}{i}", item, feed) for i, item in enumerate(value)]
    return _fed_if_array(name, value, feed)


def _fed_if_array(name: str, value: Any, feed: dict[str, HostArray]) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    feed[name] = _frozen(value)
    return Fed(name)


def _names(held: Any) -> list[str]:
    items = held if isinstance(held, list) else [held]
    return [item.name if isinstance(item, Fed) else item for item in items]


def _variables(what: str, names: Any, slots: dict[str, list[str]]) -> list[str]:
    """Variable names, for a name or several, each of a slot or of a variable."""
    known = {name: [name] for variables in slots.values() for name in variables} | slots
    found = []
    for name in [names] if isinstance(names, str) else names or ():
        if name not in known:
            raise ValueError(f"this case has no {what} {name!r}; {suggestion(name, known)}")
        found += known[name]
    return found

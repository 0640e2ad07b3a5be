"""From a `Case` to the fields of an `OpTest`, and its checks."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from minigraph.core import dtypes
from minigraph.core.errors import suggestion
from minigraph.core.places import Place
from minigraph.core.types import HostArray
from minigraph.ir.common import kinds
from minigraph.ir.legacy import LegacyOp
from minigraph.migration.inventory import Port
from minigraph.testing import routes
from minigraph.testing.op_case import Fed, OpCase
from minigraph.testing.op_test import OpTest
from minigraph.testing.python_api import api_calls
from minigraph.testing.tables.rows import DTYPE, Case
from minigraph.testing.tables.samples import Sampler, as_data, precise
from minigraph.testing.tables.variations import variations

Held = HostArray | list[HostArray]

ON_DTYPES = "An op's `dtypes=`, by default all, must be those that its kernel takes."


@dataclass(frozen=True)
class TableOp:
    """What a table says of its op."""

    op: LegacyOp
    python_api: Callable[..., object] | None
    reference: Callable[..., object] | None
    sampler: Sampler
    differentiated: list[str]
    properties: Callable[..., object] | None

    def require_known_names(self, row: Case) -> None:
        """Else a slot that is misspelt, here or in the op, would pass for an attribute."""
        own, known = self.op.signature.parameters, self.op.names_in_paddle
        for name in () if row.error else row.arguments.keys() - known:
            raise ValueError(
                f"a case gives {name!r}, but {self.op.name} has no such slot or attribute; "
                f"{suggestion(name, own)}"
            )
        readers = [
            f for f in (self.reference, self.properties) if f and not isinstance(f, np.ufunc)
        ]
        if row.meant:
            read = [*own, *(name for f in readers for name in inspect.signature(f).parameters)]
            for name in row.meant.keys() - {*known, *read}:
                raise ValueError(
                    f"a case means {name!r}, which is neither an argument of {self.op.name} nor "
                    f"a named parameter of the reference; {suggestion(name, read)}"
                )

    def arguments(self, row: Case, dtype: str) -> tuple[dict[str, Held], dict[str, object]]:
        """Its slots and its attributes. Each call draws new data."""
        slots = {
            name: self._slot(name, given, dtype)
            for name, given in row.arguments.items()
            if name in self.op.signature.inputs
        }
        attrs = {n: dtype if v is DTYPE else v for n, v in row.arguments.items() if n not in slots}
        return slots, attrs

    def fields(self, row: Case, dtype: str) -> SimpleNamespace:
        """Those of an `OpTest`."""
        slots, attrs = self.arguments(row, dtype)
        return SimpleNamespace(
            op_type=self.op.name,
            python_api=row.python_api or self.python_api,
            inputs=with_names(slots),
            attrs=attrs,
            outputs=with_names(self._expected(row, slots, attrs, dtype)),
        )

    def data_slots(self, given: Collection[str]) -> list[str]:
        """Those that the op computes on, and not those that stand for an attribute."""
        data = {*self.op.signature.required, *Port(self.op).gradient_slots}
        return [slot for slot in self.op.signature.inputs if slot in data and slot in given]

    def _is_a_list(self, slot: str) -> bool:
        return self.op.signature.parameters[slot].kind is kinds.tensors

    def _slot(self, name: str, given: object, dtype: str) -> Held:
        if isinstance(given, list) and self._is_a_list(name):
            return [as_data(item, dtype, self.sampler) for item in given]
        return as_data(given, dtype, self.sampler)

    def _expected(
        self, row: Case, slots: dict[str, Held], attrs: dict[str, object], dtype: str
    ) -> dict[str, Held]:
        outputs: object = row.expected
        if row.error or (row.checker and not outputs):
            outputs = as_data(0, dtype)  # which nothing is compared with
        elif not outputs:
            if self.reference is None:
                raise ValueError("the table has no reference, so this case needs gives(...)")
            outputs = _called(self.reference, slots, attrs | (row.meant or {}))
        if not isinstance(outputs, Mapping):
            in_order = outputs if isinstance(outputs, tuple) else (outputs,)
            outputs = dict(zip(self.op.outputs, in_order, strict=False))
        return {slot: _held(given, dtype) for slot, given in outputs.items()}

    def _following(
        self, row: Case, case: OpCase, drawn: dict[str, HostArray]
    ) -> dict[str, HostArray]:
        assert self.properties
        slots: dict[str, Held] = {
            slot: [case.feed[x.name] for x in fed] if isinstance(fed, list) else case.feed[fed.name]
            for slot, fed in case.inputs.items()
        }
        attrs = {n: case.feed[n] if isinstance(v, Fed) else v for n, v in case.attrs.items()}
        outputs = _called(self.properties, slots | drawn, attrs | (row.meant or {})) or {}
        assert isinstance(outputs, Mapping)
        return {slot: np.asarray(x) for slot, x in outputs.items()}

    def check(self, test: OpTest, row: Case, dtype: str) -> None:
        try:
            self._check(test, row, dtype)
        except Exception:
            self._blame_the_declared_dtypes(row, dtype)
            raise

    def _blame_the_declared_dtypes(self, row: Case, dtype: str) -> None:
        """Without the reference, which may fail first on a dtype that nobody meant it for."""
        try:
            routes.build_legacy(OpCase.of(self.fields(row.raises(TypeError), dtype)))
        except Exception as error:  # for any other, the check's own failure stands
            is_declared = dtypes.as_dtype(dtype) in self.op.dtypes
            if is_declared and f"is {dtype}, but must be" in str(error):
                raise AssertionError(
                    f"{self.op.name} declares {dtype}, but refuses it. {ON_DTYPES}\n{error}"
                ) from None

    def _check(self, test: OpTest, row: Case, dtype: str) -> None:
        vars(test).update(vars(self.fields(row, dtype)))
        case = OpCase.of(test)
        # Optional slots hold sizes and axes, whose own length must be known.
        required = case.input_names([s for s in case.inputs if s in self.op.signature.required])
        data = [name for name in required if case.feed[name].dtype.name == dtype]
        test.variations = partial(variations, frozenset(() if row.has_fixed_sizes else data))
        test.open_inputs = frozenset(
            case.input_names(self.data_slots(row.arguments)) if row.has_open_sizes else ()
        )
        test.properties = partial(self._following, row, case) if self.properties else None
        if row.checker:
            test.check_output_customized(row.checker)
        else:
            has_nan = any((x != x).any() for x in case.expected.values())
            test.check_output(equal_nan=has_nan, **row.tolerance or {})
        self._check_gradients(test, row, case, dtype)

    def _check_gradients(self, test: OpTest, row: Case, case: OpCase, dtype: str) -> None:
        outputs = self.differentiated
        if row.given_gradients:
            expected = [
                x for held in row.given_gradients.values() for x in _listed(_held(held, dtype))
            ]
            results = [case.expected[name] for name in case.output_names(outputs)]
            weights = (
                [np.ones(x.shape) for x in results]
                if row.weights is None
                else _listed(_held(row.weights, dtype))
            )
            test.check_grad(
                list(row.given_gradients),
                outputs,
                user_defined_grads=expected,
                user_defined_grad_outputs=weights,
            )
            return

        def is_inexact(array: HostArray) -> bool:
            return dtypes.as_dtype(array.dtype).is_inexact

        slots = [
            slot
            for slot in Port(self.op).gradient_slots
            if slot in case.inputs and all(is_inexact(case.feed[n]) for n in case.input_names(slot))
        ]
        wanted = slots if row.wanted is None else list(row.wanted)
        is_smooth = is_inexact(next(iter(case.expected.values())))
        if wanted and is_smooth and not row.checker:
            test.check_grad(wanted, outputs, no_grad_set=sorted({*slots} - {*wanted}))

    def check_refusal(self, row: Case, dtype: str, place: Place) -> None:
        """By the legacy op, and by the API function under PIR."""
        assert row.error
        case = OpCase.of(self.fields(row, dtype))
        with pytest.raises(row.error, match=row.match):
            routes.build_legacy(case).run(place)
        if case.python_api:
            with pytest.raises(row.error, match=row.match):
                routes.build_pir(case, next(api_calls(case)), None).run(place)


def _called(
    function: Callable[..., object], slots: Mapping[str, Held], others: Mapping[str, object]
) -> object:
    """It gets, by name, those arguments that it has parameters for, with floats as doubles."""
    exact = {n: [*map(precise, x)] if isinstance(x, list) else precise(x) for n, x in slots.items()}
    given = {**exact, **others}
    with np.errstate(all="ignore"):
        if isinstance(function, np.ufunc):
            return function(*(given[name] for name in slots))
        parameters = inspect.signature(function).parameters
        if all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
            given = {name: value for name, value in given.items() if name in parameters}
        return function(**given)


def _held(given: object, dtype: str) -> Held:
    """A list of arrays is a slot of several tensors, a list of numbers is one, and () is none."""
    if isinstance(given, tuple) and not given:
        return []
    if isinstance(given, list) and any(isinstance(item, np.ndarray) for item in given):
        return [as_data(item, dtype) for item in given]
    return as_data(given, dtype)


def _listed(held: Held) -> list[HostArray]:
    return held if isinstance(held, list) else [held]


def with_names(slots: Mapping[str, object]) -> dict[str, object]:
    return {
        slot: [(f"{slot}{n}", x) for n, x in enumerate(held)] if isinstance(held, list) else held
        for slot, held in slots.items()
    }

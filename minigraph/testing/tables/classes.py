"""Making a test class of a table, with a method for each row and dtype."""

import inspect
import unittest
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np

from minigraph.core import dtypes
from minigraph.ir.legacy import LegacyOp
from minigraph.testing import routes
from minigraph.testing.op_case import OpCase
from minigraph.testing.op_test import OpTest
from minigraph.testing.tables.calls import TypedCall
from minigraph.testing.tables.cases import ON_DTYPES, TableOp
from minigraph.testing.tables.lost import note_made
from minigraph.testing.tables.onnx import TableScan
from minigraph.testing.tables.rows import Call, Case, Row
from minigraph.testing.tables.samples import Sampler, sample
from minigraph.testing.trial import get_places
from minigraph.testing.variants import by_one_route

Method = Callable[[OpTest], None]


class Table(OpTest):
    no_grad_check_reason = "each row says which gradients it has"
    calls: ClassVar[Sequence[TypedCall]]
    """For `make peers`."""
    tested: ClassVar[TableOp]
    cases: ClassVar[Sequence[Case]]
    """For `make search`."""


def op_cases(
    op_type: str,
    python_api: Callable[..., object] | None,
    *rows: Case | Call,
    reference: Callable[..., object] | None = None,
    sampler: Sampler = sample,
    differentiated: str = "",
    unchecked: str = "",
    properties: Callable[..., object] | None = None,
) -> type[Table]:
    """A test class for a legacy op. The first case runs in every dtype that the op declares.

    `reference` gives the outputs in NumPy, from slots and attributes by name. `sampler` makes the
    data for a shape. Gradients are those of the `differentiated` outputs, by default the first.
    Some case must check each output, but for `XShape` and those that are `unchecked`.

    A subject draws other numbers for a random op. So `properties` gets its outputs too, asserts
    what must hold of them, and may return, by slot, the outputs that follow from the others.
    """
    if not (python_api is None or callable(python_api)):
        raise TypeError("the op's API function, or None, must come before its rows")
    _require_rows(rows, Case, Call)
    op = LegacyOp.named(op_type)
    op.require_names("output", f"{differentiated} {unchecked}".split(), op.outputs)
    tested = TableOp(
        op, python_api, reference, sampler, differentiated.split() or [op.outputs[0]], properties
    )
    cases = [row for row in rows if isinstance(row, Case)]
    if not cases or cases[0].error:
        raise ValueError("a table needs a Case that the op takes, before any other")
    for row in cases:
        tested.require_known_names(row)
    first = cases[0] = cases[0] if cases[0].dtypes else cases[0].on(op.dtypes)
    usual = "float64" if dtypes.float64 in op.dtypes else op.dtypes[-1].name

    methods: dict[str, Method] = {}
    for row in cases:
        for dtype in row.dtypes or [usual]:
            _add(methods, row, dtype, _case_method(tested, row, dtype))
    if len(op.dtypes) < len(dtypes.ALL):
        methods["test_other_dtypes_are_refused"] = _dtypes_method(tested, first)
    if any(row.in_onnx is not None for row in cases):
        methods["test_onnx"] = _onnx_method(tested, cases, usual)
    if others := [slot for slot in op.outputs[1:] if slot not in ("XShape", *unchecked.split())]:
        methods["test_every_output_is_checked"] = _outputs_method(tested, cases, usual, others)
    calls = [row.with_api(python_api) for row in rows if isinstance(row, Call)]
    return _with_calls(op_type, methods, calls, op_type=op_type, tested=tested, cases=cases)


def api_cases(*rows: Call) -> type[Table]:
    """A test class for calls that belong to no one op."""
    _require_rows(rows, Call)
    return _with_calls("calls", {}, rows)


def _require_rows(rows: Sequence[object], *kinds: type[Row]) -> None:
    for number, row in enumerate(rows, 1):
        if isinstance(row, kinds):
            continue
        found = f"a {type(row).__name__}"
        if inspect.ismethod(row):
            found = f"the method {row.__name__}; call it: .{row.__name__}()"
        elif isinstance(row, Iterable) and not isinstance(row, str):
            found += "; unpack it with *"
        wanted = " or a ".join(kind.__name__ for kind in kinds)
        raise TypeError(f"row {number} must be a {wanted}, but is {found}")


def _with_calls(
    name: str, methods: dict[str, Method], rows: Sequence[Call], **fields: object
) -> type[Table]:
    every = [each for row in rows for each in row.expanded()]
    calls = [TypedCall(row, dtype) for row in every for dtype in row.dtypes or ["float32"]]
    for call in calls:
        _add(methods, call.row, call.dtype, _call_method(call))
    table = type(f"Table_{name}", (Table,), {**methods, **fields, "calls": calls})
    note_made(table)
    return table


def _add(methods: dict[str, Method], row: Row, dtype: str, method: Method) -> None:
    def names() -> Iterator[str]:
        yield (name := f"test_{row.name}{f'_{dtype}' if row.dtypes else ''}")
        yield from (f"{name}_{number}" for number in range(2, len(methods) + 2))

    methods[next(name for name in names() if name not in methods)] = method


def _case_method(tested: TableOp, row: Case, dtype: str) -> Method:
    @by_one_route("pir")
    def refusal(test: OpTest) -> None:
        for place in get_places():
            tested.check_refusal(row, dtype, place)

    return refusal if row.error else lambda test: tested.check(test, row, dtype)


def _call_method(call: TypedCall) -> Method:
    @by_one_route("pir")
    def method(test: OpTest) -> None:
        for place in get_places():
            call.check(place)

    return method


def _dtypes_method(tested: TableOp, row: Case) -> Method:
    @by_one_route("legacy")
    def method(test: unittest.TestCase) -> None:
        for dtype in (dtype.name for dtype in dtypes.ALL if dtype not in tested.op.dtypes):
            with np.errstate(all="ignore"):
                case = OpCase.of(tested.fields(row.raises(TypeError), dtype))
            why = f"the op does not declare {dtype}, but its kernel takes it. {ON_DTYPES}"
            with test.assertRaises(TypeError, msg=why):
                routes.build_legacy(case)

    return method


def _outputs_method(
    tested: TableOp, rows: Sequence[Case], usual: str, slots: Sequence[str]
) -> Method:
    @by_one_route("legacy")
    def method(test: OpTest) -> None:
        for slot in slots:
            assert any(
                row.checker or slot in tested.fields(row, _usual_for(row, usual)).outputs
                for row in rows
                if not row.error
            ), f'no case checks {slot}; have the reference return it, or say unchecked="{slot}"'

    return method


def _onnx_method(tested: TableOp, rows: Sequence[Case], usual: str) -> Method:
    @by_one_route("pir_translated")
    def method(test: OpTest) -> None:
        plain = "float32" if usual == "float64" else usual
        cases = [
            (row, OpCase.of(tested.fields(row, _usual_for(row, plain))))
            for row in rows
            if (not row.error and not row.checker) or row.in_onnx is not None
        ]
        TableScan(cases).run_test()

    return method


def _usual_for(row: Case, usual: str) -> str:
    return usual if not row.dtypes or usual in row.dtypes else row.dtypes[-1]

"""The first op at which two models differ, as a test of its own."""

from typing import Any

import jinja2
import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray, TensorType
from minigraph.ir import legacy
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import operands_in
from minigraph.ir.legacy.definition import slot_label
from minigraph.ir.rules import apply_rule
from minigraph.kernels.devices import HOST
from minigraph.models.arrays import as_npz
from minigraph.verify.findings import Incident
from minigraph.verify.recording import Side
from minigraph.verify.tolerances import Tolerance

TEST_FILE, ARRAYS_FILE = "test_first_difference.py", "first_difference.npz"


def reduced(incidents: list[Incident], tolerance: Tolerance) -> dict[str, bytes]:
    """By file name: a test that holds the op of each model to the first's result, and its data."""
    arrays = {"expected": incidents[0].result}
    cases = [_case(incident, side, arrays) for side, incident in zip("AB", incidents, strict=False)]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["repr"] = ascii
    source = environment.get_template("test.py.jinja").render(
        cases=cases, arrays_file=ARRAYS_FILE, tolerance=tolerance
    )
    return {ARRAYS_FILE: as_npz(arrays), TEST_FILE: source.encode()}


def _case(incident: Incident, side: str, arrays: dict[str, HostArray]) -> dict[str, object]:
    """An OpTest is a legacy op, so a PIR op goes through its rule. Adds the inputs to `arrays`."""
    program, definition = legacy.Program(), incident.definition
    feed: dict[str, HostArray] = {}

    def argument(value: Any, kind: kinds.Kind) -> object:
        if kind is kinds.int_array:
            items = value if isinstance(value, list) else np.ravel(value)
            return tuple(np.asarray(item).item() for item in items)
        if isinstance(value, list):
            return [argument(item, kind) for item in value]
        if not isinstance(value, np.ndarray):
            return value
        if kind is kinds.scalar:
            return value.item()
        feed[name := program.names.fresh("input")] = value
        return program.declare(name, TensorType(dtypes.as_dtype(value.dtype), value.shape), "data")

    parameters = definition.signature.parameters
    args = {name: argument(value, parameters[name].kind) for name, value in incident.args.items()}
    build = legacy.Builder(program.global_block())
    if isinstance(definition, legacy.LegacyOp):
        results = as_tuple(build(definition, **args))
    else:
        results = apply_rule(definition, build, args)
    variables = [v for each in results for v in operands_in(each, legacy.Variable)]
    result = variables[incident.result_index]
    op, write = next(
        (op, w) for op in program.global_block().ops for w in op.writes if w.variable is result
    )

    fetches = [*op.reads(), *(w.variable for w in op.writes if w.slot == write.slot)]
    values = Side(program, {}, {}).run(program.plan(fetches, HOST)[1], feed, HOST)
    keys = {variable: f"{side}{number}" for number, variable in enumerate(fetches)}
    arrays |= {
        keys[variable]: value
        for variable, value in zip(fetches, values, strict=True)
        if variable is not result
    }
    keys[result] = "expected"
    inputs = {
        slot_label(slot): [keys[v] for v in held] if isinstance(held, list) else keys[held]
        for slot in op.definition.signature.inputs
        if operands_in(held := op.args[slot])
    }
    written = [keys[w.variable] for w in op.writes if w.slot == write.slot]
    attributes = {
        n: v.name if isinstance(v, dtypes.DType) else v for n, v in op.all_attrs().items()
    }
    return {
        "side": side,
        "op": op.type,
        "inputs": inputs,
        "attributes": attributes,
        "outputs": {slot_label(write.slot): "expected" if write.position is None else written},
    }

"""An OpTest's fields as Paddle's harness reads them: it passes over what the op does not have."""

from collections.abc import Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from minigraph.ir.legacy import LegacyOp
from minigraph.ir.legacy.definition import slot_label
from minigraph.testing.as_paddle.visit import reach
from minigraph.testing.op_case import OpCase, unbound_api

STRAY = "a slot or attribute that the op does not have was passed over"


def known_attributes(definition: LegacyOp, attrs: Mapping[str, Any]) -> dict[str, Any]:
    known = definition.names_in_paddle - {*definition.signature.inputs}
    return {name: value for name, value in attrs.items() if name in known and value is not None}


def case_of(test: Any, notes: list[str]) -> OpCase:
    definition = LegacyOp.named(test.op_type)
    given = {name: getattr(test, name, None) or {} for name in ("inputs", "attrs", "outputs")}
    slots = {*map(slot_label, definition.signature.inputs)}
    in_paddle = {name for group in definition.api_order for name in group}
    for slot in given["inputs"].keys() & (in_paddle - definition.signature.parameters.keys()):
        if slot[0].isupper():
            reach(f"{definition.name}'s input {slot}")
    results = {*map(slot_label, definition.outputs)}
    kept = {
        "inputs": {slot: held for slot, held in given["inputs"].items() if slot in slots},
        "attrs": known_attributes(definition, given["attrs"]),
        "outputs": {slot: held for slot, held in given["outputs"].items() if slot in results},
    }
    stray = {
        (field, name): value
        for field, entries in given.items()
        for name, value in entries.items()
        if name not in kept[field] and value is not None
    }
    if given["outputs"] and not kept["outputs"]:
        raise ValueError(f"outputs has {list(given['outputs'])}, but the op has {sorted(results)}")
    notes += [f"{STRAY}: {name!r} in {field}" for field, name in stray]
    fields = SimpleNamespace(
        op_type=test.op_type,
        python_api=unbound_api(test),
        python_out_sig=getattr(test, "python_out_sig", None),
        **kept,
    )
    attributes = {name: value for (field, name), value in stray.items() if field == "attrs"}
    return replace(OpCase.of(fields), stray=attributes)

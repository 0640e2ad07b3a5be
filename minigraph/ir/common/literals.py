"""Attribute values as both printers write them."""

import json

from minigraph.ir.common.operand import Operand


def literal(value: object) -> str:
    if isinstance(value, Operand):
        return f"Var[{json.dumps(value.name, ensure_ascii=False)}]"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if value is None or isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, complex):
        return f"({value.real!r}{value.imag:+}j)"
    return str(value)

"""Which dtypes each release has a CPU kernel for."""

import json
import re
from collections.abc import Mapping

from minigraph.core import dtypes

_BY_C_TYPE = {
    "bool": dtypes.bool_,
    "uint8_t": dtypes.uint8,
    "int8_t": dtypes.int8,
    "int16_t": dtypes.int16,
    "int": dtypes.int32,
    "int64_t": dtypes.int64,
    "float16": dtypes.float16,
    "bfloat16": dtypes.bfloat16,
    "float": dtypes.float32,
    "double": dtypes.float64,
    "complex<float>": dtypes.complex64,
    "complex<double>": dtypes.complex128,
}
_PLAIN_ON_CPU = re.compile(r"data_type\[(?:.*::)?(.*?)\];.*Place\(cpu\).*PLAIN")


def table(keys: Mapping[str, Mapping[str, list[str]]]) -> bytes:
    """`keys` has each release's kernel keys by op, oldest release first."""
    lines = []
    for op in sorted({op for by_op in keys.values() for op in by_op}):
        changes, last = {}, ""
        for release, by_op in keys.items():
            found = {match[1] for key in by_op.get(op, ()) if (match := _PLAIN_ON_CPU.search(key))}
            names = " ".join(
                dtype.short_name for name, dtype in _BY_C_TYPE.items() if name in found
            )
            if names != last:
                changes[release.rpartition(".")[0]] = last = names
        if changes and not op.endswith(("_grad_grad", "_double_grad", "_triple_grad")):
            lines.append(f"{json.dumps(op)}: {json.dumps(changes)}")
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

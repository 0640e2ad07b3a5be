"""Writes what follows from the ops' declarations: stubs, an index, two pages and a snapshot.

With --check it writes nothing, and fails if one of them is out of date.
"""

import argparse
import ast
import importlib
import inspect
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

import minigraph
from minigraph.formats.listing import LEGACY_RELEASE
from minigraph.ir import fields
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Changed, Departure, Difference, Fault
from minigraph.ir.common.methods import METHODS
from minigraph.ir.common.on_demand import INDEX_FILE, OPS
from minigraph.ir.exports import EXPORTS, Home
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration.inventory import differences, forward_ops, signature_text
from tools.peers.programs import programs

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "minigraph"

# ruff drops those that a stub does not use.
_HEADER = """\
# Written by `make generated`.
from collections.abc import Iterator, Sequence

from minigraph.core.dtypes import DType
from minigraph.ir.common.kinds import IntsOrTensors, Numbers
from minigraph.ir.common.operand import Operand
from minigraph.ir.rules import ShapeOf
from minigraph.kernels.engines import Subgraph
from minigraph.ops.arguments import DTypeLike, IntsLike, ScalarLike, TensorLike
from minigraph.ops.control.flow_gradients import Region
from minigraph.tracing import Ints
"""

_FIELD_TYPES: dict[kinds.Kind, str] = {
    kinds.tensor: "Operand",
    kinds.predicate: "Operand",
    kinds.optional_tensor: "Operand | None",
    kinds.tensors: "list[Operand]",
    kinds.scalar: "float | Operand",
    kinds.int_array: "IntsOrTensors",
    kinds.ints: "Ints",
    kinds.numbers: "Numbers",
    kinds.region: "Region",
    kinds.optional_dtype: "DType | None",
}


def exports_stub(home: Home) -> tuple[Path, str]:
    """The module's own imports, and one for each function that is exported to it."""
    module = minigraph if home == "paddle" else importlib.import_module(f"minigraph.{home}")
    source = Path(str(module.__file__))
    lines = [_HEADER.splitlines()[0]]
    for statement in ast.parse(source.read_text("utf-8")).body:
        if isinstance(statement, ast.ImportFrom):
            names = (n for n in statement.names if (n.asname or n.name) in module.__all__)
            lines += [f"from {statement.module} import {ast.unparse(n)}" for n in names]
    for name in module.__all__:
        if isinstance(getattr(module, name), ModuleType):
            lines.append(f"from {module.__name__} import {name}")
    for name, function in EXPORTS[home].items():
        lines.append(f"from {function.__module__} import {function.__name__} as {name}")
    lines.append(f"__all__ = {module.__all__}")
    return source.with_suffix(".pyi"), "\n".join(re.sub(r"(\w+) as \1$", r"\1", x) for x in lines)


def methods_stub() -> Iterator[str]:
    yield _HEADER
    yield "from minigraph.ir.common.on_demand import Table"
    yield "METHODS: Table[str, object]"
    yield "def add_method(name: str, member: object) -> None: ..."
    yield "class Methods:"
    for name, member in sorted(METHODS.items()):
        if isinstance(member, property) and member.fget:
            yield f"    @property\n    {_as_method(name, member.fget)}"
        elif inspect.isfunction(member):
            overrides = "  # type: ignore[override]" if name in ("__eq__", "__ne__") else ""
            yield f"    {_as_method(name, member)}{overrides}"


def _as_method(name: str, function: Callable[..., object]) -> str:
    [declared] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(declared, ast.FunctionDef)
    assert declared.returns, f"{function.__name__} needs type annotations"
    declared.args.args[0] = ast.arg("self")
    return f"def {name}({ast.unparse(declared.args)}) -> {ast.unparse(declared.returns)}: ..."


def fields_stub() -> Iterator[str]:
    yield f"# ruff: noqa: E741\n{_HEADER}"
    for title in ("Legacy", "LegacyBackward", "Pir", "PirBackward"):
        yield f"class {title}:"
        for name, op in sorted(getattr(fields, title).in_use.items()):
            yield f"    class {name}:"
            yield from (f"        {field}" for field in _fields(op, title.endswith("Backward")))


def _fields(op: Definition, is_backward: bool) -> Iterator[str]:
    types = {kind: annotation for annotation, kind in kinds.BY_ANNOTATION.items()}
    for name, kind, *_ in op.signature.parameters.values():
        type = _FIELD_TYPES.get(kind) or getattr(types[kind], "__name__", None)
        yield f"{name}: {type}{' | ShapeOf' * (name == 'XShape')}"
    if is_backward:
        is_a_list = str(inspect.signature(op.lower).return_annotation).startswith("list")
        for name in op.outputs:
            yield f"{name}{op.grad_suffix}: {'list[Operand]' if is_a_list else 'Operand'}"
        if kinds.region in (p.kind for p in op.signature.parameters.values()):
            yield "is_wanted: list[bool]"
            yield from ["captured: list[Operand]"] if op.ir == "PIR" else []


def public_names(module: ModuleType) -> Iterator[tuple[str, list[str]]]:
    """Each public module from `module` down, with the other names in its `__all__`."""
    members = {name: getattr(module, name) for name in getattr(module, "__all__", ())}
    if names := [name for name, member in members.items() if not isinstance(member, ModuleType)]:
        yield module.__name__, names
    for member in members.values():
        if isinstance(member, ModuleType):
            yield from public_names(member)


def api_page(page: str) -> str:
    modules = [
        *public_names(minigraph),
        *public_names(importlib.import_module("minigraph.testing")),
    ]
    rows = [
        f"| `{module}` | `{'` `'.join(sorted(names))}` |\n"
        for module, names in sorted(dict(modules).items())
    ]
    methods = sorted(name for name in METHODS if not name.startswith("_"))
    page = re.sub(r"(^\| `minigraph[\w.]*` \| `.*\n)+", "".join(rows), page, flags=re.M)
    return re.sub(r"(?m)(?<=^\| A tensor's methods \| ).*", f"`{'` `'.join(methods)}` |", page)


def semantics_page(page: str) -> str:
    """With a table of each kind of history entry between its two comments."""
    for kind in (Changed, Fault, Departure):
        answers = (
            ["Since", "Before", "After"] if kind is Changed else ["2.6.2", "3.3.1", "minigraph"]
        )
        rows = [["Op", "Difference", "Example", *answers], ["---"] * 6]
        rows += [_row(entry, ops) for entry, ops in differences().items() if type(entry) is kind]
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        opening = f"<!-- {kind.__name__}: written by `make generated` -->"
        before, rest = page.split(opening)
        page = f"{before}{opening}\n\n{table}\n{rest[rest.index('<!-- end -->') :]}"
    return page


def _row(entry: Difference, ops: list[str]) -> list[str]:
    is_in_words = entry.example in (program.what for program in programs())
    start = [", ".join(ops), entry.what, entry.example if is_in_words else f"`{entry.example}`"]
    if isinstance(entry, Changed):
        where = "" if entry.before_in == LEGACY_RELEASE else "in {}.{}: ".format(*entry.before_in)
        return [*start, "{}.{}".format(*entry.release), where + entry.before, entry.after]
    return [*start, entry.paddle2, entry.paddle3, entry.minigraph]


def schemas(snapshot: str) -> str:
    """It only gains lines, since saved models rely on those that it has."""
    comments = [line for line in snapshot.splitlines() if line.startswith("#")]
    lines = {
        (line.split()[1].partition("(")[0], int(line.split()[0])): line
        for line in snapshot.splitlines()[len(comments) :]
    }
    for op in forward_ops(LegacyOp):
        lines.setdefault((op.name, op.version), f"{op.version} {signature_text(op)}")
    return "\n".join([*comments, *(line for _, line in sorted(lines.items()))]) + "\n"


def index(_: str) -> str:
    tables = [LegacyOp.registry, PirOp.registry, METHODS, *EXPORTS.values()]
    listed = {
        table.title: {name: at for name in table if (at := table.modules[name]).startswith(OPS)}
        for table in tables
    }
    return json.dumps(listed, indent=0, sort_keys=True) + "\n"


def _tidied(path: Path, stub: str) -> str:
    for command in (["check", "--fix-only"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(path)]
        stub = subprocess.run(ruff, input=stub, capture_output=True, text=True, check=True).stdout
    return stub


def generated() -> dict[Path, str]:
    stubs = dict(map(exports_stub, EXPORTS))
    stubs[PACKAGE / "ir/common/methods.pyi"] = "\n".join(methods_stub())
    stubs[PACKAGE / "ir/fields.pyi"] = "\n".join(fields_stub())
    pages = {
        INDEX_FILE: index,
        ROOT / "docs/api.md": api_page,
        ROOT / "docs/semantics.md": semantics_page,
        ROOT / "legacy_tests/op_schemas.txt": schemas,
    }
    return {path: _tidied(path, stub) for path, stub in stubs.items()} | {
        path: rewrite(path.read_text("utf-8")) for path, rewrite in pages.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.generate", description=__doc__)
    parser.add_argument("--check", action="store_true")
    only_checks = parser.parse_args().check
    files = generated()
    stale = [p for p, text in files.items() if not p.exists() or p.read_text("utf-8") != text]
    for path in stale:
        if only_checks:
            print(f"{path.relative_to(ROOT)} is out of date; run `make generated`")
        else:
            path.write_text(files[path], "utf-8")
            print(f"Wrote {path.relative_to(ROOT)}")
    return int(only_checks and bool(stale))


if __name__ == "__main__":
    sys.exit(main())

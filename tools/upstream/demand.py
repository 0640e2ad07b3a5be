"""Counts a checkout's OpTest methods by op, for the dashboard's ranking of missing ops."""

import argparse
import ast
import json
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from minigraph.core.files import write_whole
from minigraph.migration.dashboard.ranking import UPSTREAM_TESTS
from tools.upstream.files import files_of_tests

_METHOD = (
    "Written by `python -m tools.upstream.demand`, which reads the tests and runs nothing. Each "
    "test method of a top-level OpTest class, inherited or its own, counts for the op_type that "
    "the class or its nearest base sets to a literal. Classes that a function makes do not count."
)


class _Name(NamedTuple):
    module: str
    name: str


class _Class(NamedTuple):
    bases: list[_Name]
    op_type: str | None
    methods: set[str]


def tests_by_op(checkout: Path) -> Counter[str]:
    classes = dict(each for file in files_of_tests(checkout) for each in _classes(file))
    counts: Counter[str] = Counter()
    for name in classes:
        lineage = _lineage(name, classes)
        own = [classes[each] for each in lineage if each in classes]
        op = next((each.op_type for each in own if each.op_type), None)
        if op and any(each.name == "OpTest" for each in lineage):
            counts[op] += len({method for each in own for method in each.methods})
    return +counts


def _lineage(name: _Name, classes: dict[_Name, _Class]) -> list[_Name]:
    """A class and its ancestors, the nearest first."""
    found = [name]
    for each in found:
        found += (
            [base for base in classes[each].bases if base not in found] if each in classes else []
        )
    return found


def _classes(file: Path) -> Iterator[tuple[_Name, _Class]]:
    with warnings.catch_warnings(action="ignore"):  # of bad escapes in strings
        statements = ast.parse(file.read_bytes(), file).body
    imported = {
        alias.asname or alias.name: _Name((statement.module or "").rpartition(".")[2], alias.name)
        for statement in statements
        if isinstance(statement, ast.ImportFrom)
        for alias in statement.names
    }

    def resolved(base: ast.expr) -> _Name:
        module, _, name = ast.unparse(base).rpartition(".")
        return _Name(module, name) if module else imported.get(name, _Name(file.stem, name))

    for node in statements:
        if isinstance(node, ast.ClassDef):
            functions = (each.name for each in node.body if isinstance(each, ast.FunctionDef))
            methods = {name for name in functions if name.startswith("test")}
            bases = list(map(resolved, node.bases))
            yield _Name(file.stem, node.name), _Class(bases, _op_type(node), methods)


def _op_type(node: ast.ClassDef) -> str | None:
    for each in ast.walk(node):
        match each:
            case ast.Assign(
                [ast.Attribute(attr="op_type") | ast.Name("op_type")], ast.Constant(str(op))
            ):
                return op
    return None


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.upstream.demand", description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("source", help="what the dashboard calls it, as in OWNER/Paddle at COMMIT")
    options = parser.parse_args()
    try:
        counts = tests_by_op(options.checkout.expanduser())
    except SyntaxError as error:
        parser.error(f"{error.filename} is not Python: {error.msg}")
    if not counts:
        parser.error(f"{options.checkout} has no test/legacy_test with OpTests")
    source = f"OpTest methods in {options.source}"
    document = {"source": source, "method": _METHOD, "counts": dict(sorted(counts.items()))}
    write_whole({UPSTREAM_TESTS: f"{json.dumps(document, indent=1)}\n".encode()})
    print(f"Wrote {counts.total():,} tests of {len(counts)} ops to {UPSTREAM_TESTS}")


if __name__ == "__main__":
    main()

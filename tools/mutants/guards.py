"""Each `require` of each pass, removed."""

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import partial

from minigraph.passes import registry
from tools.mutants.edits import Edit

KIND = "pass guard"


def guard_edits() -> Iterator[Edit]:
    """A guard that several passes share counts for the first of its module."""
    patterns = {
        each.name: each.pattern.func if isinstance(each.pattern, partial) else each.pattern
        for each in reversed(registry.every_pass())
    }
    owners = {(f.__module__, f.__qualname__): name for name, f in patterns.items()}
    for module, first in {f.__module__: name for name, f in patterns.items()}.items():
        source = inspect.getsource(sys.modules[module])
        tests = (f"pir_tests/test_{module.rpartition('.')[2]}_passes.py",)
        for name, function in _functions(ast.parse(source)):
            for call in ast.walk(function):
                if isinstance(call, ast.Call) and ast.unparse(call.func) == "require":
                    yield Edit(
                        KIND,
                        f"{name} goes on though {ast.literal_eval(call.args[1])}",
                        f"{module}:{name}",
                        str(ast.get_source_segment(source, call)),
                        "pass",
                        tests,
                        owners.get((module, name), first),
                        may_crash=True,
                    )


def _functions(node: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, ast.AST]]:
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            yield from _functions(child, f"{child.name}.")
        elif isinstance(child, ast.FunctionDef):
            yield prefix + child.name, child

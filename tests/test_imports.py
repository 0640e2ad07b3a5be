"""No modules import each other in a cycle, even for type checking or inside a function."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import minigraph


def import_graph(root):
    paths = {
        ".".join(path.relative_to(root.parent).with_suffix("").parts): path
        for path in root.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in paths}

    def imports(name):
        for node in ast.walk(ast.parse(paths[name].read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                for alias in node.names:
                    yield member if (member := f"{base}.{alias.name}") in modules else base

    return {name.removesuffix(".__init__"): modules & set(imports(name)) for name in paths}


def test_the_package_has_no_import_cycle():
    graph = import_graph(Path(minigraph.__file__).parent)
    assert "minigraph.ir.common.operand" in graph["minigraph.ir.common.program"]
    TopologicalSorter(graph).prepare()  # raises, and lists the cycle


@pytest.mark.parametrize(
    "closing",
    ["if TYPE_CHECKING:\n    from p.a import A", "def f():\n    import p.a", "from . import a"],
)
def test_a_hidden_cycle_is_found(tmp_path, closing):
    (root := tmp_path / "p").mkdir()
    (root / "a.py").write_text("from p import b")
    (root / "b.py").write_text(closing)
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(root)).prepare()

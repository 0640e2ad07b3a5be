"""Only core/replacing.py changes files, so that its guarantees hold for every writer."""

import ast
import re
from pathlib import Path

import pytest

import minigraph
from minigraph.migration.results_file import read_run, write_run

PACKAGE = Path(minigraph.__file__).parent
WRITING = re.compile(
    r"(.*\.)?(write_text|write_bytes|touch|unlink|mkdir|rmdir|symlink_to|hardlink_to|chmod"
    r"|tofile|savez\w*|savetxt|extract|extractall|save_model|FileIO|FileHandler|memmap)"
    r"|os\.(open|fdopen|write|replace|rename|renames|remove|link|symlink|makedirs|truncate)"
    r"|(np|numpy|onnx)\.save|(json|pickle)\.dump|(shutil|tempfile)\.(?!which)\w+"
)
OPENING = re.compile(r"(.*\.)?(open|ZipFile|TarFile|GzipFile)")
HARMLESS = {
    "core/locks.py": {"os.open"},  # of a folder
    "models/arrays.py": {"zipfile.ZipFile", "archive.open", "np.save"},  # into memory
    "models/clients/checking.py": {"tempfile.TemporaryDirectory"},
    "peers/processes.py": {"tempfile.TemporaryFile"},  # a worker's output
    "testing/standin/compiler.py": {"tempfile.TemporaryDirectory"},
    "testing/subjects/reports.py": {"np.savez"},  # into memory
    "testing/subjects/subject.py": {"tempfile.TemporaryDirectory"},
}


def writers(source):
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        name = imported.get(spelled := ast.unparse(call.func), spelled)
        arguments = [*call.args, *(k.value for k in call.keywords if k.arg == "mode")]
        texts = [str(a.value) for a in arguments if isinstance(a, ast.Constant)]
        is_for_writing = any(re.fullmatch(r"[rbt]*[wax+][bt+]*([:|]\w*)?", text) for text in texts)
        # Strings and programs have these methods too, but with two arguments.
        is_a_move = name.endswith((".replace", ".rename")) and len(call.args) == 1
        if (
            WRITING.fullmatch(name)
            or (OPENING.fullmatch(name) and is_for_writing)
            or (is_a_move and not call.keywords)
        ):
            yield name


def test_no_other_module_writes_a_file():
    found = {
        path.relative_to(PACKAGE).as_posix(): set(writers(path.read_text(encoding="utf-8")))
        for path in PACKAGE.rglob("*.py")
    }
    assert "os.replace" in found.pop("core/replacing.py")
    assert {module: calls for module, calls in found.items() if calls} == HARMLESS


@pytest.mark.parametrize(
    "source",
    [
        *("open(p, 'w')", "p.open(mode='ab')", "Path(p).write_text(t)", "draft.replace(p)"),
        *("np.savez(p, x=x)", "from shutil import copy\ncopy(a, b)", "tarfile.open(p, 'w:gz')"),
    ],
)
def test_a_writer_is_noticed(source):
    assert len(list(writers(source))) == 1


def test_results_replace_only_earlier_results(tmp_path):
    run = read_run(Path(__file__).parent / "samples/results-v1.json")
    for _ in range(2):
        write_run(tmp_path / "results.json", run)
    assert read_run(tmp_path / "results.json") == run
    for content in ("def test_relu(): ...", '{"base_code": {"magic": "pir"}}'):
        (path := tmp_path / "mine").write_text(content)
        with pytest.raises(ValueError, match="is not a results file"):
            write_run(path, run)
        assert path.read_text() == content

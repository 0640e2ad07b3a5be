"""Finding a model's files, and saying what a file is when it is not what it should be."""

from pathlib import Path, PureWindowsPath

from minigraph.core.files import BadFile
from minigraph.formats import limits

SUFFIXES = {"legacy": ".pdmodel", "PIR": ".json"}
_OLD_NAMES = {"__model__": "__params__", "model": "params"}

_FOREIGN = {
    b"version https://git-lfs": "it is a Git LFS pointer; fetch the real file with `git lfs pull`",
    **dict.fromkeys(
        [b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"],
        "it is a pickle, such as a .pdparams checkpoint, and not part of an inference model; "
        "export one with paddle.jit.save or static.save_inference_model",
    ),
    b"PK\x03\x04": "it is a zip archive; unpack it first",
    b"\x1f\x8b": "it is a gzip archive; unpack it first",
}
_WEIGHTS_START = bytes(4)


def graph_file(model: Path, preferred_ir: str | None = None) -> Path:
    """The graph that a file, a prefix or a folder stands for."""
    if model.is_file():
        return model
    found = [path for suffix in SUFFIXES.values() if (path := Path(f"{model}{suffix}")).is_file()]
    if not found and model.is_dir():
        found = sorted(filter(is_graph, model.iterdir()))
    if len(found) > 1 and preferred_ir and len({path.stem for path in found}) == 1:
        found = [path for path in found if ir_of(path) == preferred_ir]
    if len(found) > 1:
        raise BadFile(model, f"it could mean {' or '.join(p.name for p in found)}; name the file")
    if found:
        return found[0]
    checkpoints = model.glob("*.pdparams") if model.is_dir() else [Path(f"{model}.pdparams")]
    for checkpoint in filter(Path.is_file, checkpoints):
        require_kind(checkpoint, "graph")
    what = "this folder has no" if model.is_dir() else "there is no such file, and no such"
    raise BadFile(model, f"{what} .pdmodel, PIR .json or __model__")


def is_graph(path: Path) -> bool:
    if path.name.startswith(".") or not path.is_file():
        return False
    if path.suffix != ".json":
        return path.suffix == ".pdmodel" or path.name in _OLD_NAMES
    is_small = path.stat().st_size <= limits.GRAPH_BYTES
    return weights_file(path).exists() or (is_small and b'"base_code"' in path.read_bytes())


def ir_of(graph: Path) -> str:
    return "PIR" if graph.suffix == ".json" else "legacy"


def weights_file(graph: Path) -> Path:
    """Where the weights are, if they are in one file."""
    old_name = _OLD_NAMES.get(graph.name)
    return graph.with_name(old_name) if old_name else graph.with_suffix(".pdiparams")


def parameter_file(graph: Path, name: str) -> Path:
    as_path = PureWindowsPath(name)  # which splits at either kind of slash
    if as_path.anchor or ".." in as_path.parts or "\0" in name:
        raise BadFile(graph, f"the name of its parameter {name!r} leads out of the model's folder")
    return graph.parent / name


def require_kind(path: Path, kind: str) -> None:
    """Refuse a file whose first bytes show that it is no "graph", or no "weights"."""
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise BadFile(path, "it is empty")
    for signature, cause in _FOREIGN.items():
        if start.startswith(signature):
            raise BadFile(path, cause)
    if kind == "graph" and start.startswith(_WEIGHTS_START):
        raise BadFile(path, "it holds parameters, not a graph; have two files been swapped?")
    if kind == "weights" and start.startswith((b"{", b"\n")):
        raise BadFile(path, "it holds a graph, not parameters; have two files been swapped?")
    if kind == "graph" and start.startswith(b"{") and ir_of(path) != "PIR":
        raise BadFile(path, "it holds JSON; if that is a PIR program, its name must end in .json")

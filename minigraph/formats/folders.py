"""Finding a model's files. A suffix may be in either case."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from minigraph.core.files import BadFile, read_json
from minigraph.formats import archives, limits, signatures
from minigraph.formats.stores import DISK, Store

SUFFIXES = {"legacy": ".pdmodel", "PIR": ".json"}
_OLD_NAMES = {"__model__": "__params__", "model": "params"}
_MOST_LISTED = 12


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Makes whatever goes wrong name the file."""
    try:
        yield
    except BadFile:
        raise
    except ValueError as error:
        raise BadFile(path, str(error)) from None
    except OSError as error:
        raise BadFile(path, f"cannot read it: {error.strerror}") from None


def graph_file(model: Path, preferred_ir: str | None = None, store: Store = DISK) -> Path:
    """The graph that a file, a prefix, a folder or an archive stands for."""
    if store.is_file(model):
        return model
    found = _with_prefix(model, store)
    if not found and store.is_folder(model):
        found = _graphs_in(model, store)
    if len(found) > 1 and preferred_ir and len({path.with_suffix("") for path in found}) == 1:
        found = [path for path in found if ir_of(path) == preferred_ir] or found
    if len(found) > 1:
        names = [p.name if store is DISK else str(p) for p in found[:_MOST_LISTED]]
        if len(found) > len(names):
            names.append(f"{len(found) - len(names)} more")
        raise BadFile(model, f"it could mean {' or '.join(names)}; name the file")
    if found:
        return found[0]
    others = store.files_in(model) if store.is_folder(model) else [Path(f"{model}.pdparams")]
    for checkpoint in (p for p in others if p.suffix == ".pdparams" and store.is_file(p)):
        with about(checkpoint), store.open(checkpoint) as file:
            signatures.require_graph(file.peek(64), "legacy")
    raise BadFile(model, f"{store.describe_lack(model)} .pdmodel, PIR .json or __model__")


def graphs_below(path: Path) -> list[Path]:
    """Every model at or below `path`, those in archives too.

    An archive that cannot be read is listed itself, so that opening it says why.
    """
    with about(path):
        everything = sorted(path.rglob("*")) if DISK.is_folder(path) else [path]
        found = []
        for each in everything:
            try:
                if archives.is_archive(each) or each == path:
                    found += _graphs_in(each, archives.store_of(each))
                elif is_graph(each):
                    found.append(each)
            except (ValueError, OSError):
                found.append(each)
        return found or [graph_file(path, store=archives.store_of(path))]


def _graphs_in(folder: Path, store: Store) -> list[Path]:
    return sorted(path for path in store.files_in(folder) if is_graph(path, store))


def _with_prefix(prefix: Path, store: Store) -> list[Path]:
    for spell in (str.lower, str.upper):
        paths = [Path(f"{prefix}{spell(suffix)}") for suffix in SUFFIXES.values()]
        if found := list(filter(store.is_file, paths)):
            return found if len(found) == 1 else [p for p in found if _is_program(p, store)]
    return []


def siblings(graph: Path) -> list[Path]:
    """The other graphs that would read the same file of weights."""
    suffixes = [spell(s) for s in SUFFIXES.values() for spell in (str.lower, str.upper)]
    found = filter(DISK.is_file, map(graph.with_suffix, suffixes))
    return [
        path
        for path in found
        if weights_file(path) == weights_file(graph)
        and not _is_same_file(path, graph)
        and _is_program(path, DISK)
    ]


def _is_same_file(path: Path, graph: Path) -> bool:
    """Some file systems ignore case."""
    return ir_of(path) == ir_of(graph) and graph.exists() and path.samefile(graph)


def is_graph(path: Path, store: Store = DISK) -> bool:
    if path.name.startswith(".") or not store.is_file(path):
        return False
    if ir_of(path) != "PIR":
        return path.suffix.lower() == ".pdmodel" or path.name in _OLD_NAMES
    # Beside weights that nothing else claims, it is their graph, however damaged.
    is_claimed = any(store.is_file(path.with_suffix(s)) for s in (".pdmodel", ".PDMODEL"))
    return (store.is_file(weights_file(path, store)) and not is_claimed) or _is_program(path, store)


def _is_program(path: Path, store: Store) -> bool:
    """False for a .json that holds something else, such as settings."""
    if ir_of(path) != "PIR":
        return True
    try:
        return store.size(path) <= limits.GRAPH_BYTES and b'"base_code"' in store.read(path)
    except BadFile:  # such as a link out of an archive
        return False


def require_no_other_json(graph: Path) -> None:
    """A prefix asks for a model to be replaced, and not for settings that have its name."""
    if DISK.is_file(graph) and not _is_program(graph, DISK):
        try:
            read_json(graph)
        except BadFile:  # it may be what is left of a model
            return
        raise BadFile(graph, "it holds other JSON than a model's; choose another name")


def ir_of(graph: Path) -> str:
    return "PIR" if graph.suffix.lower() == ".json" else "legacy"


def weights_file(graph: Path, store: Store = DISK) -> Path:
    """Where the weights are, if they are in one file."""
    if old_name := _OLD_NAMES.get(graph.name):
        return graph.with_name(old_name)
    usual, upper = graph.with_suffix(".pdiparams"), graph.with_suffix(".PDIPARAMS")
    return upper if not store.is_file(usual) and store.is_file(upper) else usual


def parameter_file(graph: Path, name: str) -> Path:
    as_path = PureWindowsPath(name)  # which splits at either kind of slash
    if as_path.anchor or ".." in as_path.parts or "\0" in name:
        raise BadFile(graph, f"the name of its parameter {name!r} leads out of the model's folder")
    return graph.parent / name

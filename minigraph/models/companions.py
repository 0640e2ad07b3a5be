"""The files beside a model that a deployment reads too, such as inference.yml."""

from pathlib import Path
from typing import NamedTuple

from minigraph.formats import archives, folders
from minigraph.formats.loading import SavedModel

_SETTINGS = ("inference.yml", "infer_cfg.yml", "deploy.yaml")
"""As PaddleOCR and PaddleX, PaddleDetection, and PaddleSeg name them."""
_OF_A_MODEL = (
    *(".pdmodel", ".pdiparams", ".pdiparams.info", ".pdparams", ".pdopt", "__params__"),
    *(".onnx", ".om", ".nb", ".safetensors", *archives.SUFFIXES),
)
"""A copy would be stale, and PaddleX would load some of these in place of the result."""


class Companions(NamedTuple):
    contents: dict[str, bytes]
    """By the file's name."""
    left_behind: list[str]
    """What else the model's folder has, but for its graph, its weights and hidden files."""


def companions_of(saved: SavedModel, named: Path) -> Companions:
    """All that is beside it, if `named` is its folder or an archive.

    A model that is named by its file may lie among anything, so only its own settings go with it.
    """
    store, folder = saved.store, saved.path.parent
    has_folder = store.is_folder(named) or isinstance(store, archives.Archive)
    own = {saved.path, *saved.weight_files()}
    carried, left_behind = [], []
    with folders.about(folder):
        for name in store.names_in(folder):
            path = folder / name
            is_related = has_folder or name in _SETTINGS or name.startswith(f"{saved.path.stem}.")
            if name.startswith(".") or path in own or not is_related:
                continue
            is_model = name.lower().endswith(_OF_A_MODEL) or folders.is_graph(path, store)
            if store.is_file(path) and not is_model:
                carried.append(path)
            else:
                left_behind.append(name if store.is_file(path) else f"{name}/")
    contents = {}
    for path in store.in_reading_order(carried):
        with folders.about(path):
            contents[path.name] = store.read(path)
    return Companions(dict(sorted(contents.items())), left_behind)

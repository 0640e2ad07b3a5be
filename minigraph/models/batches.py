"""Several models in one call: a folder for each, and the files that none may overwrite."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from minigraph.formats import archives, folders
from minigraph.formats.stores import DISK
from minigraph.models.destinations import Folder
from minigraph.models.options import Options

_ENDINGS = (*archives.SUFFIXES, *folders.SUFFIXES.values())
_SAYING_NOTHING = ("inference", "model", "__model__")


def planned(
    models: Sequence[Path], root: Folder, options: Options
) -> Iterator[tuple[Path, Folder, Options]]:
    """Each model, once, with a folder of its own."""
    distinct = list({os.path.abspath(model): model for model in models}.values())
    inputs = list(dict.fromkeys(path for model in distinct for path in _files_near(model)))
    for number, (model, name) in enumerate(zip(distinct, _folder_names(distinct), strict=True), 1):
        on_step = partial(_announce, options.on_step, f"{number} of {len(distinct)}, {name}")
        yield (
            model,
            Folder(root.path / name),
            options._replace(on_step=on_step, other_inputs=inputs),
        )


def _announce(on_step: Callable[[str], None], subject: str, step: str) -> None:
    on_step(f"{subject}: {step}")


def _folder_names(models: Sequence[Path]) -> list[str]:
    """det/ and det.tar give det. A clash takes in the folder above, as in v4-det, or a number."""
    paths = list(map(_telling_path, models))
    names: dict[str, str] = {}  # by their case-folded form, as some file systems ignore case
    for path in paths:
        name = path.name or "model"
        rivals = {p.parent for p in paths if p.name.casefold() == path.name.casefold()}
        if len(rivals) > 1 and path.parent.name:
            name = f"{path.parent.name}-{name}"
        spellings = itertools.chain([name], (f"{name}-{n}" for n in itertools.count(2)))
        free = next(each for each in spellings if each.casefold() not in names)
        names[free.casefold()] = free
    return list(names.values())


def _telling_path(model: Path) -> Path:
    path = Path(os.path.abspath(model))
    path = Path(*map(_stem, path.parts))
    return path.parent if path.name in _SAYING_NOTHING and not DISK.is_folder(model) else path


def _stem(name: str) -> str:
    ending = next((each for each in _ENDINGS if name.lower().endswith(each)), "")
    stem = name[: len(name) - len(ending)]
    return stem if stem.strip(".") else name


def _files_near(model: Path) -> list[Path]:
    """All that it may be read from. This opens nothing, as it may be large, or damaged."""
    try:
        return [model, *DISK.files_in(model if DISK.is_folder(model) else model.parent)]
    except OSError:  # which reading that model will report
        return [model]

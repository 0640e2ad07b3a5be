"""Where a command is to write, and the checks on that which it makes before it does any work."""

import os
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from minigraph.core.files import BadFile, require_writable, write_whole
from minigraph.formats import folders, pairs
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import Encoded
from minigraph.models import targets
from minigraph.models.companions import companions_of
from minigraph.models.targets import Target


class Folder(NamedTuple):
    """An output that is to hold a model under its source's name, with that one's companions."""

    path: Path


def as_output(text: str) -> Path | Folder:
    """A folder's name may have a dot, as in ppocr_v2.0_cls. But out.onxx is a slip."""
    path = Path(text)
    if not text:
        raise ValueError("the output's name is empty")
    if text.endswith(("/", os.sep)):
        return Folder(path)
    is_model = path.suffix.lower() in (target.suffix for target in targets.EVERY)
    has_suffix = re.fullmatch(r"\.[A-Za-z]+", path.suffix) and not os.path.isdir(path)
    return path if is_model or has_suffix else Folder(path)


def output_target(
    output: Path | Folder, name: str | None, choices: tuple[Target, ...] = targets.EVERY
) -> Target | None:
    """None if only the model can tell."""
    if isinstance(output, Folder):
        return None if name is None else targets.named(name, choices)
    return targets.for_file(output, name, choices)


@dataclass
class Destination:
    path: Path
    """Of the graph."""
    target: Target
    companions: dict[Path, bytes] = field(default_factory=dict)
    left_behind: list[str] = field(default_factory=list)

    @classmethod
    def in_folder(
        cls, folder: Path, target: Target, saved: SavedModel, named: Path
    ) -> "Destination":
        """`named` is the path by which the user gave the model."""
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise BadFile(folder, "it is not a folder")
        stem = saved.path.stem if saved.path.suffix else "inference"  # as PaddleX wants it
        path, found = folder / f"{stem}{target.suffix}", companions_of(saved, named)
        contents = {folder / name: content for name, content in found.contents.items()}
        return cls(path, target, contents, found.left_behind)

    @property
    def files(self) -> list[Path]:
        weights = [] if self.target is targets.ONNX else [folders.weights_file(self.path)]
        return [self.path, *weights, *self.companions]

    def require_no_rival(self) -> None:
        """Whatever loads a folder takes the first graph that it finds there."""
        for rival in folders.siblings(self.path) if self.target is not targets.ONNX else ():
            raise BadFile(
                rival,
                f"it could be loaded in place of {self.path.name}; "
                "choose another folder, or delete that model first",
            )

    def write(self, content: Encoded | bytes, force: bool) -> list[str]:
        """With its companions, or not at all. Returns the paths of the model's own files."""
        if isinstance(content, bytes):
            write_whole(self.companions | {self.path: content}, force)
            return [str(self.path)]
        path, graph, weights = content.path, content.graph, content.weights
        pairs.write_pair(
            path,
            graph,
            folders.weights_file(path),
            weights,
            force,
            content.check_shared_weights,
            self.companions,
        )
        return list(map(str, reversed(content.files)))


def require_free(
    outputs: Sequence[Path],
    sources: Iterable[SavedModel],
    other_inputs: Iterable[Path | None],
    force: bool,
) -> None:
    files = [path for saved in sources for path in (saved.path, *saved.weight_files())]
    refuse_to_overwrite(outputs, [*files, *filter(None, other_inputs)])
    for path in outputs:
        if os.path.isdir(path):
            raise BadFile(path, "it is a folder")
        require_writable(path, force)


def refuse_to_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    # An input that lies below a file is in that archive.
    files = (next(filter(os.path.isfile, path.parents), path) for path in inputs)
    taken = dict.fromkeys(map(_identity, files), "an input")
    for path in outputs:
        if (identity := _identity(path)) in taken:
            raise BadFile(path, f"it is also {taken[identity]}; choose another path")
        taken[identity] = "another output"


def _identity(path: Path) -> Hashable:
    """The inode knows a file under any spelling. One of several hard links is a file of its own."""
    if os.path.isfile(path) and (found := path.stat()).st_nlink == 1 and found.st_ino:
        return found.st_dev, found.st_ino
    return os.path.realpath(path)

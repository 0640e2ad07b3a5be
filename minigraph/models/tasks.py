"""One model on its way to an output: reading it, and writing what has become of it."""

from dataclasses import dataclass, replace
from pathlib import Path

from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import Encoded
from minigraph.models import targets
from minigraph.models.conversion import release_text
from minigraph.models.destinations import Destination, Folder, require_free
from minigraph.models.options import Options
from minigraph.models.results import Result
from minigraph.models.targets import Target

_SETTINGS = (".yml", ".yaml")


@dataclass
class Task:
    saved: SavedModel
    """After --outputs and --fix-shape."""
    destination: Destination
    options: Options
    warnings: list[str]
    """For a result that is written."""

    @classmethod
    def begun(
        cls, model: Path, output: Path | Folder, target: Target | None, options: Options
    ) -> "Task":
        """Without a target, it is the other IR. An output that is not free is refused at once."""
        options.on_step(f"Reading {model}")
        whole = SavedModel.at(model)
        target = target or targets.other_than(whole.listing.ir)
        if isinstance(output, Folder):
            destination = Destination.in_folder(output.path, target, whole, model)
        else:
            destination = Destination(output, target)
        originals = [whole.path.with_name(path.name) for path in destination.companions]
        inputs = [options.feed.path, *originals, *options.other_inputs]
        require_free(destination.files, [whole], inputs, options.force)
        if isinstance(output, Folder):
            destination.require_no_rival()

        saved = options.edits.applied_to(whole)
        dropped = [
            name for name, key in whole.listing.inputs if (name, key) not in saved.listing.inputs
        ]
        options = options._replace(feed=replace(options.feed, dropped=dropped))
        warnings = [f"the input {name!r} is dropped, as no output needs it" for name in dropped]
        warnings += [
            f"{path.name} is copied as it is, and describes the model's old inputs and outputs"
            for path in originals
            if any(options.edits) and path.suffix.lower() in _SETTINGS
        ]
        return cls(saved, destination, options, warnings)

    @property
    def release(self) -> str | None:
        """The source's, if the file says."""
        release = self.saved.listing.release
        return release_text(release) if any(release) else None

    def finish(self, result: Result, content: Encoded | bytes) -> None:
        """Writes, unless there is a problem."""
        result.is_edited = any(self.options.edits)
        if not result.problems:
            self.options.on_step("Writing")
            result.written = self.destination.write(content, self.options.force)
            result.warnings += self.warnings
            result.carried = [path.name for path in self.destination.companions]
            result.left_behind = self.destination.left_behind

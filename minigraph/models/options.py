"""What `convert` and `optimize` are asked for."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from minigraph.models.editing import Edits
from minigraph.models.feeds import FeedOptions


class Options(NamedTuple):
    feed: FeedOptions = FeedOptions()
    verify: bool = True
    force: bool = False
    on_step: Callable[[str], None] = lambda step: None
    accepted: Sequence[str] = ()
    """Ops whose blockers for the target are to become warnings."""
    edits: Edits = Edits()
    interpreters: Sequence[str] = ()
    """Those whose clients are to run the result."""
    other_inputs: Sequence[Path] = ()
    """Where one call has several models, the files of them all."""

"""--check-with: what real clients must make of a result before it is written."""

from collections.abc import Sequence
from typing import NamedTuple

from minigraph.formats.model import Model
from minigraph.formats.saving import Encoded
from minigraph.models import clients
from minigraph.models.clients import Failed, Sample, Verdict
from minigraph.models.feeds import Feeds
from minigraph.models.options import Options
from minigraph.models.running import run
from minigraph.verify.divergence import weakness


class ClientCheck(NamedTuple):
    python: str
    verdict: Verdict
    inputs: list[str]
    is_generated: bool
    is_foreseen: bool
    """It fails loudly, a warning names the line that avoids that, and with the line it agrees."""

    @property
    def has_passed(self) -> bool:
        return self.verdict.is_good or self.is_foreseen


def client_checks(
    source: Model, encoded: Encoded, advice: Sequence[str], options: Options
) -> list[ClientCheck]:
    """`advice` is what the user is warned of about clients. A wrong answer is never excused."""
    if not options.interpreters:
        return []
    feeds = Feeds(source, options.feed)
    samples = _samples(source, feeds)
    inputs = list(map(str, feeds.tried))

    def is_foreseen(verdict: Verdict) -> bool:
        line = verdict.workaround
        return isinstance(verdict.outcome, Failed) and any(line and line in a for a in advice)

    return [
        ClientCheck(python, verdict, inputs, options.feed.path is None, is_foreseen(verdict))
        for python in dict.fromkeys(options.interpreters)
        for verdict in clients.check(python, encoded, samples, options.on_step)
    ]


def _samples(source: Model, feeds: Feeds) -> list[Sample]:
    """The usual ones, and more while some output has been weak evidence in all."""
    samples = [Sample(feed, run(source, feed, feeds.device)) for feed in feeds.usual()]

    def has_weak_output() -> bool:
        return any(all(weakness(s.expected[y.name]) for s in samples) for y in source.outputs)

    further = feeds.further()
    while has_weak_output() and (feed := next(further, None)) is not None:
        samples.append(Sample(feed, run(source, feed, feeds.device)))
    return samples

"""`minigraph run`."""

from pathlib import Path
from typing import Annotated

from rich.table import Table
from typer import Option

from minigraph.cli import engine_options as engines
from minigraph.cli import model_options as shared
from minigraph.cli.common import command
from minigraph.core import progress
from minigraph.core.files import write_whole
from minigraph.core.types import JsonObject
from minigraph.formats.loading import SavedModel
from minigraph.migration.dashboard.plain_table import table
from minigraph.models import running
from minigraph.models.arrays import as_npz
from minigraph.models.destinations import require_free
from minigraph.models.feeds import FeedOptions, Feeds
from minigraph.models.offloading import Offloading
from minigraph.models.optimization import Optimization
from minigraph.passes.registry import every_pass


@command
def run(
    model: shared.ModelPath,
    feed: shared.FeedPath = None,
    out: Annotated[Path | None, Option(help="Write the outputs to this .npz, by name.")] = None,
    place: shared.PlaceName = None,
    shape: shared.Shapes = None,
    seed: shared.Seed = 0,
    optimize: Annotated[bool, Option("--optimize", help="Apply every pass first.")] = False,
    profile: Annotated[bool, Option("--profile", help="Time a second run by op type.")] = False,
    engine: engines.EngineName = None,
    deny: engines.Deny = None,
    min_subgraph_size: engines.MinSize = 1,
    min_shape: engines.RangeShapes = None,
    opt_shape: engines.RangeShapes = None,
    max_shape: engines.RangeShapes = None,
    max_iterations: shared.MaxIterations = shared.MAX_ITERATIONS,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Run a model on --feed, or else on generated inputs."""
    feed_options = FeedOptions(feed, shape, seed, place)
    device = feed_options.device
    settings = engines.settings(engine, deny, min_subgraph_size, min_shape, opt_shape, max_shape)
    with progress.shown() as step:
        step(f"Reading {model}")
        saved = SavedModel.at(model)
        require_free([out] if out else [], [saved], [feed], force)
        loaded = saved.load()
        if optimize:
            step("Optimising")
            loaded = Optimization(loaded, every_pass()).model
        types = running.input_types(loaded)
        if settings and not feed and not shape:
            types |= {
                n: types[n]._replace(shape=s[1]) for n, s in settings.shapes.items() if n in types
            }
        offloaded = None
        if settings:
            step("Compiling")
            offloaded = Offloading(loaded, settings)
        step("Running")
        inputs = Feeds(loaded, feed_options, types).first
        final = offloaded.model if offloaded else loaded
        outputs = running.run(final, inputs, device)
        seconds = running.seconds_by_op(final, inputs, device) if profile else {}
        if out:
            write_whole({out: as_npz(outputs)}, force)

    document: JsonObject = {
        "inputs": _as_json(inputs),
        "outputs": _as_json(outputs),
        "is_input_generated": feed is None,
        "written": [str(out)] if out else [],
    }
    parts: list[str | Table] = []
    if offloaded:
        document["engine"] = engines.as_document(offloaded)
        parts += engines.as_text(offloaded)
    if not feed:
        parts.append(f"Generated input: {running.describe(inputs)}")
    parts.append(table(["Output", "Dtype", "Shape"], [list(y.values()) for y in _as_json(outputs)]))
    if profile:
        document["seconds"] = seconds
    if seconds:
        parts += ["", _profile(seconds)]
    if out:
        parts.append(f"Wrote {out}")
    shared.show(document, as_json, *parts)


def _as_json(arrays: running.Feed) -> list[JsonObject]:
    return [shared.tensor_json(name, str(x.dtype), x.shape) for name, x in arrays.items()]


def _profile(seconds: dict[str, float]) -> Table:
    total = sum(seconds.values()) or 1.0
    rows = [*seconds.items(), ("(all)", sum(seconds.values()))]
    cells = [(op, f"{1000 * own:.3f}", f"{own / total:.0%}") for op, own in rows]
    return table(["Op", "Milliseconds", "Share"], cells)

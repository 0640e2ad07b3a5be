"""Other programs that must give the same bits as a case: with open sizes, and from its files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from minigraph.formats.loading import OPTIMIZERS, SavedModel
from minigraph.formats.model import Model, Output
from minigraph.formats.saving import encode
from minigraph.migration.records import Route
from minigraph.testing import routes
from minigraph.testing.op_case import OpCase
from minigraph.testing.routes import Built, GradientRequest


def variations(
    open_inputs: frozenset[str], case: OpCase, request: GradientRequest | None, route: Route
) -> Iterator[tuple[str, Built]]:
    """Those that belong to this route."""
    is_translated = route == "pir_translated"
    if route == "pir" or (request and not is_translated):
        return
    if open_inputs:
        built = routes.build_legacy(replace(case, open_inputs=open_inputs), request)
        yield "with open sizes", routes.translated(built) if is_translated else built
    path = Path("case.json" if is_translated else "case.pdmodel")
    is_training = request or case.definition.name in OPTIMIZERS  # which the loader refuses
    if not is_training and (loaded := through_a_file(case, path)):
        yield f"from a {path.suffix}", loaded


def as_model(case: OpCase) -> Model:
    """The op with its first output slot."""
    built = routes.build_legacy(case)
    built.program.random_seed = 0  # files have no place for one
    fetches = [built.fetches[name] for name in case.output_names(next(iter(case.output_slots)))]
    outputs = [Output(fetch.name, fetch, fetch.type) for fetch in fetches]
    return Model(built.program, [built.program.find(name) for name in case.feed], outputs)


def through_a_file(case: OpCase, path: Path) -> Built | None:
    """None if the format cannot hold the case, and says so. Nothing is written."""
    try:
        encoded = encode(as_model(case), path)
    except NotImplementedError:
        return None
    model = SavedModel.decoded(encoded.graph, path).load()
    model.program.random_seed = routes.RANDOM_SEED
    names = case.output_names(next(iter(case.output_slots)))
    fetches = {name: output.operand for name, output in zip(names, model.outputs, strict=True)}
    return Built(model.program, {x.name: case.feed[x.name] for x in model.inputs}, fetches)

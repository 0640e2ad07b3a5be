"""Saving and loading inference models, in Paddle's own files."""

import os
from pathlib import Path
from typing import Any

from minigraph.core.errors import require_default
from minigraph.formats.model import Model, Output
from minigraph.ir.common.operand import ProgramLike
from minigraph.ir.context import asked_ir, default_main_program, require_program
from minigraph.kernels.devices import to_host
from minigraph.runtime.scope import global_scope
from minigraph.static.backward import find_all

_MOST_READINGS = 20


def save_inference_model(
    path_prefix: str | os.PathLike[str],
    feed_vars: object,
    fetch_vars: object,
    executor: object,
    *,
    program: ProgramLike | None = None,
    clip_extra: bool = True,
    legacy_format: bool = False,
    skip_prune_program: bool = False,
    separate_parameters: bool = False,
) -> None:
    """Write what computes `fetch_vars` from `feed_vars` at inference, with the scope's weights.

    A PIR program goes to PREFIX.json and a legacy one to PREFIX.pdmodel, beside PREFIX.pdiparams.
    It refuses if the other IR's model has that prefix and other weights.
    `clip_extra` and `legacy_format` change nothing: Paddle 2.6's form is the only one written.
    """
    from minigraph.formats.folders import SUFFIXES, require_no_other_json
    from minigraph.formats.saving import encode  # loads protobuf

    require_default("skip_prune_program", skip_prune_program, False)
    require_default("separate_parameters", separate_parameters, False)
    if not os.path.basename(path_prefix):
        raise ValueError(f"path_prefix must end in a name for the files, but is {path_prefix!r}")
    source = default_main_program() if program is None else require_program(program, "program")
    feeds, fetches = find_all(source, feed_vars, "a feed"), find_all(source, fetch_vars, "a fetch")
    if not fetches:
        raise ValueError("there must be at least one of fetch_vars")
    names = [fetch.name for fetch in fetches]
    for_test = source.clone(for_test=True)
    for operand in (*feeds, *fetches):
        if not for_test.has(operand):
            raise ValueError(
                f"{operand.name!r} is a gradient or an update, or is computed from one; "
                "an inference model holds only the forward pass"
            )
    inputs, results = find_all(for_test, feeds, "a feed"), find_all(for_test, fetches, "a fetch")
    outputs = [Output(name, r, r.versions[-1].type) for name, r in zip(names, results, strict=True)]
    stored = global_scope().read(source.owner, for_test.names)
    weights = {name: to_host(array) for name, array in stored.items()}
    path = Path(f"{os.fspath(path_prefix)}{SUFFIXES[source.ir]}")
    require_no_other_json(path)
    encode(Model(for_test, inputs, outputs, weights), path).write()


def load_inference_model(
    path_prefix: str | os.PathLike[str],
    executor: object,
    *,
    model_filename: str | None = None,
    params_filename: str | None = None,
) -> list[Any]:
    """[program, feed names, fetch targets], in the active IR whichever format the file has.

    `path_prefix` may also be the graph's file, its folder or an archive. The weights go to the
    global scope, where every other program keeps its own, even under the same names.
    """
    ir, place = asked_ir().ir, Path(path_prefix)
    model = _read(place, model_filename, params_filename, ir).in_ir(ir)
    model.program.owner = global_scope().load(model.weights)
    return [model.program, [x.name for x in model.inputs], [y.operand for y in model.outputs]]


def _read(
    place: Path, graph: str | None, weights: str | None, ir: str, tries: int = _MOST_READINGS
) -> Model:
    from minigraph.formats.loading import Replaced, SavedModel  # loads protobuf

    saved, combined = SavedModel.at(place / graph if graph else place, ir), None
    if weights:
        named = [saved.path.parent / f"{weights}{suffix}" for suffix in (".pdiparams", "")]
        combined = next(filter(saved.store.is_file, named), named[-1])
    try:
        return saved.load(combined)
    except Replaced:
        if tries == 1:
            raise
    return _read(place, graph, weights, ir, tries - 1)

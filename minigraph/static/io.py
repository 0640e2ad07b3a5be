"""Saving and loading inference models, in Paddle's own files."""

import os
from pathlib import Path
from typing import Any

from minigraph.core.errors import require_default
from minigraph.formats import folders
from minigraph.formats.model import Model, Output
from minigraph.ir.context import active_ir, default_main_program, require_program
from minigraph.kernels.devices import to_host
from minigraph.runtime.scope import global_scope
from minigraph.static.backward import find_all


def save_inference_model(
    path_prefix: str | os.PathLike[str],
    feed_vars: object,
    fetch_vars: object,
    executor: object,
    *,
    program: Any = None,
    clip_extra: bool = True,
    legacy_format: bool = False,
    skip_prune_program: bool = False,
    separate_parameters: bool = False,
) -> None:
    """Write what computes `fetch_vars` from `feed_vars` at inference, with the scope's weights.

    A PIR program goes to PREFIX.json and a legacy one to PREFIX.pdmodel, beside PREFIX.pdiparams.
    `clip_extra` and `legacy_format` change nothing: Paddle 2.6's form is the only one written.
    """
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
    stored = global_scope().arrays
    weights = {name: to_host(stored[name]) for name in for_test.named if name in stored}
    path = Path(f"{os.fspath(path_prefix)}{folders.SUFFIXES[source.ir]}")
    encode(Model(for_test, inputs, outputs, weights), path).write()


def load_inference_model(
    path_prefix: str | os.PathLike[str],
    executor: object,
    *,
    model_filename: str | None = None,
    params_filename: str | None = None,
) -> list[Any]:
    """[program, feed names, fetch targets], in the active IR whichever format the file has.

    `path_prefix` may also be the graph's file or its folder. The weights go to the global scope.
    """
    from minigraph.formats.loading import SavedModel  # loads protobuf

    ir, place = active_ir.get().ir, Path(path_prefix)
    saved = SavedModel.at(place / model_filename if model_filename else place, ir)
    combined = None
    if params_filename:
        named = [saved.path.parent / f"{params_filename}{suffix}" for suffix in (".pdiparams", "")]
        combined = next(filter(Path.exists, named), named[-1])
    model = saved.load(combined).in_ir(ir)
    global_scope().arrays.update(model.weights)
    return [model.program, [x.name for x in model.inputs], [y.operand for y in model.outputs]]

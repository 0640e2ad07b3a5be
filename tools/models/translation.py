"""A peer's job: Paddle's own translation of a .pdmodel into a .json."""

import importlib
import shutil
from pathlib import Path


def translate(source: Path, graph: Path) -> None:
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    with paddle.pir_utils.OldIrGuard():
        legacy = paddle.static.deserialize_program(source.read_bytes())
    program = paddle.pir.translate_to_pir(legacy.desc)
    paddle.base.core.serialize_pir_program(program, str(graph))
    shutil.copyfile(source.with_suffix(".pdiparams"), graph.with_suffix(".pdiparams"))

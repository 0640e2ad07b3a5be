"""Running the commands, and changing saved models."""

import json
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from typer.testing import CliRunner

from minigraph import static
from minigraph.cli import app
from minigraph.formats.schema import ProgramDesc
from minigraph.ir import legacy, pir

SAMPLES = Path(__file__).parents[1] / "samples/models"
OLD, NEW = Path("old/net.pdmodel"), Path("new/net.json")


def command(*arguments):
    words = [word for a in arguments for word in (a.split() if isinstance(a, str) else [str(a)])]
    return CliRunner().invoke(app, words, catch_exceptions=False)


def report(*arguments, status=0):
    result = command(*arguments, "--json")
    assert result.exit_code == status, result.output[:1000]
    return json.loads(result.stdout)


def refusal(*arguments):
    result = command(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def outputs_of(model):
    report("run", Path(model), "--feed in.npz --out out.npz --force")
    with np.load("out.npz") as arrays:
        return dict(arrays)


def assert_as_in_paddle(outputs):
    with np.load(SAMPLES / "outputs.npz") as expected:
        for ours, theirs in zip(outputs, expected.values(), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6, strict=True)


@contextmanager
def editing_pdmodel(path=OLD):
    program = ProgramDesc.FromString(path.read_bytes())
    yield program
    path.write_bytes(program.SerializeToString())


def op_of(program, type):
    return next(op for op in program.blocks[0].ops if op.type == type)


def attribute_of(program, type, name):
    return next(a for a in op_of(program, type).attrs if a.name == name)


@contextmanager
def editing_json(path=NEW):
    document = json.loads(path.read_bytes())
    yield document
    path.write_text(json.dumps(document))


def ops_of(document):
    return document["program"]["regions"][0]["blocks"][0]["ops"]


def json_op(document, name):
    return next(op for op in ops_of(document) if op["#"] == name)


def json_attribute(document, op, name):
    return next(a["AT"] for a in json_op(document, op)["A"] if a["N"] == name)


def save(path, function, **inputs):
    """Saves `function` of inputs with these (shape, dtype), in the IR that the suffix names."""
    ir = pir.Program if path.endswith(".json") else legacy.Program
    main, startup, executor = ir(), ir(), static.Executor()
    with static.program_guard(main, startup):
        tensors = [static.data(name, *type) for name, type in inputs.items()]
        outputs = function(*tensors)
    executor.run(startup)
    static.save_inference_model(path.rpartition(".")[0], tensors, outputs, executor, program=main)
    return Path(path)

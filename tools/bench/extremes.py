"""Saved models that are extreme in one way each."""

import json
from collections.abc import Callable
from pathlib import Path

import minigraph as paddle
from minigraph import static
from minigraph.ir import legacy
from minigraph.ir.common.operand import Operand
from minigraph.nn.initializer import Uniform
from minigraph.static.isolation import isolated


def _saved(folder: Path, build: Callable[[Operand], Operand], width: int = 4) -> Path:
    with isolated(legacy.Program):
        x, executor = static.data("x", [1, width]), static.Executor(paddle.CPUPlace())
        y = build(x)
        executor.run(static.default_startup_program())
        static.save_inference_model(folder / "model", [x], [y], executor)
    return folder / "model.pdmodel"


def chain(folder: Path, length: int) -> Path:
    def build(x: Operand) -> Operand:
        for number in range(length):
            x = paddle.tanh(x) if number % 2 else x + x
        return x

    return _saved(folder, build)


def fan(folder: Path, users: int) -> Path:
    """One value with so many users."""
    return _saved(folder, lambda x: paddle.add_n([x * (n + 2) for n in range(users)]))


def loop(folder: Path, iterations: int) -> Path:
    def build(x: Operand) -> Operand:
        start = [paddle.zeros([], "int64"), x]
        ends = static.nn.while_loop(
            lambda n, y: n < iterations, lambda n, y: [n + 1, paddle.tanh(y) + x], start
        )
        return paddle.assign(ends[1])

    return _saved(folder, build)


def heavy(folder: Path) -> Path:
    """With 1 GB of weights."""

    def build(x: Operand) -> Operand:
        for _ in range(15):
            weight = paddle.create_parameter([4096, 4096], "float32", default_initializer=Uniform())
            x = paddle.tanh(x @ weight)
        return x

    return _saved(folder, build, 4096)


def beyond_the_limit(folder: Path, ops: int) -> Path:
    """A .json of so many ops."""
    type = {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, [4], "NCHW", [], 0]}
    op = json.dumps({"#": "1.tanh", "I": [{"%": "-"}], "O": [{"%": "+", "TT": type}]})
    listed = ",".join(op.replace('"-"', str(n)).replace('"+"', str(n + 1)) for n in range(ops))
    header = json.dumps({"magic": "pir", "version": 1})
    program = f'{{"regions": [{{"blocks": [{{"ops": [{listed}]}}]}}]}}'
    folder.mkdir()
    (graph := folder / "model.json").write_text(f'{{"base_code": {header}, "program": {program}}}')
    return graph

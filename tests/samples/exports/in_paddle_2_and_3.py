"""Run in Paddle 2.6 or 3: exports Python functions into a folder, as users do, and runs them."""

import sys
from pathlib import Path

import numpy as np
import paddle


def changes_its_input(x):
    before = x * 2
    x[0] = 9
    return x, before


def counts_rows(x):
    total = paddle.zeros([4])
    for i in range(x.shape[0]):
        total = total + x[i]
    return total


def starts_from_a_number(x):
    total = 3
    for i in range(x.shape[0]):
        total = total + x[i]
    return total


def counts_down(x):
    total = x[0]
    for i in range(x.shape[0] - 1, 0, -2):
        total = total * 0.5 + x[i]
    return total


def counts_twice(x):
    total = x[0]
    for i in range(x.shape[0]):
        for j in range(i):
            total = total + x[i] * x[j]
    return total


def fills_rows(x):
    y = paddle.zeros_like(x)
    for i in range(x.shape[0]):
        y[i] = x[i] + 1
    return y


def returns_early(x):
    if x.sum() > 3:
        return x * 2
    y = x + 1
    if x.sum() > 0:
        return y * 4
    return y - 5


def returns_from_within(x):
    if x.sum() > 0:
        if x.max() > 2:
            return x.argmax(1)
        x = x * x
    return (-x).argmax(1)


def returns_from_both(x):
    if x.sum() > 0:
        if x.max() > 2:
            return x * 3
        return x + 1
    return x - 1


def assigns_backwards(x):
    y = x * 1
    y[:, 3:0:-2] = -1
    return y


def assigns_in_reverse(x):
    y = x * 1
    y[::-1] = x
    return y


def assigns_from_far_off(x):
    y, z = x * 1, x * 2
    y[-3::-1] = x[0]
    z[2:-1:-1] = 7
    return y, z


def assigns_to_a_tensor_index(x):
    y = x * 1
    y[None, x.argmax() % 2 - 2] = x[:1] * 3
    return y


def masks(x):
    above, small = x > 0, x[0].abs() < 1
    return ~above, above & small, above | small, above ^ small


class Linear(paddle.nn.Layer):
    def __init__(self, bias=None):
        super().__init__()
        self.linear = paddle.nn.Linear(4, 3, bias_attr=bias)

    def forward(self, x):
        return self.linear(x)


def feeds(dtype):
    """Between them they take every branch. The fewest rows are 2."""
    random = np.random.default_rng(0)
    kinds = [(3, 1, 0), (2, 0.2, 0.2), (5, 2, 1), (2, 0.3, -0.5), (4, 0.3, 0.5)]
    return [(random.normal(size=(n, 4)) * spread + mean).astype(dtype) for n, spread, mean in kinds]


def export(function, folder, dtype="float32"):
    spec = paddle.static.InputSpec([None, 4], dtype, "x")
    static = paddle.jit.to_static(function, input_spec=[spec], full_graph=True)
    paddle.jit.save(static, str(folder / "m"))
    record(folder, dtype)


def save_a_fetched_input(folder):
    """The last output is the input itself, which Paddle 3 changes in place."""
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program()):
        x = paddle.static.data("x", [None, 4])
        doubled, executor = x * 2, paddle.static.Executor()
        changed = paddle.static.setitem(x, 0, 9) + 1
        prefix = str(folder / "m")
        paddle.static.save_inference_model(
            prefix, [x], [doubled, changed, x], executor, program=program
        )
    record(folder, "float32")


def save_a_translation(folder):
    """Paddle's translator hands an op its sizes as a vector, where its API would stack them."""
    paddle.enable_static()
    prefix = str(folder / "m")
    with paddle.pir_utils.OldIrGuard(), paddle.static.program_guard(paddle.static.Program()):
        x, executor = paddle.static.data("x", [None, 4]), paddle.static.Executor()
        rows = paddle.shape(x)[0]
        outputs = [x.reshape([rows, 2, 2]) * 2, x[:1].expand([rows, 4])]
        paddle.static.save_inference_model(prefix, [x], outputs, executor)
        record(folder, "float32")
        paddle.enable_static()
        program, _, _ = paddle.static.load_inference_model(prefix, executor)
        translated = paddle.pir.translate_to_pir(program.desc)
    paddle.base.core.serialize_pir_program(translated, f"{prefix}.json")
    (folder / "m.pdmodel").unlink()
    paddle.disable_static()


def record(folder, dtype):
    """Each run that Paddle can make."""
    paddle.enable_static()
    executor, arrays = paddle.static.Executor(paddle.CPUPlace()), {}
    program, _, fetches = paddle.static.load_inference_model(str(folder / "m"), executor)
    for run, x in enumerate(feeds(dtype)):
        try:
            answers = executor.run(program, {"x": x.copy()}, fetches)
        except ValueError:
            continue
        arrays[f"{run}:in:x"] = x
        arrays |= {f"{run}:out:{n}": answer for n, answer in enumerate(answers)}
    np.savez(folder / "answers.npz", **arrays)
    paddle.disable_static()


def main(root):
    functions = [changes_its_input, counts_rows, counts_down, counts_twice, fills_rows]
    functions += [assigns_backwards, assigns_in_reverse, assigns_from_far_off]
    functions += [assigns_to_a_tensor_index, masks, returns_early, starts_from_a_number]
    paddle.seed(0)
    if paddle.__version__ < "3":  # Paddle 3 cannot export these
        functions += [returns_from_within, returns_from_both]
    else:  # and Paddle 2 cannot run these
        export(Linear(), root / "float16_input", "float16")
        export(Linear(bias=False), root / "float64_input", "float64")
        save_a_fetched_input(root / "fetches_its_input")
        save_a_translation(root / "translated")
    for function in functions:
        export(function, root / function.__name__)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

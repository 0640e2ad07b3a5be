"""An entry of a history explains what its symptoms describe, and nothing else."""

from types import SimpleNamespace

import numpy as np
import pytest

import minigraph as paddle
from minigraph.extend import Changed, LegacyOp, Symptom
from minigraph.testing.op_case import OpCase
from minigraph.testing.subjects.agreement import Observation, compared, difference
from minigraph.testing.subjects.explanations import explanation
from minigraph.testing.subjects.script import Writer, source

X = np.array([1.0, 2.0])


def explained(monkeypatch, symptom, factor=1.01, release=(2, 6), route="legacy", error=None):
    entry = Changed((3, 1), "it changed", "", "", "", shows=(symptom,))
    monkeypatch.setattr(LegacyOp.named("scale"), "recorded", [entry])
    fields = {"inputs": {"X": X}, "attrs": {"scale": 2.0}, "outputs": {"Out": 2 * X}}
    case = OpCase.of(SimpleNamespace(op_type="scale", **fields))
    seen = compared({"Out": 2 * X * factor}, case.expected)
    seen = Observation("refuses", error, case.expected) if error else seen
    return explanation(seen, case, None, route, False, release) == "it changed"


@pytest.mark.parametrize(
    ("symptom", "fits", "does_not"),
    [
        (Symptom("differs"), {"release": (3, 0)}, {"release": (3, 1)}),
        (Symptom("differs", since=(3, 0)), {"release": (3, 0)}, {}),
        (Symptom("differs"), {}, {"error": "no"}),
        (Symptom("differs", routes="pir"), {"route": "pir"}, {}),
        (Symptom("differs", within=paddle.float32), {"factor": 1 + 1e-7}, {}),
        (Symptom("refuses", says="^no"), {"error": "no"}, {"error": "oh no"}),
    ],
)
def test_each_condition_counts(monkeypatch, symptom, fits, does_not):
    assert explained(monkeypatch, symptom, **fits)
    assert not explained(monkeypatch, symptom, **does_not)


def test_a_predicate_sees_the_arguments_and_their_defaults(monkeypatch):
    assert explained(monkeypatch, Symptom("differs", lambda op: op.X[1] == op.scale + op.bias))
    for other in (
        Symptom("differs", lambda op: op.bias),
        Symptom("differs", kind="gradient"),
        Symptom("differs", results="Mask"),
        Symptom("differs", only_from_file=True),
    ):
        assert not explained(monkeypatch, other)
    with pytest.raises(AttributeError, match="no argument 'bais'; did you mean 'bias'"):
        explained(monkeypatch, Symptom("differs", lambda op: op.bais))
    with pytest.raises(ValueError, match="did you mean 'refuses'"):
        Symptom("refused")


def test_a_predicate_on_the_op_s_arguments_explains_no_composite_case(monkeypatch):
    symptom = Symptom("refuses", lambda op: len(op.axes))
    entry = Changed((3, 1), "it changed", "", "", "", shows=(symptom,))
    monkeypatch.setattr(LegacyOp.named("slice"), "recorded", [entry])
    fields = {"inputs": {"X": X}, "outputs": {"Out": X}, "python_api": lambda x: x[:2]}
    case = OpCase.of(SimpleNamespace(op_type="slice", composite=True, **fields))
    seen = Observation("refuses", "no", case.expected)
    assert explanation(seen, case, None, "legacy", False, (2, 6)) is None


@pytest.mark.parametrize(
    ("dtype", "release", "is_known"),
    [("int8", (3, 3), True), ("int64", (3, 3), False), ("complex64", (2, 6), False)],
)
def test_only_a_kernel_that_the_release_lacks_may_be_missing(dtype, release, is_known):
    x = X.astype(dtype)
    fields = {"inputs": {"X": x, "Y": x}, "outputs": {"Out": x * x}}
    case = OpCase.of(SimpleNamespace(op_type="elementwise_mul", **fields))
    seen = Observation("refuses", "The kernel `multiply` is not registered", case.expected)
    assert bool(explanation(seen, case, None, "pir", False, release)) == is_known


@pytest.mark.parametrize("ours", [[1e-20, 2e-20], [1, 2, 1e30]])
def test_neither_small_values_nor_one_huge_one_hide_an_error(ours):
    ours = np.float32(ours)
    assert difference(ours * np.float32([1.01] + [1] * (ours.size - 1)), ours)
    assert not difference(ours * np.float32(1 + 1e-6), ours)


@pytest.mark.parametrize(
    "array",
    [
        np.float32([[0.1, -0.0], [np.nan, -np.inf]]),
        np.float16(0.1),
        np.float64([1 / 3, 5e-324]),
        np.complex64([complex(np.inf, 0.1)]),
        np.int64([2**63 - 1]),
        np.zeros((2, 0), bool),
    ],
)
def test_a_script_holds_an_array_exactly(array):
    array = np.asarray(array)
    back = eval(source(array), {"np": np})
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_any_name_becomes_a_variable_of_its_own():
    writer = Writer("legacy", "cpu")
    names = [writer.name(hint) for hint in ("x'); quit(", "paddle", "in", "0", "x", "x")]
    assert all(name.isidentifier() for name in names)
    assert len({*names, "paddle", "in"}) == len(names) + 2

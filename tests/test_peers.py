"""All of `make peers` that needs no Paddle."""

import numpy as np
import pytest

from minigraph.ir import legacy, pir
from minigraph.ir.common.history import Changed, Fault
from minigraph.peers.expressions import tensor
from minigraph.testing.tables.answers import Answer
from tools.peers import __main__ as command
from tools.peers import frameworks
from tools.peers.questions import Question, from_histories, from_programs
from tools.peers.verdict import Answers, judge, own_problems


def of(*values, dtype="float64"):
    return Answer.of(tensor(values, dtype))


def in_both_irs(question):
    return [frameworks.ask_minigraph(ir, question) for ir in (legacy.Program, pir.Program)]


@pytest.mark.pir
@pytest.mark.parametrize("source", [from_histories, from_programs])
def test_both_irs_give_the_stated_answers(source):
    stated = [question for question in source() if question.example_of or question.expected]
    assert stated
    problems = [(q.name, problem) for q in stated for problem in own_problems(q, *in_both_irs(q))]
    assert problems == []


@pytest.mark.pir
@pytest.mark.parametrize(("dtype", "optimizer"), [("float32", "Adam(l"), ("float64", "SGD(l")])
def test_training_learns_alike_in_both_irs(dtype, optimizer):
    name = f"a {dtype} network, trained by `{optimizer}"
    old, new = in_both_irs(next(q for q in from_programs() if q.name.startswith(name)))
    assert old == new
    losses = new.arrays[0].values
    assert losses.shape == (50,)
    assert losses[-10:].mean() < losses[:10].mean()


def test_each_program_has_a_name_of_its_own():
    names = [question.name for question in from_programs()]
    assert len(set(names)) == len(names)


ONE, TWO, THREE, ERROR = of(1), of(2), of(3), Answer(failure="ValueError")
CHANGED = Changed((3, 1), "it doubled", "", "float64 [1]", "float64 [2]")
FAULT = Fault("it is halved", "", "float64 [1]", "float64 [1]", "float64 [2]")


def asked(**fields):
    return Question("group", "name", lambda paddle: [[1.0]], **fields)


def problems_of(question, *answers):
    """Of the answers in 2.6.2, 3.3.1 and both of our IRs, or each of our IRs."""
    [verdict] = judge([question], [Answers(*answers[:3], answers[-1])])
    return verdict.problems


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        (asked(), (ONE, ONE, ONE)),
        (asked(example_of=CHANGED), (ONE, TWO, TWO)),
        (asked(example_of=FAULT), (ONE, ONE, TWO)),
        (asked(example_of=FAULT._replace(paddle3="varies")), (ONE, ERROR, TWO)),
        (asked(known=[CHANGED]), (ONE, THREE, THREE)),
        (asked(known=[FAULT], expected=THREE), (ONE, ONE, THREE)),
    ],
)
def test_an_agreement_or_a_known_difference_passes(question, answers):
    assert problems_of(question, *answers) == []


@pytest.mark.parametrize(
    ("question", "answers", "problem"),
    [
        (asked(), (TWO, ONE, ONE), "no history explains it"),
        (asked(), (ONE, TWO, ONE), "no history explains it"),
        (asked(), (ONE, ONE, of(np.nextafter(1, 2)), ONE), "two IRs differ"),
        (asked(expected=TWO), (ONE, ONE, ONE), "the right value is float64 [2]"),
        (asked(known=[CHANGED]), (TWO, TWO, TWO), "no longer differs by: it doubled"),
        (asked(known=[CHANGED]), (ONE, TWO, THREE), "no history explains it"),
        (asked(known=[CHANGED]), (ERROR, TWO, TWO), "no history explains it"),
        (asked(known=[FAULT], expected=TWO), (ONE, TWO, TWO), "no history explains it"),
        (asked(known=[FAULT]), (ONE, ONE, TWO), "needs a right value of its own"),
        (asked(example_of=CHANGED), (THREE, TWO, TWO), "2.6.2 gives float64 [1]"),
        (asked(example_of=FAULT), (ONE, THREE, TWO), "3.3.1 gives float64 [1]"),
        (asked(example_of=FAULT), (ONE, ONE, THREE), "the history's right value"),
        (asked(example_of=CHANGED._replace(before=str(TWO))), (TWO,) * 3, "does not differ by"),
    ],
)
def test_the_verdict_names_the_problem(question, answers, problem):
    [found] = problems_of(question, *answers)
    assert problem in found


def test_a_row_need_differ_in_only_one_of_its_dtypes():
    question = asked(row="one row", known=[CHANGED])
    verdicts = judge([question] * 2, [Answers(ONE, TWO, TWO, TWO), Answers(TWO, TWO, TWO, TWO)])
    assert [verdict.problems for verdict in verdicts] == [[], []]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (of(0.1), of(np.float32(0.1))),
        (of(0), of(1e-300)),
        (of(np.nan), ONE),
        (ONE, of(1, dtype="float32")),
        (ONE, of(1, 1)),
        (ONE, Answer.of(None)),
        (ONE, Answer.of([1.0], [1.0])),
        (of(2**53, dtype="int64"), of(2**53 + 1, dtype="int64")),
        (of(1, dtype="float16"), of(1.001, dtype="float16")),
        (of(1, dtype="bfloat16"), of(1.01, dtype="bfloat16")),
        (ERROR, Answer(failure="TypeError")),
    ],
)
def test_answers_that_differ(a, b):
    assert a.agrees(a, ulps=0)
    assert not a.agrees(b, ulps=None)
    assert not b.agrees(a, ulps=None)


@pytest.mark.parametrize(
    ("options", "question", "doubled_in", "status", "output"),
    [
        ([], asked(), "4", 0, "All agree"),
        ([], asked(), "3.3", 1, "FAILED: no history explains it"),
        (["--releases"], asked(example_of=CHANGED), "3.1", 0, "1 of 1 changes"),
        (["--releases"], asked(example_of=CHANGED), "3.0", 1, "FAILED: it doubled"),
        (["--releases"], asked(example_of=CHANGED), "3.2", 1, "FAILED: it doubled"),
    ],
)
def test_the_exit_status(monkeypatch, capsys, options, question, doubled_in, status, output):
    def ask_paddle(release, questions):
        return [TWO if release >= doubled_in else ONE]

    monkeypatch.setattr(command, "every_question", lambda: [question])
    monkeypatch.setattr(command, "ask_paddle", ask_paddle)
    assert command.main(options) == status
    assert output in capsys.readouterr().out


def test_a_missing_paddle_is_an_error(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(frameworks, "python_of", tmp_path.joinpath)
    assert command.main(["--ask", "float32(1)"]) == 2
    assert "`make peers` or `make models` installs it" in capsys.readouterr().err


@pytest.mark.parametrize(("pattern", "message"), [("(", "not a regex"), ("no", "no case matches")])
def test_a_bad_pattern_is_an_error(monkeypatch, capsys, pattern, message):
    monkeypatch.setattr(command, "every_question", lambda: [asked()])
    with pytest.raises(SystemExit, match="2"):
        command.main([pattern])
    assert message in capsys.readouterr().err

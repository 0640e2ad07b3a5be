"""Holding a question's four answers against each other, and against the ops' histories."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minigraph.formats.listing import LEGACY_RELEASE
from minigraph.ir.common.history import Changed, Difference
from minigraph.testing.tables.answers import Answer
from tools.peers.frameworks import NEW, OLD
from tools.peers.questions import Question

VARIES = "varies"
"""In an entry, for an answer that changes from run to run."""


class Answers(NamedTuple):
    paddle2: Answer
    paddle3: Answer
    legacy: Answer
    pir: Answer


class Verdict(NamedTuple):
    question: Question
    answers: Answers
    entry: Difference | None
    """What explains the difference, if there is one."""
    problems: list[str]


def judge(questions: Sequence[Question], answers: Sequence[Answers]) -> list[Verdict]:
    verdicts = list(map(_verdict, questions, answers))
    in_use = {(id(v.question.row), id(v.entry)) for v in verdicts}
    for question, _, _, problems in (verdict for verdict in verdicts if not verdict.problems):
        idle = (entry for entry in question.known if (id(question.row), id(entry)) not in in_use)
        problems += [f"it no longer differs by: {entry.what}" for entry in idle]
    return verdicts


def own_problems(question: Question, legacy: Answer, pir: Answer) -> Iterator[str]:
    """What can be found wrong with minigraph without Paddle."""
    if legacy != pir:
        yield "minigraph's two IRs differ"
    if question.expected and not pir.agrees(question.expected, question.ulps):
        yield f"the right value is {question.expected}"
    if question.example_of and str(pir) != (right := _stated(question.example_of)[2]):
        yield f"the history's right value is {right}"


def _verdict(question: Question, answers: Answers) -> Verdict:
    problems = list(own_problems(question, answers.legacy, answers.pir))
    example = question.example_of
    entries = [example] if example else question.known
    entry = next((each for each in entries if _explains(each, question, answers)), None)
    agrees = all(answers.pir.agrees(peer, question.ulps) for peer in answers[:2])
    if example:
        for release, answer, stated in zip((OLD, NEW), answers, _stated(example), strict=False):
            if stated not in (str(answer), VARIES):
                problems.append(f"the history says that Paddle {release} gives {stated}")
    if not entry and (VARIES not in _stated(example) if example else not agrees):
        problems.append(
            f"it does not differ by: {example.what}" if example else "no history explains it"
        )
    if entry and not (example or question.expected or isinstance(entry, Changed)):
        problems.append(f"it departs from Paddle {NEW}, so it needs a right value of its own")
    return Verdict(question, answers, entry, problems)


def _explains(entry: Difference, question: Question, answers: Answers) -> bool:
    """Whether the release that the entry names differs, by failing if the entry's example does."""
    like_2, like_3 = (answers.pir.agrees(peer, question.ulps) for peer in answers[:2])
    if is_early(entry):
        return like_2 and like_3
    at = 0 if isinstance(entry, Changed) else 1
    stated = _stated(entry)[at]
    is_a_failure = stated.isalpha() and stated not in ("None", "nothing")
    differs = like_3 and not like_2 if isinstance(entry, Changed) else not like_3
    return differs and (stated == VARIES or bool(answers[at].failure) == is_a_failure)


def is_early(entry: Difference) -> bool:
    """Whether it changed before 2.6.2. Then a frozen sample, and no peer, has the older answer."""
    return isinstance(entry, Changed) and entry.release <= LEGACY_RELEASE


def _stated(entry: Difference) -> tuple[str, str, str]:
    """The example's answers in 2.6.2, 3.3.1 and minigraph."""
    if isinstance(entry, Changed):
        return entry.after if is_early(entry) else entry.before, entry.after, entry.after
    return entry.paddle2, entry.paddle3, entry.minigraph

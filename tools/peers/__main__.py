"""Compare minigraph with Paddle 2.6.2 and 3.3.1. Exits 1 on a difference that no history has."""

import argparse
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from rich.console import Console

from minigraph.ir import legacy, pir
from minigraph.ir.common.history import Changed
from minigraph.peers import PeerError
from minigraph.testing.tables.answers import Answer
from tools.peers import report
from tools.peers.frameworks import NEW, OLD, RELEASES, ask_minigraph, ask_paddle
from tools.peers.questions import Question, every_question, expression
from tools.peers.verdict import Answers, judge


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.peers", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regex, of files or of calls")
    parser.add_argument("--all", action="store_true", help="show the answers of every case")
    parser.add_argument("--ask", nargs="+", metavar="CALL", help="show what each release answers")
    parser.add_argument("--releases", action="store_true", help="check when each change was made")
    options = parser.parse_args(arguments)
    try:
        if options.ask:
            return _show(list(map(expression, options.ask)))
        chosen = [q for q in every_question() if re.search(options.pattern, f"{q.group} {q.name}")]
        if not chosen:
            parser.error(f"no case matches {options.pattern!r}")
        return _check_releases(chosen) if options.releases else _compare(chosen, options.all)
    except re.error as error:
        parser.error(f"{options.pattern!r} is not a regex: {error}")
    except PeerError as error:
        print(error, file=sys.stderr)
        return 2


def _ask(releases: Sequence[str], questions: Sequence[Question]) -> list[tuple[Answer, ...]]:
    with ThreadPoolExecutor(2) as pool:
        by_release = pool.map(lambda release: ask_paddle(release, questions), releases)
        return list(zip(*by_release, strict=True))


def _compare(questions: Sequence[Question], shows_all: bool) -> int:
    print(f"Running {len(questions)} cases on Paddle {OLD} and {NEW}, and in both of our IRs")
    answers = [
        Answers(old, new, ask_minigraph(legacy.Program, q), ask_minigraph(pir.Program, q))
        for q, (old, new) in zip(questions, _ask((OLD, NEW), questions), strict=True)
    ]
    verdicts = judge(questions, answers)
    for verdict in (verdict for verdict in verdicts if shows_all or verdict.problems):
        print(report.details(verdict))
    Console(width=120).print(report.totals(verdicts))
    return int(any(verdict.problems for verdict in verdicts))


def _show(questions: Sequence[Question]) -> int:
    for question, answers in zip(questions, _ask(RELEASES, questions), strict=True):
        lines = [f"{release}: {answer}" for release, answer in zip(RELEASES, answers, strict=True)]
        print(
            question.name,
            *lines,
            f"minigraph: {ask_minigraph(pir.Program, question)}",
            sep="\n    ",
        )
    return 0


def _check_releases(questions: Sequence[Question]) -> int:
    """A change's release is the one from which every release gives the new answer."""
    changes = [(q, q.example_of) for q in questions if isinstance(q.example_of, Changed)]
    wrong = 0
    for (_, change), answers in zip(
        changes, _ask(RELEASES[1:], [q for q, _ in changes]), strict=True
    ):
        older = [n for n, answer in enumerate(answers, 1) if str(answer) != change.after]
        first = RELEASES[max(older, default=0) + 1 :]
        if not first or not first[0].startswith("{}.{}.".format(*change.release)):
            wrong += 1
            print(f"FAILED: {change.what}: {change.release}, but the new answer is that of {first}")
    print(f"{len(changes) - wrong} of {len(changes)} changes name their release")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())

"""Compare minigraph with Paddle 2.6.2 and 3.3.1. Exits 1 on a difference that no history has."""

import argparse
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rich.console import Console

from minigraph.ir import legacy, pir
from minigraph.ir.common.history import Changed
from minigraph.migration.inventory import differences
from minigraph.migration.results_file import read_run
from minigraph.peers import PeerError
from minigraph.testing.subjects.explanations import SEPARATOR
from minigraph.testing.tables.answers import Answer
from tools.peers import report
from tools.peers.frameworks import NEW, OLD, RELEASES, ask_minigraph, ask_paddle
from tools.peers.questions import Question, every_question, expression
from tools.peers.verdict import Answers, is_early, judge


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.peers", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="regexes, of files or of calls")
    parser.add_argument("--all", action="store_true", help="show the answers of every case")
    parser.add_argument("--ask", nargs="+", metavar="CALL", help="show what each release answers")
    parser.add_argument("--releases", action="store_true", help="check when each change was made")
    parser.add_argument("--symptoms", type=Path, metavar="RESULTS", help="check that each shows")
    options = parser.parse_args(arguments)
    pattern = "|".join(options.patterns)
    try:
        if options.symptoms:
            return _check_symptoms(options.symptoms)
        if options.ask:
            return _show(list(map(expression, options.ask)))
        chosen = [q for q in every_question() if re.search(pattern, f"{q.group} {q.name}")]
        if not chosen:
            parser.error(f"no case matches {pattern!r}")
        return _check_releases(chosen) if options.releases else _compare(chosen, options.all)
    except re.error as error:
        parser.error(f"{pattern!r} is not a regex: {error}")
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
    for release in RELEASES[1:]:
        if own := {n: q for n, q in enumerate(questions) if _old_release(q) == release}:
            for n, old in zip(own, ask_paddle(release, list(own.values())), strict=True):
                answers[n] = answers[n]._replace(paddle2=old)
    verdicts = judge(questions, answers)
    for verdict in (verdict for verdict in verdicts if shows_all or verdict.problems):
        print(report.details(verdict))
    Console(width=120).print(report.totals(verdicts))
    return int(any(verdict.problems for verdict in verdicts))


def _old_release(question: Question) -> str:
    """A change may be from a release after 2.6."""
    entry = question.example_of
    if not isinstance(entry, Changed) or is_early(entry):
        return OLD
    prefix = "{}.{}.".format(*entry.before_in)
    return next(release for release in RELEASES if release.startswith(prefix))


def _check_symptoms(results: Path) -> int:
    """An entry's symptoms must show in some case, or they would only be waiting to excuse a bug.

    No case can be sure to show an answer that varies, with the CPU or with unset memory.
    """
    known = (result.known or "" for result in read_run(results).subject_results)
    shown = {what for words in known for what in words.split(SEPARATOR)}
    steady = (entry for entry in differences() if getattr(entry, "paddle3", "") != "varies")
    entries = [entry.what for entry in steady if entry.shows]
    for what in (idle := [what for what in entries if what not in shown]):
        print(f"FAILED: no case shows that: {what}")
    print(f"{len(entries) - len(idle)} of {len(entries)} entries with symptoms show in {results}")
    return int(bool(idle))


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
    changes = [(question, change) for question, change in changes if not is_early(change)]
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

"""The first figure, and the ranking of the ops that are missing."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from dashboard_command import dashboard
from dashboard_command import files as files
from runs import asked, checks, in_subjects, op, run

from minigraph.migration.catalogue import paddle_ops
from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.demand import Demand
from minigraph.migration.dashboard.page_squares import squares
from minigraph.migration.dashboard.ranking import MODELS, Survey
from minigraph.migration.records import PaddleTest
from minigraph.migration.results_file import write_run

IN_SCOPE = sum(not each.out_of_scope for each in paddle_ops().values())


def board_of(*ops, **fields):
    return Board([run([result for each in ops for result in checks(each.name)], ops, **fields)])


def to_port(board):
    return {each.op: each for each in board.to_port.ops}


def test_only_paddle_s_in_scope_ops_count():
    board = board_of(op("relu"), op("my_own"), op("c_broadcast"), op("tanh", lacks=["a rule"]))
    assert (board.verified, board.complete) == ((1, IN_SCOPE), (3, 4))
    assert board.headline.startswith(f"1 of Paddle's {IN_SCOPE} in-scope ops (0%) are ported")
    assert to_port(board).keys().isdisjoint(["relu", "tanh", "c_broadcast", "c_allgather"])
    assert sum(len(group.ops) for group in squares(board)) == IN_SCOPE


def test_an_alias_ports_an_op_that_only_pir_has_and_no_other_legacy_op():
    aliases = ["pd_op.masked_fill", "pd_op.topk"]
    board = board_of(replace(op("mine"), aliases=aliases))
    assert board.verified.part == 1
    assert [name in to_port(board) for name in ("pd_op.masked_fill", "top_k_v2")] == [False, True]


def test_a_pir_op_that_has_no_row_is_neither_missing_nor_verified():
    board = board_of(op())
    assert "pd_op.shape64" not in to_port(board)
    assert "pd_op.shape64" in next(g.ops for g in squares(board) if g.tone == "unverified")


@pytest.mark.parametrize(
    ("results", "verified", "words"),
    [
        ([], 2, "No build of Paddle took part"),
        (asked(), 2, "Paddle 3.3.1 took part, and it agrees on 1 of them"),
        (asked(weakness="X is empty"), 2, "Paddle 3.3.1 took part, and it agrees on 0 of them"),
        (
            asked() + asked("tanh") + asked(subject="2.6.2", outcome="crashes"),
            1,
            "Paddle 2.6.2 and 3.3.1 took part, and at least one agrees on 1 of them",
        ),
    ],
)
def test_the_headline_names_the_subjects_and_a_failure_in_one_costs_the_op(
    results, verified, words
):
    board = board_of(op("relu"), op("tanh"), **in_subjects(results))
    assert (board.verified.part, board.subjects_headline) == (verified, words)


def test_the_survey_of_models_uses_the_catalogue_s_names():
    assert Survey.read(MODELS).counts.keys() <= paddle_ops().keys()


def test_models_rank_first_and_upstream_tests_second():
    ranked = board_of(op("range")).to_port.ops
    counts = [(each.models, each.upstream_tests) for each in ranked]
    assert counts == sorted(counts, reverse=True)
    assert (ranked[0].op, ranked[0].models, ranked[0].upstream_tests > 0) == ("prelu", 8, True)
    assert ranked[0].command.endswith("minigraph port prelu --write .")


def test_the_models_given_replace_the_survey_and_count_by_either_name():
    blockers = {"a": ["pd_op.topk", "top_k_v2"], "b": ["pd_op.topk", "lrn", "custom"], "c": []}
    ranking = Board([run(checks())], demand=Demand(blockers, [])).to_port
    assert [(each.op, each.models) for each in ranking.ops if each.models] == [
        ("top_k_v2", 2),
        ("lrn", 1),
    ]
    assert "the 3 model(s) given" in ranking.basis


def test_paddle_s_tests_in_the_results_count_where_they_exceed_the_survey():
    reasons = ["op pd_op.topk"] * 900 + ["op rnn", "LoD", None]
    tests = [PaddleTest(str(n), True, "lacking", reason) for n, reason in enumerate(reasons)]
    tests.append(PaddleTest("skipped", True, "skipped", "op top_k_v2"))
    plain, seen = to_port(board_of(op())), to_port(board_of(op(), paddle_tests=tests))
    assert seen == plain | {"top_k_v2": plain["top_k_v2"]._replace(upstream_tests=900)}


def test_text_has_the_first_few_and_json_has_all():
    output = dashboard("all.json", "--markdown=d.md", "--json=d.json").stdout
    document = json.loads(Path("d.json").read_text())
    assert document["verified"] == {"part": 2, "whole": IN_SCOPE}
    for text in (output, Path("d.md").read_text("utf-8")):
        assert f"2 of Paddle's {IN_SCOPE} in-scope ops" in text
        assert [each["command"] in text for each in document["to_port"][:7]] == [1] * 5 + [0] * 2


@pytest.mark.parametrize(
    ("patterns", "words", "missing"),
    [
        (["relu"], "1 of the chosen 1 in-scope ops", []),
        (["relu", "cumsum"], "1 of the chosen 2 in-scope ops", ["cumsum"]),
        (["topk"], "0 of the chosen 1 in-scope ops", ["top_k_v2"]),
        (["relu*"], "1 of the chosen 2 in-scope ops", ["relu6"]),
        (["mine"], "None of the chosen ops is among Paddle's", []),
    ],
)
def test_only_the_chosen_ops_show_as_missing(patterns, words, missing):
    write_run(Path("r.json"), run(checks(), [op(), op("mine")]))
    arguments = ["r.json", "--json=d.json", "--markdown=d.md", "--html=d.html"]
    for _ in range(2):  # the second time replaces what the first wrote
        assert words in dashboard(*arguments, *(f"--op={each}" for each in patterns)).stdout
    assert [each["op"] for each in json.loads(Path("d.json").read_text())["to_port"]] == missing


@pytest.mark.parametrize("gate", ["--fail-under=100", "--baseline=all.json"])
def test_missing_ops_fail_no_gate_unless_one_is_asked_for(gate):
    assert dashboard("all.json", gate).exit_code == 0
    assert dashboard("all.json", gate, "--op=r*").exit_code == 0
    result = dashboard("all.json", gate, "--op=relu", "--op=cumsum")
    assert (result.exit_code, "cumsum matches only ops that are not" in result.stderr) == (2, True)

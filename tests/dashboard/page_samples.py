"""Made-up runs that reach every part of the page, for the tests with and without a browser."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from runs import asked, in_subjects

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.coverage import Coverage, Share
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.page import page
from minigraph.migration.records import (
    ROUTES,
    Example,
    Failure,
    Machine,
    Mutant,
    OpFacts,
    PassFacts,
    Result,
    Run,
    Scan,
)

TODAY = datetime(2025, 3, 20, 9, 30, tzinfo=UTC)
HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>\"'&amp;{{7*7}}" + "w" * 120
RERUN = ".venv/bin/pytest -k matmul"
SCRIPT = "import paddle\n\nif 1 < 2:\n    print(paddle.tanh(paddle.ones([2])))\n"
MESSAGE = "Out is not identical to the legacy route's:\n  2 of 6 elements differ, by up to 0.25"


def op(name, pir_name=None, **changes):
    pir = f"pd_op.{pir_name or name}"
    example = Example(
        f"test_{name}.py::Test::test_forward",
        f'data "X" : float32[2, 3]\n{{Out=["Out"]}} = {name}({{X=["X"]}})',
        f'%0 = pd_op.data() {{name="X"}} : tensor<2x3xf32>\n%1 = {pir}(%0) : tensor<2x3xf32>',
    )
    signatures = [f"{name}(X) -> Out"], [f"{pir}(x) -> out"]
    return replace(OpFacts(name, True, False, True, [], *signatures, [], example), **changes)


def check(name, kind="forward", place="cpu", case=None, routes=ROUTES, **changes):
    case = case or f"test_{name}.py::Test::test_{kind}"
    results = []
    for route in routes:
        test, error = f"{case}[{route}-{place}]", 3e-8 if route == "legacy" else 0.0
        result = Result(name, route, place, "float32", kind, "passed", error, test=test, case=case)
        results.append(replace(result, seconds=0.004, **changes))
    return results


def verified(name, place="cpu"):
    return check(name, "forward", place) + check(name, "gradient", place)


def run(ops, results, days_ago=0, commit="c0ffee1", gpu=None, **more):
    machine = Machine({"python": "3.12.1", "numpy": "2.2.0"}, {"cpu": "x86_64", "gpu": gpu})
    return Run(TODAY - timedelta(days_ago), commit, False, [machine], ops, results, **more)


def mixed_runs():
    """Today's run has an op in each state. The GPU last ran at another commit."""
    unported = {"has_rule": False, "pir_signatures": [], "example": None}
    ops = [
        op("cast"),
        op("dropout"),
        op("elementwise_add", "add"),
        op("lrn", lacks=["a PIR definition", "a rule to PIR"], **unported),
        op("matmul_v2", "matmul"),
        op("mul", "matmul", is_retired=True),
        op("relu"),
        op("softmax", lacks=["a rule to legacy"]),
    ]
    failed = {"outcome": "failed", "largest_error": 0.25, "message": MESSAGE}
    gap = {"outcome": "known_gap", "reason": "masks differ", "message": "seed 7 drops other units"}
    skip = {"outcome": "skipped", "reason": "needs 8 GB", "dtype": None, "largest_error": None}
    results = [
        *check("cast"),
        *check("dropout", routes=["legacy", "pir_translated"]),
        *check("dropout", routes=["pir"], rerun="pytest -k dropout", **gap),
        *verified("elementwise_add"),
        *check("elementwise_add", None, case="test_elementwise_add.py::Test::test_big", **skip),
        *check("matmul_v2"),
        *check("matmul_v2", "gradient", routes=["legacy", "pir"]),
        *check("matmul_v2", "gradient", routes=ROUTES[2:], rerun=RERUN, **failed),
        *verified("mul"),
        *verified("relu"),
    ]
    mutants = [
        Mutant("relu", "scale a gradient", "relu_grad x 2", "test_relu.py"),
        Mutant("cast", "drop an attribute", "cast without out_dtype", "test_cast.py"),
        Mutant("cast", "drop an attribute", "cast without in_dtype", None, "it is never read"),
    ]
    failures = [Failure("test_conv.py", "ImportError: no module named scipy")]
    names = ("conv_bn_fuse_pass", "conv_elementwise_add2_act_fuse_pass", "constant_folding_pass")
    scanned = {
        "passes": [PassFacts(name, "conv2d <= 1", None) for name in names],
        "scans": [
            Scan("pass", names[0], "cpu", "passed", 40, 20, idle_attributes=["conv2d.groups"]),
            Scan("pass", names[1], "cpu", "failed", 3, 1, test="test_fuse.py::test"),
        ],
        "not_compared": [Failure("test_clock.py::test_now", "it feeds the time of day")],
    }

    def earlier(days_ago, commit, names, places=("cpu",), gpu=None):
        results = [r for name in names for place in places for r in verified(name, place)]
        return run(ops, results, days_ago, commit, gpu)

    return [
        earlier(30, "a11ce00", ["relu"]),
        earlier(19, "b0b0b0b", ["relu", "mul"]),
        earlier(6, "decade5", ["relu", "mul", "matmul_v2"], ("cpu", "gpu"), "NVIDIA H100"),
        run(ops, results, mutants=mutants, other_failures=failures, **scanned),
    ]


def mixed_page():
    runs = mixed_runs()
    board = Board(runs)
    for row, lines in zip(board.rows[:3], (9, 100, 80), strict=True):
        row.coverage = Coverage(Share(lines, 100), Share(3, 4))
    return page(board, Comparison.of(runs[-2:-1], None, board))


def subjects_page():
    """relu crashes in one subject, as is known, and tanh fails in the other."""
    old = {"subject": "2.6.2", "routes": ["legacy"]}
    crash = {"outcome": "crashes", "known": "an empty X is read", "script": "crash()\n"}
    failure = {"outcome": "differs", "detail": "by 1%", "script": SCRIPT, "rerun": RERUN}
    results = [
        *asked("relu") + asked("relu", **old),
        *asked("relu", ["forward"], case="_empty", **old, **crash),
        *asked("tanh", **old) + asked("tanh", ["forward"]),
        *asked("tanh", ["gradient"], **failure),
    ]
    checks = verified("relu") + verified("tanh")
    return page(Board([run([op("relu"), op("tanh")], checks, **in_subjects(results))]), None)


def hostile_page():
    """Markup in every field that a results file can put text in."""
    text = HOSTILE
    facts = OpFacts(text, True, False, True, [text], [text], [text], [], Example(text, text, text))
    fields = dict.fromkeys(["dtype", "reason", "message", "rerun", "test", "case"], text)
    failed = [Result(text, "pir", place, kind="forward", **fields) for place in ("cpu", text)]
    today = run([facts], failed, commit=text, other_failures=[Failure(text, text)])
    today.machines = [Machine({text: text}, {"cpu": text})]
    today.mutants = [Mutant(text, text, text, None, text)]
    today.not_compared, facts.aliases = [Failure(text, text, text)], [text]
    today.passes = [PassFacts(text, text, text)]
    today.scans = [Scan("pass", text, "cpu", ignored={text: 1}, idle_attributes=[text])]
    today.scans += [Scan("engine", text, "cpu", "passed", 1, engine=text)]
    words = dict.fromkeys(["dtype", "detail", "script"], text)
    known = asked(text, ["forward"], text, known=text, outcome="differs", **words)
    vars(today).update(in_subjects(known, text, text))
    before = run([facts], verified(text) + verified(text, "gpu"), 1, "<b>old</b>")
    board = Board([before, today], checkout="<i>new</i>")
    return page(board, Comparison.of([before], None, board))

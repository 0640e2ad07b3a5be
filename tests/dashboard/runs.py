"""Made-up runs."""

from datetime import UTC, datetime

from minigraph.migration.records import (
    ROUTES,
    Machine,
    OpFacts,
    PassFacts,
    Result,
    Run,
    Scan,
    SubjectFacts,
    SubjectResult,
)


def op(name="relu", differentiable=True, retired=False, has_rule=True, lacks=()):
    return OpFacts(name, differentiable, retired, has_rule, list(lacks), [], [], [("ops.py", 1, 9)])


def checks(name="relu", kinds=("forward", "gradient"), place="cpu", routes=ROUTES, **fields):
    return [
        Result(
            *(name, route, place, "float32", kind),
            test=f"{name}::{kind}[{route}-{place}]",
            case=f"{name}::{kind}",
            **{"outcome": "passed", **fields},
        )
        for kind in kinds
        for route in routes
    ]


def scanned(outcome="passed", taken=5):
    """What `run` takes for a scan of the pass `fold`, and one of relu in an engine."""
    common = {"place": "cpu", "outcome": outcome, "taken": taken}
    return {
        "passes": [PassFacts("fold", "any version", None)],
        "scans": [
            Scan("pass", "fold", test="test_fold.py::test", **common),
            Scan("engine", "relu", engine="onnxruntime:cpu", test="test_onnx.py::test", **common),
        ],
    }


def asked(
    name="relu", kinds=("forward", "gradient"), subject="3.3.1", case="", routes=None, **fields
):
    """A subject's results."""
    return [
        SubjectResult(
            *(name, subject, route),
            kind=kind,
            test=f"{name}::{kind}{case}[subject-{subject}]",
            case=f"{name}::{kind}{case}",
            **{"dtype": "float32", "outcome": "agrees", **fields},
        )
        for kind in kinds
        for route in routes or ROUTES[1:]
    ]


def in_subjects(results, build="b" * 40, device="cpu"):
    """What `run` takes for these results."""
    names = dict.fromkeys(result.subject for result in results)
    subjects = [SubjectFacts(name, name, build, device, list(ROUTES[1:])) for name in names]
    return {"subjects": subjects, "subject_results": results}


def run(results, ops=None, day=1, commit="a" * 40, gpu=None, **fields):
    machine = Machine({"numpy": "2.1"}, {"cpu": "x86_64", "gpu": gpu})
    created = datetime(2026, 1, day, tzinfo=UTC)
    return Run(created, commit, False, [machine], ops or [op()], results, **fields)

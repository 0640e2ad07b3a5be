"""Which of Paddle's tests are skipped: those that reached what we lack, or compared nothing."""

import re
from collections.abc import Iterator

import pytest

from minigraph.migration.references import Name
from minigraph.testing.as_paddle.visit import EAGER, LACKS, current_visit
from minigraph.testing.mentions import mentioned_by
from minigraph.testing.trial import COMPARED_NOTHING, current_trial


def amend(
    report: pytest.TestReport, item: pytest.Item, error: BaseException | None, lacks: list[str]
) -> None:
    """`lacks` is all that the test has reached, even where it caught the error."""
    if report.passed and report.when != "call":
        return
    errors = list(_chain(error))
    lacks = [*filter(None, (_lack_in(each, item) for each in errors)), *lacks]
    if not report.skipped and _meant_eager_mode():
        reason = LACKS + EAGER
    elif errors and isinstance(errors[-1], AssertionError):
        if report.skipped and not hasattr(report, "wasxfail"):  # by a `finally`, after it failed
            report.outcome, report.longrepr = "failed", f"AssertionError: {errors[-1]}"
        return
    elif lacks:
        reason = LACKS + lacks[0]
    elif report.passed and not _compared_something(item):
        reason = COMPARED_NOTHING
    else:
        return
    report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1] or 0, reason)
    vars(report).pop("wasxfail", None)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error, and each that was being handled when it was raised."""
    while error is not None:
        yield error
        error = error.__context__


def _lack_in(error: BaseException, item: pytest.Item) -> str | None:
    """Python itself refuses an absent module, or a keyword that one of our methods lacks."""
    if isinstance(error, ModuleNotFoundError):
        return error.name
    keyword = re.search(r"(\w+)(\.\w+)\(\) got an unexpected keyword argument '(\w+)'", str(error))
    defined_here = getattr(getattr(item, "module", None), keyword[1], None) if keyword else None
    if keyword and getattr(defined_here, "__module__", "minigraph").startswith("minigraph"):
        return f"{keyword[1]}{keyword[2].removesuffix('.__init__')}({keyword[3]}=)"
    return vars(error).get("lacking")


def _meant_eager_mode() -> bool:
    """It built ops without any sign of a static graph, so in Paddle they ran at once."""
    visit = current_visit.get()
    return not visit.is_static and any(p.global_block().ops for p in visit.default_programs)


def _compared_something(item: pytest.Item) -> bool:
    trial = current_trial.get()
    if current_visit.get().assertions or (trial and (trial.results or trial.findings)):
        return True
    # An assert statement calls nothing that could be counted.
    function, cls = getattr(item, "function", None), getattr(item, "cls", None)
    names = (thing for thing in mentioned_by([function], cls) if isinstance(thing, Name))
    return not {"AssertionError", "raises"}.isdisjoint(names)

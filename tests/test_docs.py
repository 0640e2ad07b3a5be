"""The docs' examples run, and their lists are true."""

import re
from pathlib import Path

import pytest

from minigraph.ir import pir
from minigraph.static.isolation import isolated

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def test_contributing_quotes_the_source():
    blocks = re.findall(
        r"^```py\n# (.*?)\n(.*?)^```", (ROOT / "CONTRIBUTING.md").read_text(), re.M | re.S
    )
    assert len(blocks) == 4
    for path, block in blocks:
        parts = re.split(r"^ *\.\.\.\n|(?<=\n)(?=from |\n+@|\nTest)", block, flags=re.M)
        assert all(part.strip() in (ROOT / path).read_text() for part in parts), path


@pytest.mark.pir
def test_the_guide_s_tests_pass(pytester):
    pytester.makepyfile(test_guide="\n".join(examples("docs/testing.md")))
    pytester.runpytest("--place", "cpu").assert_outcomes(passed=25)


@pytest.mark.pir
def test_the_guide_s_pass_passes_its_scan(pytester, scratch_registry):
    pytester.makepyfile(test_guide="\n".join(examples("docs/passes.md")))
    pytester.runpytest("--place", "cpu").assert_outcomes(passed=1, warnings=0)


@pytest.mark.pir
def test_the_examples_for_engines_run(pytester):
    offloading, scan = examples("docs/engines.md")
    with isolated(pir.Program):
        exec(offloading, {})
    pytester.makepyfile(test_guide=scan)
    pytester.runpytest("--place", "cpu").assert_outcomes(passed=1, warnings=0)


@pytest.mark.pir
def test_the_example_of_control_flow_runs_and_its_ir_parses():
    [example] = examples("docs/control-flow.md")
    with isolated(pir.Program):
        exec(example, {})
    text = re.search(r"^%2 = .*?^}", (ROOT / "docs/control-flow.md").read_text(), re.M | re.S)[0]
    start = (
        "%0 = pd_op.full() {shape=[2], value=0}\n%1 = pd_op.full() {shape=[], value=1, dtype=bool}"
    )
    assert str(pir.parse(f"{start}\n{text}")).endswith(text)


def anchors(page):
    """GitHub's for each heading: in lower case, without punctuation, with hyphens for spaces."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"

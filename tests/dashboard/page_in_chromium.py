"""The page in a real browser. `make browser-test` runs these; plain `pytest` does not."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from page_samples import (
    HOSTILE,
    MESSAGE,
    RERUN,
    SCRIPT,
    check,
    hostile_page,
    mixed_page,
    op,
    run,
    subjects_page,
    verified,
)
from playwright.sync_api import expect, sync_playwright

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.page import page as render
from minigraph.migration.inventory import all_facts
from minigraph.migration.records import Failure, PassFacts, Scan

ROOT = Path(__file__).parents[2]
SCREENSHOTS = ROOT / "results" / "screenshots"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 390, "height": 740}
OPS = ["cast", "dropout", "elementwise_add", "lrn", "matmul_v2", "mul", "relu", "softmax"]


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "put chromium on PATH, or set CHROMIUM to the browser's path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. Any request, console message, error or dialog then fails the test."""
    events, tabs = [], []

    def visit(html=None, fragment="", viewport=DESKTOP, **options):
        path = tmp_path / "page.html"
        path.write_text(html or mixed_page(), encoding="utf-8")
        tabs.append(tab := browser.new_page(viewport=viewport, **options))
        tab.on("request", lambda r: r.url.startswith(path.as_uri()) or events.append(r))
        for event in ("console", "pageerror"):
            tab.on(event, lambda what: events.append(what))
        tab.on("dialog", lambda dialog: (events.append(dialog), dialog.dismiss()))
        tab.goto(path.as_uri() + fragment)
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert events == []


@pytest.fixture(scope="module")
def registry():
    return all_facts(ROOT)


def page_of(*args, **kwargs):
    return render(Board([run(*args, **kwargs)]), None)


def listed(tab):
    return tab.locator(".summary:visible button").all_text_contents()


def opened(tab, name):
    tab.locator("#matrix").get_by_role("button", name=name, exact=True).click()
    return tab.locator(".op:visible").last


def cases(detail):
    rows = detail.locator(".cases tbody tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def test_search_finds_legacy_and_pir_names(visit):
    tab = visit()
    tab.fill("#search", "ELEM add")
    assert listed(tab) == ["elementwise_add"]
    tab.fill("#search", "pd_op.matmul")
    assert listed(tab) == ["matmul_v2", "mul"]
    expect(tab.locator("#shown")).to_contain_text("2 of 8 ops")
    tab.fill("#search", "(.*")
    expect(tab.get_by_text("No op matches.")).to_be_visible()
    tab.fill("#search", "")
    assert listed(tab) == OPS


@pytest.mark.parametrize(
    ("state", "place", "expected"),
    [
        ("diverging", "", ["matmul_v2"]),
        ("incomplete", "cpu", ["cast", "dropout", "lrn", "matmul_v2", "softmax"]),
        ("incomplete", "gpu", OPS),
        ("gradient verified", "", ["elementwise_add", "relu"]),
        ("gradient verified", "gpu", []),
        ("not run", "cpu", []),
        ("not run", "gpu", OPS),
        ("other commit", "", ["matmul_v2", "mul", "relu"]),
        ("incomplete", "", ["cast", "dropout", "lrn", "matmul_v2", "softmax"]),
    ],
)
def test_filter_by_state_and_place(visit, state, place, expected):
    tab = visit()
    tab.select_option("#state", state)
    if place:
        tab.select_option("#place", place)
    assert listed(tab) == expected


def test_sort_puts_the_worst_first_and_the_unknown_last(visit):
    tab = visit()

    def sorted_by(title):
        tab.locator("#matrix > thead").get_by_role("button", name=title, exact=True).click()
        return listed(tab)

    assert sorted_by("Op") == OPS[::-1]
    assert sorted_by("CPU")[:4] == ["matmul_v2", "lrn", "softmax", "dropout"]
    assert sorted_by("Lines") == ["cast", "elementwise_add", "dropout", *OPS[3:]]
    assert sorted_by("Lines") == ["dropout", "elementwise_add", "cast", *OPS[3:]]
    expect(tab.locator("[aria-sort=descending]")).to_have_text("Lines")
    assert sorted_by("Mutants caught")[:2] == ["cast", "relu"]


def test_an_op_shows_its_failure_its_forms_and_its_cases(visit):
    tab = visit()
    assert tab.locator(".cases table").count() == 0
    detail = opened(tab, "matmul_v2")
    assert detail.locator(".problems pre").text_content() == MESSAGE
    expect(detail.locator(".problems .rerun code")).to_have_text(RERUN)
    legacy, pir = (form.bounding_box() for form in detail.locator(".program").all())
    assert legacy["y"] == pir["y"] and legacy["x"] + legacy["width"] < pir["x"]
    cpu, gpu = ["✓ pass", "✓ pass", "✗ FAIL"], ["old: passed"] * 3
    assert cases(detail)[0] == [
        *["Test::test_gradient", "float32", "gradient", *cpu, *gpu],
        *["3.0e-08", "2.5e-01", "12 ms", ""],
    ]
    expect(opened(tab, "matmul_v2")).to_have_count(0)
    assert len(cases(opened(tab, "matmul_v2"))) == 2


def test_a_skip_has_its_reason_and_a_place_without_results_says_so(visit):
    skipped = cases(opened(visit(), "elementwise_add"))[0]
    assert skipped[3:7] == ["skipped", "skipped", "skipped", "– not run"]  # noqa: RUF001
    assert skipped[-1] == "needs 8 GB"


def test_many_cases_come_in_portions_and_can_be_searched(visit):
    results = [r for number in range(450) for r in check("relu", case=f"test_{number}")]
    detail = opened(visit(render(Board([run([op("relu")], results)]), None)), "relu")
    for count in (200, 400):
        expect(detail.locator(".cases tbody tr")).to_have_count(count)
        detail.get_by_role("button", name="Show more").click()
    expect(detail.locator(".cases tbody tr")).to_have_count(450)
    expect(detail.get_by_role("button", name="Show more")).to_have_count(0)
    detail.get_by_label("Search cases").fill("test_449")
    assert [case[0] for case in cases(detail)] == ["test_449"]


def test_a_link_opens_its_op_even_if_a_filter_hid_it(visit):
    tab = visit(fragment="#op-relu")
    expect(tab.locator("#op-relu .op")).to_be_in_viewport()
    tab.fill("#search", "relu")
    tab.get_by_role("link", name="dropout").first.click()
    expect(tab.locator("#op-dropout .problems")).to_contain_text("masks differ")
    expect(tab.locator("#op-dropout .problems")).to_be_in_viewport()


def test_an_opened_op_has_an_address_to_share(visit):
    tab = visit()
    opened(tab, "cast")
    opened(tab, "relu")
    assert tab.url.endswith("#op-relu")
    expect(visit(fragment="#op-relu").locator("#op-relu .op")).to_be_in_viewport()
    opened(tab, "relu")
    assert tab.url.endswith("#op-cast")


def test_the_search_the_filters_and_the_open_op_survive_a_reload(visit):
    tab = visit()
    tab.fill("#search", "pd_op. mul")
    tab.select_option("#state", "incomplete")
    tab.select_option("#place", "cpu")
    tab.get_by_role("link", name="matmul_v2").first.click()
    tab.reload()
    for again in (tab, visit(fragment="#" + tab.url.partition("#")[2])):
        values = [again.input_value(control) for control in ("#search", "#state", "#place")]
        assert (values, listed(again)) == (["pd_op. mul", "incomplete", "cpu"], ["matmul_v2"])
        expect(again.locator("#op-matmul_v2 .op")).to_be_visible()


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("maximum", "elementwise_max"),
        ("paddle.maximum", "elementwise_max"),
        ("max", "reduce_max"),
        ("relu", "relu"),
        ("sum", "sum"),
    ],
)
def test_an_api_name_finds_its_op_and_an_exact_name_ranks_first(visit, registry, query, first):
    tab = visit(page_of(registry, []))
    tab.fill("#search", query)
    assert listed(tab)[0] == first
    tab.fill("#search", "")
    assert listed(tab) == [facts.name for facts in registry]


def test_every_failure_has_a_command_that_works_when_pasted(visit, tmp_path, monkeypatch):
    """In a shell that has not activated .venv, from an older file with bare or no commands."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.defpath)
    Path("test it.py").write_text(
        "import pytest\n@pytest.mark.parametrize('n', ['a', 'b', '$c', 'd'])\ndef test(n): pass\n"
    )
    a, b, c, d = (f"test it.py::test[{name}]" for name in ("a", "b", "$c", "d"))
    results = check("relu", routes=["legacy", "pir"], outcome="failed")
    results[0].test, results[0].rerun, results[1].test = a, f"pytest '{a}'", b
    more = {"passes": [PassFacts("fold", "", None)], "scans": [Scan("pass", "fold", "cpu", test=d)]}
    html = page_of([op("relu")], results, other_failures=[Failure(c, "crashed")], **more)
    tab = visit(html, permissions=["clipboard-read", "clipboard-write"])
    tab.evaluate("document.querySelectorAll('.summary, summary').forEach(each => each.click())")
    ran = []
    for button in tab.locator(":is(.problems, details) .rerun button").all():
        button.click()
        expect(button).to_have_text("Copied")
        command = tab.evaluate("navigator.clipboard.readText()")
        done = subprocess.run(f"{command} -v", shell=True, capture_output=True, text=True)
        ran += re.findall(r"^(.*) PASSED", done.stdout, re.MULTILINE)
    assert ran == [c, a, b, d]


def test_on_a_phone_a_failing_case_is_visibly_failing(visit):
    detail = opened(visit(viewport=PHONE), "matmul_v2")
    case = detail.locator(".cases tbody tr").first
    case.evaluate("row => row.scrollIntoView({block: 'center'})")
    failure = case.get_by_text("FAIL")
    expect(failure).to_be_in_viewport(ratio=1)
    assert detail.locator(".scroller").evaluate("box => box.scrollWidth - box.clientWidth") == 0
    label = failure.evaluate("cell => getComputedStyle(cell, '::before').content")
    assert "CPU pir_translated" in label


def test_each_state_is_in_the_legend(visit):
    tab = visit()
    tab.get_by_text("What the states mean").click()
    explained = set(tab.locator("#legend dt:visible").all_inner_texts())
    assert set(tab.locator(":is(#matrix, #passes) .state").all_inner_texts()) <= explained
    expect(tab.locator("#legend dd").nth(1)).to_have_text("there is no rule to PIR")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_an_unfinished_op_looks_it_and_says_what_comes_next(visit, viewport):
    ops = [op("arg_max", is_differentiable=False), op("tanh")]
    results = check("arg_max") + check("tanh") + check("tanh", "gradient", weakness="X is empty")
    tab = visit(page_of(ops, results), viewport=viewport)
    states = tab.locator("#matrix [data-place=cpu] .state")
    expect(states).to_contain_text(["forward verified"] * 2)
    assert len(set(states.evaluate_all("all => all.map(s => getComputedStyle(s).color)"))) == 2
    expect(tab.locator(".summary > td:last-child")).to_have_text(["✓ nothing", "a gradient check"])
    detail = opened(tab, "tanh")
    expect(detail.locator(".next li")).to_have_text(["a gradient check (X is empty)"])
    expect(detail.locator(".next code")).to_contain_text("minigraph port tanh")
    assert cases(detail)[0][3:6] == ["? weak"] * 3
    expect(tab.locator("#op-arg_max .next")).to_have_count(0)


def test_an_unported_op_with_a_known_gap_counts_as_unported(visit):
    gap = check("lrn", routes=["legacy"], outcome="known_gap", reason="overflows")
    tab = visit(page_of([op("lrn", has_rule=False), op("relu")], gap))
    tab.select_option("#state", "legacy only")
    assert listed(tab) == ["lrn"]
    expect(tab.locator(".tally").first).to_contain_text("legacy only 1")


def scanned_run(outcome, **more):
    scans = [
        Scan("engine", "relu", "cpu", outcome, 4, engine="onnxruntime:cpu", test="relu in ONNX"),
        Scan("pass", "fold", "cpu", outcome, 4, test="folding"),
        Scan("pass", "fuse", "cpu", "passed", 4, test="fusing"),
    ]
    passes = [PassFacts(name, "any version", None) for name in ("fold", "fuse")]
    results = verified("relu") + verified("tanh")
    return run([op("relu"), op("tanh")], results, scans=scans, passes=passes, **more)


def test_a_broken_rule_or_pass_went_backwards_and_the_filter_finds_it(visit):
    board = Board([scanned_run("failed")])
    green = scanned_run("passed", days_ago=3, commit="b0b0b0b0")
    tab = visit(render(board, Comparison.of([green], None, board)))
    expect(tab.locator("#moves")).to_have_text("Since the baseline, b0b0b0b of 2025-03-17")
    expect(tab.get_by_text("▼ backwards")).to_have_count(2)
    tab.select_option("#state", "diverging")
    found = {"": ["relu", "fold"], "cpu": ["fold"], "onnxruntime:cpu": ["relu"]}
    for place, expected in found.items():
        tab.select_option("#place", place)
        assert listed(tab) + tab.locator("#passes tbody th:visible").all_text_contents() == expected


def test_the_counts_of_failures_agree(visit):
    today = scanned_run("failed")
    today.results += check("relu", case="wrong", outcome="failed")
    today.results += check("relu", case="idle", routes=["pir"], outcome="rejected")
    twice = ["idle[pir-cpu]", "relu in ONNX", "folding"]
    today.other_failures = [Failure(test, "it failed") for test in [*twice, "test_import.py"]]
    tab = visit(render(Board([today]), None))

    def total(selector):
        text = " ".join(tab.locator(selector).all_inner_texts())
        return sum(map(int, re.findall(r"(\d+) (?:fail|rejected|other fail)", text)))

    assert total("#failed") == total(".panels") == 7
    detail = opened(tab, "relu")
    detail.get_by_role("button", name="Show more").click()
    assert total("#op-relu .summary") == total(".panels li:has([href='#op-relu'])") == 5
    expect(detail.locator(".problems article")).to_have_count(5)


def test_nothing_to_go_is_never_said_beside_a_place_that_did_not_run(visit):
    figure = visit(page_of([op("relu")], verified("relu"))).locator("#own > div").first
    expect(figure.locator("h2")).to_have_text("Defined ops complete on CPU")
    expect(figure.locator(".quiet")).to_have_text("1 to go on GPU, which did not run.")


def test_a_test_that_was_not_compared_shows_by_name(visit):
    section = visit().get_by_role("region", name="1 test not compared")
    section.locator("summary").get_by_text("test_clock.py::test_now").click()
    expect(section.get_by_text("it feeds the time of day")).to_be_visible()


def test_a_subject_s_scripts_can_be_copied_and_its_cases_are_listed(visit):
    tab = visit(subjects_page(), permissions=["clipboard-read", "clipboard-write"])

    def copied(detail):
        button = detail.get_by_role("button", name="Copy the script").first
        button.click()
        expect(button).to_have_text("Copied")
        return tab.evaluate("navigator.clipboard.readText()")

    relu = opened(tab, "relu")
    relu.locator("summary", has_text="an empty X is read").click()
    assert copied(relu) == "crash()\n"
    assert cases(relu)[0][7] == "! crashes"
    tanh = opened(tab, "tanh")
    assert copied(tanh) == SCRIPT
    assert cases(tanh)[0][7:10] == ["✓ agrees", "✗ FAIL", "✗ FAIL"]
    tab.screenshot(path=SCREENSHOTS / "subjects.png", full_page=True, caret="initial")


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("q=crashes+2.6.2", ["relu"]),
        ("q=crashes+3.3.1", []),
        ("q=empty+X", ["relu"]),
        ("q=unexplained", ["tanh"]),
        ("state=known", ["relu"]),
        ("state=known&place=Paddle+3.3.1", []),
        ("state=diverging&place=Paddle+3.3.1", ["tanh"]),
        ("state=agrees&place=Paddle+3.3.1", ["relu"]),
        ("state=incomplete", ["tanh"]),
    ],
)
def test_the_search_and_the_filters_cover_subjects(visit, address, expected):
    assert listed(visit(subjects_page(), f"#{address}")) == expected


def test_a_missing_op_is_found_by_a_name_a_filter_or_its_square(visit):
    tab = visit()
    missing = tab.locator("#missing tbody th:visible")
    tab.fill("#search", "topk")
    assert (listed(tab), missing.all_text_contents()) == ([], ["top_k_v2"])
    expect(tab.get_by_text("No op matches.")).to_be_hidden()
    tab.fill("#search", "top_k")
    assert missing.all_text_contents() == ["top_k", "top_k_v2"]
    tab.fill("#search", "")
    tab.select_option("#state", "missing")
    assert (listed(tab), missing.first.text_content()) == ([], "range")
    tab.select_option("#state", "diverging")
    expect(missing).to_have_count(0)
    tab.locator(".squares [title=unzip]").click()
    expect(tab.locator("#op-unzip")).to_be_in_viewport()
    expect(tab.locator("#op-unzip .rerun")).to_contain_text("port unzip --write")


def test_the_keyboard_is_enough(visit):
    tab = visit()
    tab.keyboard.type("/mul")
    for key in (
        "Tab",
        "Tab",
        "Tab",
        "Enter",
    ):  # past the state filter and the legend, to the first heading
        tab.keyboard.press(key)
    expect(tab.locator("[aria-sort=descending]")).to_have_text("Op")
    assert listed(tab) == ["mul", "matmul_v2"]
    for _ in tab.locator("#matrix > thead th").all():
        tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#op-mul .op")).to_be_visible()
    expect(tab.locator(":focus")).to_have_attribute("aria-expanded", "true")


def test_hostile_text_stays_text(visit):
    tab = visit(hostile_page())
    tab.locator(".panels a.name").first.click()
    detail = tab.locator(".op:visible")
    assert listed(tab) == [HOSTILE]
    for selector in (".problems pre", ".rerun code", ".program", ".cases tbody th", ".reason"):
        assert detail.locator(selector).first.text_content() == HOSTILE
    expect(detail.locator(".cases thead")).to_contain_text(HOSTILE)
    assert detail.locator(".subject pre").all_text_contents() == [HOSTILE] * 2
    assert tab.locator("img, i").count() == 0
    assert tab.locator("script").count() == 1


@pytest.mark.parametrize("html", [mixed_page, subjects_page, hostile_page])
@pytest.mark.parametrize("width", [320, 390, 768])
def test_a_narrow_screen_does_not_scroll_sideways(visit, html, width):
    tab = visit(html(), viewport={"width": width, "height": 740})
    tab.evaluate("document.querySelectorAll('.summary, summary').forEach(each => each.click())")
    assert tab.locator(".cases table:visible").count() > 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    if width <= PHONE["width"]:
        frame = tab.locator(".frame:has(#matrix)")
        assert frame.evaluate("frame => frame.scrollWidth - frame.clientWidth") == 0


def luminance(colour):
    channels = [int(part) / 255 for part in colour.removeprefix("rgb(")[:-1].split(",")]
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_scheme_has_the_contrast_that_wcag_asks_for(visit, scheme):
    tab = visit(color_scheme=scheme)
    paper = luminance(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.5) == (scheme == "dark")
    inks = tab.locator(".state, .quiet, a, h1").evaluate_all(
        "all => all.map(each => getComputedStyle(each).color)"
    )
    for ink in map(luminance, set(inks)):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5


@pytest.mark.parametrize("look", ["light", "dark", "phone", "greyscale"])
def test_every_state_shows_in_words_in_each_screenshot(visit, look):
    scheme = "dark" if look == "dark" else "light"
    tab = visit(viewport=PHONE if look == "phone" else DESKTOP, color_scheme=scheme)
    if look == "greyscale":
        tab.evaluate("document.documentElement.style.filter = 'grayscale(1)'")
    opened(tab, "matmul_v2")
    tab.screenshot(path=SCREENSHOTS / f"{look}.png", full_page=True, caret="initial")
    assert len(set(tab.locator("#matrix .state:visible").all_inner_texts())) == 8

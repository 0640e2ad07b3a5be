"""The page in a real browser. `make browser-test` runs these; plain `pytest` does not."""

import os
import shutil
from pathlib import Path

import pytest
from page_samples import HOSTILE, MESSAGE, check, hostile_page, mixed_page, op, run
from playwright.sync_api import expect, sync_playwright

from minigraph.dashboard.board import Board
from minigraph.dashboard.page import page as render

SCREENSHOTS = Path(__file__).parents[2] / "results" / "screenshots"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 740}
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
    expect(tab.locator("#shown")).to_have_text("2 of 8 ops")
    tab.fill("#search", "(.*")
    expect(tab.get_by_text("No op matches.")).to_be_visible()
    tab.fill("#search", "")
    assert listed(tab) == OPS


@pytest.mark.parametrize(
    ("state", "place", "expected"),
    [
        ("diverging", "", ["matmul_v2"]),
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
    expect(detail.locator(".rerun code")).to_have_text("pytest -k matmul")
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


def test_the_keyboard_is_enough(visit):
    tab = visit()
    tab.keyboard.type("/mul")
    for key in ("Tab", "Tab", "Enter"):  # past the state filter, to the first heading
        tab.keyboard.press(key)
    assert listed(tab) == ["mul", "matmul_v2"]
    for _ in tab.locator("#matrix > thead th").all():
        tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#op-mul .op")).to_be_visible()
    expect(tab.locator(":focus")).to_have_attribute("aria-expanded", "true")


def test_hostile_text_stays_text(visit):
    tab = visit(hostile_page())
    tab.locator("a.name").first.click()
    detail = tab.locator(".op:visible")
    assert listed(tab) == [HOSTILE]
    for selector in (".problems pre", ".rerun code", ".program", ".cases tbody th", ".reason"):
        assert detail.locator(selector).first.text_content() == HOSTILE
    expect(detail.locator(".cases thead")).to_contain_text(HOSTILE)
    assert tab.locator("img, i").count() == 0
    assert tab.locator("script").count() == 1


@pytest.mark.parametrize("html", [mixed_page, hostile_page])
@pytest.mark.parametrize("width", [320, 375, 768])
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

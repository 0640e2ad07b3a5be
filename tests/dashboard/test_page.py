"""The page's markup. page_in_chromium.py tests what it looks like and does."""

import base64
import hashlib
import json
from html.parser import HTMLParser

import pytest
from page_samples import HOSTILE, MESSAGE, RERUN, hostile_page, mixed_page, subjects_page


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1]["text"] += data

    def all(self, tag, **attributes):
        wanted = {"tag": tag, **{name.replace("_", "-"): v for name, v in attributes.items()}}
        return [element for element in self.elements if wanted.items() <= element.items()]

    def details(self):
        return [json.loads(e["text"]) for e in self.all("script", type="application/json")]


@pytest.mark.parametrize("html", [mixed_page, subjects_page, hostile_page])
def test_it_refers_to_nothing_outside_itself(html):
    elements = Page(html()).elements
    assert [e for e in elements if "src" in e or not e.get("href", "#").startswith("#")] == []


def test_its_policy_allows_its_own_script():
    html = mixed_page()
    script = html.rpartition("<script>")[2].partition("</script>")[0]
    [meta] = Page(html).all("meta", http_equiv="Content-Security-Policy")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert meta["content"].endswith(f"script-src 'sha256-{digest}'")


def test_markup_in_a_results_file_stays_text():
    page = Page(hostile_page())
    assert page.all("img") == page.all("i") == []
    assert len(page.all("script")) == 2
    [details] = page.details()
    assert {tuple(problem[4:]) for problem in details["problems"]} == {(HOSTILE,) * 3}


def test_results_from_another_commit_show_as_not_run():
    cells = Page(mixed_page()).all("td", data_place="gpu")
    assert {cell["data-state"] for cell in cells} == {"not run"}
    assert sum("data-other-commit" in cell for cell in cells) == 3


def test_a_pass_shows_what_its_scans_showed_and_nothing_else():
    section = mixed_page().partition('<section id="passes"')[2].partition("</section>")[0]
    cells = [cell["text"].strip() for cell in Page(section).all("td")]
    assert cells[:4] == ["● verified", "– not run", "40", "20"]  # noqa: RUF001
    assert cells[5] == "conv2d <= 1; conv2d.groups never mattered"
    assert (cells[6], cells[8], cells[12]) == ("✗ diverging", "0", cells[1])


def test_a_failure_comes_first_with_its_message_and_command():
    details = Page(mixed_page()).details()[4]
    assert details["problems"][0][-2:] == [MESSAGE, RERUN]
    assert details["prefix"] == "test_matmul_v2.py::"
    assert details["cases"][0][:4] == ["Test::test_gradient", "float32", "gradient", "PPFPPP"]


def test_the_chart_has_a_point_for_each_commit_placed_by_its_date():
    points = [(dot["cx"], dot["cy"]) for dot in Page(mixed_page()).all("circle")]
    assert points == [
        ("0.00%", "12.50%"),
        ("36.67%", "25.00%"),
        ("80.00%", "37.50%"),
        ("100.00%", "37.50%"),
    ]

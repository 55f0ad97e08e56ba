"""Search, focus and Back, on the page that each command really writes."""

import re

import pytest

from aac_conformance.certify.report import html
from tests.audit import builders
from tests.audit.test_command import LEAKY, SPANS
from tests.browser import NARROW, WIDE, focused, follow, is_on_screen, opened, settle
from tests.gate.telemetry import blocked, completed, proposed, task, validated, write
from tests.matrix.conftest import event, site  # noqa: F401
from tests.proof.variants import overlooking
from tests.running import report_of

pytestmark = pytest.mark.browser

WITH_SEARCH = ["run", "audit", "gate"]


@pytest.fixture
def file(request, cli, tmp_path):
    if request.param == "matrix":
        return request.getfixturevalue("site") / "index.html"
    if request.param == "run":
        lax = overlooking(lambda finding: finding.requirement in ("OTEL-HEX-CASE", "BASE-I-JSON"))
        (tmp_path / "page.html").write_text(html.render(report_of(lax, ["otel/hex", "binding/i-json"])), "utf-8")
    elif request.param == "audit":
        builders.write(tmp_path / "ledger", builders.json_lines(*LEAKY))
        builders.write(tmp_path / "spans", builders.json_lines(SPANS))
        cli("audit", "ledger", "--traces", "spans", "--html", "page.html")
    else:
        export = task(proposed(), blocked(), completed(), validated())
        cli("gate", write(tmp_path / "spans.jsonl", export), "--html", "page.html")
    return tmp_path / "page.html"


def shown(page):
    return page.locator("[data-facets]:not([hidden])").evaluate_all("(rows) => rows.map((row) => row.id)")


@pytest.mark.parametrize("file", WITH_SEARCH, indirect=True)
def test_search_finds_a_row_by_what_is_folded_in_it_and_back_undoes_the_search(file):
    with opened(file) as page:
        every_row = shown(page)
        row = page.locator("details[data-facets]").last
        title, inside = (row.locator(f"> {part}").text_content() for part in ("summary", ".inside"))
        word = max((word for word in re.findall(r"[\w.-]{4,40}", inside) if word not in title), key=len)
        page.fill("#search", word.upper())
        assert row.get_attribute("id") in shown(page)
        page.fill("#search", "nowhere-on-this-page")
        assert (shown(page), page.locator(".no-match").first.is_visible()) == ([], True)
        page.go_back()
        settle(page)
        assert (page.input_value("#search"), shown(page)) == ("", every_row)


@pytest.mark.parametrize("file", ["audit", "gate"], indirect=True)
def test_every_choice_of_a_filter_finds_a_row(file):
    with opened(file) as page:
        for choice in page.locator(".filters select").all():
            for value in choice.locator("option").evaluate_all("(options) => options.map((one) => one.value)")[1:]:
                choice.select_option(value)
                assert shown(page), (choice.get_attribute("name"), value)
            choice.select_option("")


@pytest.mark.parametrize("width", [WIDE, NARROW])
@pytest.mark.parametrize("file", [*WITH_SEARCH, "matrix"], indirect=True)
def test_a_link_takes_the_focus_along_and_back_returns_the_reader(file, width):
    with opened(file, width=width) as page:
        assert re.search(r"\d{4}-\d\d-\d\d", page.inner_text("header"))
        links = page.locator('a[href^="#"]:visible')
        count = links.count()
        assert count > 1
        for number in sorted({0, count // 2, count - 1}):
            link = links.nth(number).element_handle()
            link.focus()
            before = page.evaluate("scrollY")
            follow(page, link)
            target = page.locator(".is-target")
            assert (focused(page), is_on_screen(target)) == (target.get_attribute("id"), True)
            page.go_back()
            settle(page)
            assert link.evaluate("(link) => link === document.activeElement")
            assert page.evaluate("scrollY") == before

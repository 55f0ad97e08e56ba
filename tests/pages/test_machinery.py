"""Search, focus and Back, which every page gets from page.js."""

import pytest

from aac_conformance.pages import rendering
from tests.browser import focused, follow, is_on_screen, opened, settle

pytestmark = pytest.mark.browser

PAGE = """
{% extends "pages/templates/page.html" %}
{% from "pages/templates/parts.html" import choice, filters, group, no_match %}
{% block content %}
<details class="row" id="bug-1"><summary>A bug</summary>It leaks user.email</details>
<h2 id="rows">Rows</h2>
{% call filters("rows") %}{{ choice("outcome", ["fail", "warn"]) }}{% endcall %}
<div data-noun="row">
{% call group("", "The first group", 60, "row") %}
{% for n in range(60) %}
<details class="row" id="row-{{ n }}" data-facets="{{ facets(outcome='warn' if n else 'fail', rule='RULE-%d-X' % n) }}"
 data-search="unshown-{{ n }}-x"><summary>Row {{ n }}</summary>
<p>folded-{{ n }}-x</p><a href="{{ address('rows', outcome='fail') }}">The failures</a> <a href="other.html">Away</a>
</details>
{% endfor %}
{% endcall %}
{{ no_match("row") }}
</div>
<div style="height: 1500px"></div>
{% endblock %}
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machinery")
    (folder / "other.html").write_text("Another page")
    (folder / "page.html").write_text(rendering._environment().from_string(PAGE).render(), "utf-8")
    return folder / "page.html"


def shown(page):
    return page.locator("[data-facets]:visible").evaluate_all("(rows) => rows.map((row) => row.id)")


def test_search_covers_all_that_a_row_holds_and_links_to_matches_outside_the_lists(file):
    with opened(file) as page:
        for words in ("folded-7-x", "rule-7-x", "UNSHOWN-7-x", "first group folded-7-x"):
            page.fill("#search", words)
            assert shown(page) == ["row-7"]
            assert page.get_by_text("folded-7-x").is_visible()
        page.fill("#search", "user.email")
        assert page.inner_text("output") == "Matching: 0 rows. Elsewhere on this page: bug-1"
        follow(page, "output a")
        assert page.get_by_text("It leaks user.email").is_visible()


def test_a_link_moves_the_focus_and_so_does_clearing_the_filters(file):
    with opened(file, place="#row-50") as page:
        assert focused(page) == "row-50"
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        settle(page)
        assert (shown(page), focused(page)) == (["row-0"], "rows")
        page.keyboard.press("Tab")
        assert focused(page) == "search"
        follow(page, "button[type=reset]")
        assert focused(page) == "search"


@pytest.mark.parametrize("link", ["The failures", "Away"])
def test_back_restores_the_open_rows_the_scroll_position_and_the_focus(file, link):
    with opened(file) as page:
        page.get_by_text("The first group").click()
        page.get_by_text("Row 50").click()
        before = page.evaluate("scrollY")
        follow(page, page.locator("#row-50").get_by_text(link))
        page.go_back()
        settle(page)
        assert (page.evaluate("scrollY"), focused(page)) == (before, "row-50")
        assert before > 0
        assert is_on_screen(page.get_by_text("folded-50-x"))

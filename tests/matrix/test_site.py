import re

import pytest

from tests.browser import NARROW, WIDE, column_name, cut_off_when_all_is_open, follow, is_on_screen, opened

pytestmark = pytest.mark.browser


def test_the_site_says_when_how_and_against_what_it_was_run(site):
    with opened(site / "index.html") as page:
        assert page.inner_text("h1") == "An <event>"
        assert re.search(r"Run on \d{4}-\d\d-\d\d .* seed 5\.\s+For draft-.*-05.*-06", page.inner_text("header"))
        assert "base -06*" in page.locator("#claims-table tr", has_text="consumer base").inner_text()
        assert page.get_by_text("* Base -06 is tested by its repository's text").is_visible()
        assert page.get_attribute("a:text('example.org/ours')", "href") == "https://example.org/ours"


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_a_pair_explains_its_count_and_leads_to_its_evidence(site, width):
    with opened(site / "index.html", width=width) as page:
        ours, strict = (page.locator(f'td:has([href="verifier-{key}.html#ours"])') for key in ("ours", "strict"))
        assert re.search(r"\d Capsules and [\d,]+ envelopes$", ours.inner_text())
        assert strict.inner_text().endswith(" Capsules\nBoth are allowed by OTEL-DIGESTED-IDS")
        follow(page, strict.get_by_role("link").first)
        page.click("summary")
        assert '"trace_id"' in page.inner_text("details[open] mark")
        follow(page, page.get_by_role("link", name="The producer's report").first)
        assert is_on_screen(page.get_by_role("heading", name="Capsules that it made"))


def test_a_row_opens_a_report_under_its_own_name_and_a_failed_claim_leads_to_its_bug(site):
    with opened(site / "index.html") as page:
        follow(page, "#claims-table a[href='reports/report-fussy.html#base-verifier']")
        assert page.inner_text("h1") == "fussy non-conformant"
        assert "It calls itself Fussy" in page.inner_text("header")
        follow(page, ".is-target a[href='#bug-1']")
        assert is_on_screen(page.locator("#bug-1[open]"))


def test_a_bug_that_spoils_a_whole_run_is_one_line_that_leads_to_it(site):
    with opened(site / "index.html") as page:
        assert not page.locator("#BASE-VALID").is_visible()
        follow(page, page.locator(".sweeping", has_text="fussy fails").get_by_role("link"))
        assert is_on_screen(page.locator("#bug-1[open]"))


def test_a_lawful_difference_leads_to_its_reading_and_to_its_cases(site):
    with opened(site / "index.html") as page:
        row = page.locator("#disagreements-table tr", has_text="OTEL-DIGESTED-IDS")
        follow(page, row.get_by_role("link", name="reading V4"))
        assert "64 hex digits" in page.inner_text(".is-target")
        page.go_back()
        follow(page, row.get_by_role("link", name="strict"))
        assert is_on_screen(page.locator(".case:visible").first)


@pytest.mark.parametrize("name", ["index.html", "readings.html", "verifier-fussy.html"])
def test_a_phone_hides_no_column(site, name):
    with opened(site / name, width=NARROW, dark=True) as page:
        assert cut_off_when_all_is_open(page) == []
        for cell in page.locator("#claims-table td:has(.pill.fail)").all():
            assert (cell.is_visible(), column_name(cell)) == (True, cell.get_attribute("data-column"))


def test_a_table_that_is_too_wide_says_so_and_keeps_its_row_names(site):
    with opened(site / "index.html", width=720) as page:
        table = page.locator(".scroll:has(#claims-table)")
        page.wait_for_selector(".overflows")
        assert "Scroll sideways" in column_name(table)
        name = table.locator("tbody th").first
        before = name.bounding_box()["x"]
        assert table.evaluate("(table) => { table.scrollLeft = 500; return table.scrollLeft }") > 0
        assert name.bounding_box()["x"] == before

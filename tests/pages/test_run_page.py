import re
import shlex

import pytest

from aac_conformance.certify.report import html
from tests.browser import NARROW, WIDE, cut_off_when_all_is_open, follow, is_on_screen, opened, settle
from tests.proof.variants import Variant, overlooking
from tests.running import report_of, unruly

pytestmark = pytest.mark.browser

ONLY = ["otel/hex/trace-id*", "class1/backfill", "binding/i-json", "class1/timestamp"]
OVERLOOKED = ("OTEL-HEX-CASE", "OTEL-ZERO-ID", "BASE-I-JSON", "BASE-BACKFILL-FORM")
ATTESTATION = {
    "by": "Example <Org>",
    "answers": [{"requirement": "BASE-CLASS-2", "answer": "no", "note": "We have no manifest."}],
    "disputes": [{"reading": "V4", "note": "64 digits are no id."}],
}


@pytest.fixture(scope="module")
def report():
    lax = overlooking(lambda finding: finding.requirement in OVERLOOKED)
    talkative = Variant("verify", lambda request, _: lax.verify(request) | {"detail": "Looks <b>fine</b> to me."})
    return report_of(talkative, ONLY) | {"attestation": ATTESTATION}


@pytest.fixture(scope="module")
def file(report, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(html.render(report), "utf-8")
    return path


def matching(page, kind=".case"):
    return page.locator(f"{kind}[data-facets]:not([hidden])").evaluate_all("(rows) => rows.map((row) => row.id)")


def vectors(report, outcome, requirement=""):
    troubled = [result for result in report["results"] if result["outcome"] == outcome]
    return sorted(one["vector"] for one in troubled if requirement in ("", one["problems"][0]["requirement"]))


@pytest.mark.parametrize(("width", "dark"), [(WIDE, False), (NARROW, True)])
def test_the_bugs_are_on_the_first_screen_and_nothing_is_cut_off(file, width, dark):
    with opened(file, width=width, dark=dark) as page:
        assert page.locator("h2").first.inner_text() == "2 bugs to fix"
        assert is_on_screen(page.locator("#bug-2"))
        assert "no IETF standing" in page.inner_text("footer")
        assert cut_off_when_all_is_open(page) == []


def test_a_failure_has_a_link_that_opens_it_with_its_marks_and_detail(file):
    vector = "binding/i-json/duplicate-last-wins"
    with opened(file, place="#vectors?search=duplicate-last-wins") as page:
        follow(page, f'[id="{vector}"] .permalink')
        page.reload()
        case = page.locator(f'[id="{vector}"]')
        assert (page.url.endswith(f"#{vector}"), is_on_screen(case)) == (True, True)
        assert [text.split(":")[0].strip() for text in case.locator("mark").all_inner_texts()] == [
            '"operator"',
            '"operator"',
            '"ok"',
        ]
        assert case.locator(".detail").inner_text() == "Looks <b>fine</b> to me."
        assert '"capsule_id"' not in case.locator(".json").first.inner_text()
        for fold in case.locator(".json summary").all():
            fold.click()
        assert '"capsule_id"' in case.locator(".json").first.inner_text()


def test_filters_are_in_the_address_and_back_restores_both_controls_and_rows(file, report):
    with opened(file) as page:
        everything = matching(page)
        page.select_option("#outcome", label="Failed")
        assert (page.url.endswith("?outcome=fail"), sorted(matching(page))) == (True, vectors(report, "fail"))
        page.select_option("#requirement", "OTEL-HEX-CASE")
        assert sorted(matching(page)) == vectors(report, "fail", "OTEL-HEX-CASE")
        page.goto("data:text/html,elsewhere")
        for requirement in ("OTEL-HEX-CASE", ""):
            page.go_back()
            settle(page)
            assert (page.input_value("#outcome"), page.input_value("#requirement")) == ("fail", requirement)
            assert sorted(matching(page)) == vectors(report, "fail", requirement)
        follow(page, "button[type=reset]")
        assert (matching(page), "?" in page.url) == (everything, False)


def test_search_reads_what_is_folded_too_and_no_match_says_so(file):
    with opened(file) as page:
        assert "canonicalization_id" in page.locator(".case").first.text_content()
        page.fill("#search", "canonicalization_id")
        assert page.locator(".case").first.get_attribute("id") in matching(page)
        page.fill("#search", "nowhere-on-this-page")
        assert matching(page) == []
        assert page.get_by_text("No vector matches these filters.").is_visible()
        page.fill("#search", "DUPLICATE last-wins")
        assert "binding/i-json/duplicate-last-wins" in matching(page)


def test_a_requirement_is_never_shown_without_its_cases(file):
    with opened(file, place="#vectors?outcome=warn") as page:
        assert matching(page)
        assert "OTEL-ZERO-ID" in matching(page, ".requirement")
        page.select_option("#level", "must")
        assert (matching(page), matching(page, ".requirement")) == ([], [])


def test_each_count_leads_to_that_many_vectors(file):
    with opened(file) as page:
        for place, link in [("#claims", "#otel-verifier a"), ("#OTEL-HEX-CASE", "#OTEL-HEX-CASE .count a")]:
            page.goto(file.as_uri() + place)
            counted = int(page.locator(link).first.inner_text().split()[0])
            follow(page, link)
            assert page.locator(".case:visible").count() == counted > 1
            assert is_on_screen(page.locator(".case:visible").first)
        assert re.fullmatch(r"\d+ failed\s+\d+ vectors tested", page.text_content("#OTEL-HEX-CASE .count").strip())


def test_a_command_is_copied_with_a_click(file, report):
    with opened(file, place="#bug-1") as page:
        page.locator("#bug-1 .command button").first.click()
        page.get_by_role("button", name="Copied").wait_for()
        page.focus("#search")
        page.keyboard.press("ControlOrMeta+V")
        assert shlex.split(page.input_value("#search"))[:4] == [
            *("aac-conformance", "run", "--only"),
            report["causes"][0]["example"],
        ]


def test_a_reading_is_explained_and_the_attestation_says_who_answered(file):
    with opened(file, place="#BASE-I-JSON") as page:
        follow(page, "#BASE-I-JSON a[href^='#reading']")
        assert is_on_screen(page.locator(".is-target .prose"))
        assert "Example <Org>: no. We have no manifest." in page.inner_text("#BASE-CLASS-2")
        follow(page, ".note a[href='#reading-V4']")
        assert "Example <Org> disagrees: 64 digits are no id." in page.inner_text("#reading-V4")
        assert page.locator("#reading-V4 strong").count()


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_going_back_by_keyboard_never_hides_the_focus(file, width):
    is_covered = """() => {
        const {left, top, height} = document.activeElement.getClientRects()[0];
        return !document.activeElement.contains(document.elementFromPoint(left + 3, top + Math.min(height / 2, 9)));
    }"""
    with opened(file, width=width, place="#vectors?outcome=fail") as page:
        page.locator("#readings ~ .rows summary").first.focus()
        for _ in range(40):
            page.keyboard.press("Shift+Tab")
            assert not page.evaluate(is_covered)


def test_a_rule_that_the_whole_run_breaks_is_one_line(tmp_path):
    report = report_of(Variant("verify", lambda request, reply: {"ok": False}), ["class1", "otel/hex"])
    (tmp_path / "r.html").write_text(html.render(report), "utf-8")
    with opened(tmp_path / "r.html") as page:
        assert len(vectors(report, "fail")) > 100
        assert (page.locator(".bug").count(), page.locator(".case:visible").count()) == (1, 0)
        page.select_option("#outcome", label="Shows nothing")
        assert "since the valid twin was refused too" in page.locator(".case:not([hidden])").first.text_content()


def test_an_adapters_markup_is_text(cli, tmp_path):
    cli("run", *unruly("error"), "--only", "otel/hex/trace-id-uppercase", "--html", "r.html")
    with opened(tmp_path / "r.html") as page:
        assert "<script>alert(1)</script>" in page.inner_text("h1")
        assert page.locator("script").count() == 1

import re

import pytest

from aac_conformance.report import html
from aac_conformance.report.excerpts import excerpts
from tests.browser import opened, overflows_sideways
from tests.report.test_formats import hostile, report  # noqa: F401


def test_the_offending_path_is_marked_and_a_missing_member_at_its_object():
    def marked(text, path):
        [(_, lines)] = excerpts({"capsule": text}, {}, [{"path": path, "source": ""}])
        return [line for line, is_marked in lines if is_marked]

    assert marked('{"a":{"b":1,"c":2}}', "/a/c") == ['    "c": 2']
    assert marked('{"a":{"b":1}}', "/a/c") == ['  "a": {']
    assert excerpts({"capsule": '{"a":1,"a":1e0}'}, {}, []) == [("Capsule sent", [('{"a":1,"a":1e0}', False)])]


@pytest.mark.browser
@pytest.mark.parametrize(("width", "dark"), [(1280, False), (360, True)])
def test_the_page_filters_and_leads_from_a_requirement_to_its_evidence(tmp_path, report, width, dark):  # noqa: F811
    (tmp_path / "r.html").write_text(html.render(report), "utf-8")
    with opened(tmp_path / "r.html", width=width, dark=dark) as page:
        page.select_option("#outcome", label="Failed")
        assert page.locator(".requirement:visible code").all_inner_texts() == ["OTEL-HEX-CASE", "BASE-LAUNDERING"]
        page.fill("#search", "launder")
        assert page.locator("details:visible").count() == 2
        page.fill("#search", "")
        page.click("#OTEL-HEX-CASE a")
        assert re.fullmatch(r'\s*"trace_id": "[0-9A-F]{32}",', page.locator("details[open] mark").inner_text())
        assert not overflows_sideways(page)


@pytest.mark.browser
def test_an_adapters_markup_is_text_in_the_browser(hostile, tmp_path):  # noqa: F811
    with opened(tmp_path / "r.html") as page:
        assert "<script>alert(1)</script>" in page.inner_text("h1")
        assert page.locator("script").count() == 1

import pytest

from tests.audit import builders
from tests.audit.test_command import LEAKY, SPANS
from tests.browser import NARROW, WIDE, column_name, cut_off_when_all_is_open, follow, is_on_screen, opened
from tests.gate.telemetry import allowed, blocked, completed, proposed, task, validated, write

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"
SCREENS = pytest.mark.parametrize(("width", "dark"), [(WIDE, False), (NARROW, True)])


@SCREENS
def test_an_audit_filters_its_findings_and_keeps_file_names_text(cli, tmp_path, width, dark):
    builders.write(tmp_path / MARKUP, builders.json_lines(*LEAKY))
    builders.write(tmp_path / "spans", builders.json_lines(SPANS))
    cli("audit", MARKUP, "--traces", "spans", "--html", "audit.html")
    with opened(tmp_path / "audit.html", width=width, dark=dark) as page:
        assert MARKUP in page.inner_text("main")
        page.select_option("#requirement", "BASE-I-JSON")
        page.reload()
        assert page.locator(".finding:visible").count() == 1
        follow(page, ".finding:visible .permalink")
        assert "Reading V" in page.inner_text(".is-target")
        assert cut_off_when_all_is_open(page) == []


@SCREENS
def test_a_failed_check_leads_to_its_finding_and_that_to_its_timeline(cli, tmp_path, width, dark):
    violations = [task(proposed(), blocked(), completed(), validated(), id=name) for name in ("t1", "t2")]
    export = violations[0] + violations[1] + task(validated(), id="t3")
    cli("gate", write(tmp_path / f"{MARKUP}.jsonl", export), "--html", "gate.html")
    with opened(tmp_path / "gate.html", width=width, dark=dark) as page:
        assert page.locator("#check-policy .pill").inner_text() == "fail"
        follow(page, "#check-policy a")
        follow(page, page.locator(".finding:visible li", has_text="task t2").get_by_role("link"))
        timeline = page.locator(".timeline.is-target")
        assert (timeline.locator("code").first.inner_text(), is_on_screen(timeline)) == ("t2", True)
        assert "after its proposal was blocked" in timeline.locator(".fault").last.inner_text()
        assert cut_off_when_all_is_open(page) == []
        violations = page.locator('#by-workflow_version [data-column="Violations"]')
        assert (violations.inner_text().strip(), column_name(violations) == "Violations") == ("2", width == NARROW)


def test_a_gate_that_does_not_fail_calls_nothing_failing(cli, tmp_path):
    export = task(proposed(), allowed(), completed(), validated()) + task(proposed(), blocked(), id="t2")
    done = cli("gate", write(tmp_path / "t.jsonl", export), "--allow-not-shown", "--html", "gate.html")
    assert done.returncode == 0, done.stdout
    with opened(tmp_path / "gate.html") as page:
        assert page.locator(".timeline").count() == 1
        assert "fail" not in " ".join(page.locator("h1, h2, h3, nav").all_inner_texts()).lower()

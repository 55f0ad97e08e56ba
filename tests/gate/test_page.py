"""What a reader of the gate's page must be able to tell."""

import pytest

from tests.browser import opened
from tests.gate.telemetry import model, task, validated, write
from tests.gate.test_counting import AGENT, chat, tool, tree

pytestmark = pytest.mark.browser


def test_not_shown_is_explained_and_its_filter_finds_the_checks(cli, tmp_path):
    cli("gate", write(tmp_path / "t.jsonl", tree(AGENT, tree(chat(5)))()), "--html", "gate.html")
    with opened(tmp_path / "gate.html") as page:
        assert "neither passed nor failed" in page.inner_text("#not-shown")
        page.select_option("#outcome", "not-shown")
        assert page.locator("#check-order").is_visible()
        assert "Why: no task has a tool.completed event" in page.inner_text("#check-order")
        assert not page.locator("#check-privacy").is_visible()


def test_one_task_gets_no_verdict_and_no_full_bar(cli, tmp_path):
    export = task(model(), validated()) + task(model(prompt_version="p2"), validated(), id="t2")
    cli("gate", write(tmp_path / "t.jsonl", export), "--html", "gate.html")
    with opened(tmp_path / "gate.html") as page:
        assert "too few to tell" in page.inner_text(".comparison")
        assert page.locator('#by-prompt_version [data-column="Accepted"] .track').count() == 0


def test_a_finding_on_every_span_does_not_hide_the_failed_call(cli, tmp_path):
    user = {"user.email": "ada@example.com"}
    calls = [tree(tool("look", **user))] * 70 + [tree(tool("pay", **user, **{"error.type": "Timeout"}), at=15)]
    cli("gate", write(tmp_path / "t.jsonl", tree(AGENT | user, *calls)()), "--html", "gate.html")
    with opened(tmp_path / "gate.html") as page:
        assert page.locator(".timeline .fault").count() == 1
        [failed] = page.locator(".moment.fail").all_inner_texts()
        assert "pay · error" in failed
        page.fill("input[type=search]", "user.email")
        assert page.locator(".finding:visible").count() == 1

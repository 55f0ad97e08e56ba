import re

import pytest

from aac_conformance.operate.gate import terminal
from aac_conformance.operate.gate.config import load_config
from aac_conformance.support.errors import CannotRun
from aac_conformance.traces.conventions.convention import built_in_files
from tests.conftest import ROOT
from tests.gate.telemetry import (
    allowed,
    blocked,
    completed,
    configured,
    failed,
    messages,
    proposed,
    received,
    report_of,
    result_of,
    span,
    task,
    validated,
)


def test_a_teams_own_names(tmp_path):
    config = tmp_path / "gate.toml"
    config.write_bytes(
        b'\xef\xbb\xbf[events]\r\npolicy.decided = "guard"\r\n"tool.completed" = ["execute_tool *"]\r\n'
        b'[attributes]\r\ntask_id = "job"\r\ndecision = "verdict"\r\n[values.policy_decision]\r\nblock = "red"\r\n'
    )
    guard = "guard", allowed(verdict="RED")[1]
    root = span("run", None, enumerate([received(), proposed(), guard], 1), attributes={"job": "j1"})
    own = completed(tool_name=None, status=None, latency_ms=None)[1] | {"gen_ai.tool.name": "send"}
    spans = [root, span("execute_tool send", root, at=5, until=12, attributes=own)]
    report = report_of(spans, load_config(config))
    assert (failed(report), report["metrics"]["latency"]["tool_p50_ms"]) == ({"policy"}, 7)
    assert report_of(spans)["tasks"] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[event]", "'event' was unexpected"),
        ('[events]\n"tool.done" = "x"', '"tool.done", which is not one of: task.received'),
        ("[attributes]\ntask_id = 3", "/attributes/task_id"),
        ("[gate]\nmax_names = 2026-01-01", "/gate/max_names"),
        ('[values.status]\nfine = "x"', "not one of: success, error"),
        ('[values.status]\nsuccess = "x"\nerror = "X"', "two meanings"),
        ('[gate]\nmay_be_not_shown = ["step-4"]', "not one of: contract"),
        ('[operations]\nllm = "x"', "'llm' is not one of"),
        ('[operations]\ntool = { attribute = "x" }', "'attribute' was unexpected"),
        ('[attributes]\nchannel = { value = "web", resource = "x" }', "/attributes/channel"),
        ('[[waivers]]\ncheck = "privacy"', "'reason' is a required property"),
        ('[[waivers]]\ncheck = "secrets"\nreason = "x"', "not one of: contract"),
        ("[gate", "not valid TOML"),
    ],
)
def test_a_bad_configuration_names_its_cause(tmp_path, text, cause):
    (tmp_path / "gate.toml").write_text(text)
    with pytest.raises(CannotRun, match=cause):
        load_config(tmp_path / "gate.toml")


def test_each_configuration_in_the_manual_loads():
    pages = [path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("gate*.md")]
    examples = re.findall(r"```toml\n(.*?)```", "".join(pages), re.DOTALL)
    assert [configured(example) for example in examples]


@pytest.mark.parametrize("path", built_in_files(), ids=lambda path: path.stem)
def test_a_convention_is_a_configuration(path):
    assert load_config(path).convention.title != "your configuration"


def test_a_span_may_be_several_events():
    config = configured("""
        [events]
        "tool.proposed" = "call *"
        "policy.decided" = { name = "call *", attributes = { decision = "*" } }
        "tool.completed" = "call *"
    """)
    [root] = task(validated())
    fields = proposed()[1] | blocked()[1] | {"idempotency_key": "k1", "cost": 2}
    report = report_of([root, span("call send", root, at=5, until=9, attributes=fields)], config)
    assert (failed(report), report["metrics"]["cost"]["total_cost"]) == ({"policy"}, 2)


def test_a_field_from_a_constant_a_resource_or_json_text():
    config = configured("""
        [events]
        "task.received" = { attributes = { "step.kind" = ["Start", "begin"], "step.first" = true } }
        [attributes]
        task_id = { attribute = "metadata", path = "jobs.0.id" }
        workflow_version = { resource = "build" }
        channel = { value = "web" }
        risk_class = ["risk", { value = "low" }]
    """)

    def start(task_id, **more):
        own = {"step.kind": "start", "step.first": True, "metadata": f'{{"jobs": [{{"id": "{task_id}"}}]}}'}
        return span("step", attributes=own | more, resource={"build": "b7"})

    report = report_of([start("one"), start("two", risk="high")], config)
    by = report["metrics"]["by"]
    assert (report["checks"]["contract"], report["tasks"]) == ("pass", 2)
    assert (list(by["workflow_version"]), list(by["risk_class"])) == (["b7"], ["high", "low"])


def test_a_teams_own_operations():
    config = configured("""
        operations = { agent = "serve", model = "ask *", tool = { attributes = { fn = "*" } } }
        outcomes.not_run.attributes.dry_run = true
        attributes = { input_tokens = "spent", tool_name = "fn" }
    """)
    run = span("serve")
    tools = [span("x", run, attributes={"fn": "pay", "dry_run": dry}) for dry in (True, False)]
    report = report_of([run, span("ask m1", run, attributes={"spent": "7"}), *tools], config)
    assert (report["tasks"], list(report["totals"].values())) == (1, [1, 1, 0, 7, None])


def test_a_waiver_changes_the_exit_code_and_not_the_verdict():
    config = configured("""
        gate.require = "privacy"
        waivers = [{ check = "privacy", attribute = "session.*", reason = "Random, and kept for a day" }]
    """)
    result = result_of(task(attributes={"session.id": "s-1234"}), config)
    report = result.report
    assert (result.lets_through, report["verdict"], report["checks"]["privacy"]) == (True, "fail", "fail")
    assert "Waived: Random, and kept for a day" in terminal.render(report)
    assert not result_of(task(attributes={"session.id": "s-1234", "user.id": "u-1234"}), config).lets_through
    assert messages(report_of(task(), config), "privacy", "warn") == ["a waiver matches no finding; remove it"]

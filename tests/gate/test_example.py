import copy
import json
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from aac_conformance import api
from aac_conformance.operate.gate import terminal
from aac_conformance.operate.gate.config import load_config
from aac_conformance.traces import records_in
from examples.agent_workflow.scenarios import play
from examples.agent_workflow.telemetry import members_for
from examples.agent_workflow.variants import VARIANTS
from tests.conftest import ROOT
from tests.gate.telemetry import allowed, blocked, completed, proposed, report_of, span, task, write

CONFIG = ROOT / "examples" / "agent_workflow" / "gate.toml"


@pytest.fixture(scope="module")
def played():
    return play()


def test_the_example_passes_the_gate_and_the_audit(cli, tmp_path):
    subprocess.run([sys.executable, "-m", "examples.agent_workflow", tmp_path], cwd=ROOT, check=True)
    done = cli("gate", "traces.jsonl", "--ledger", "ledger.jsonl", "--config", CONFIG, "--json", "gate.json")
    report = json.loads((tmp_path / "gate.json").read_text())
    assert (done.returncode, report["checks"], report["findings"]) == (0, dict.fromkeys(VARIANTS, "pass"), [])
    assert (report["tasks"], report["accepted"]) == (19, 6)
    assert [failure["tasks"] for failure in report["failures"].values()] == [1] * 13
    assert "touches no conformance claim" in done.stdout
    audit = cli("audit", "ledger.jsonl", "--traces", "traces.jsonl")
    assert (audit.returncode, "16 joined" in audit.stdout) == (0, True)


@pytest.mark.parametrize("check", VARIANTS)
def test_each_variant_fails_its_check_and_no_other(played, tmp_path, check):
    export = copy.deepcopy(played)
    VARIANTS[check](export)
    export.write(tmp_path)
    report = report_of(
        records_in([tmp_path / "traces.jsonl"]), load_config(CONFIG), ledgers=[tmp_path / "ledger.jsonl"]
    )
    assert report["checks"] == dict.fromkeys(VARIANTS, "pass") | {check: "fail"}


def capsule_for(one, policy="cautious", verdict=None):
    described = {"name": "x", "trace_id": one.trace_id, "span_id": one.span_id, "end_time": "2026-03-02T09:00:00Z"}
    return api.produce(described, operator="o", developer="d", policy=policy, members=verdict and members_for(verdict))


def ledger_outcome(tmp_path, spans, *capsules):
    (tmp_path / "ledger.jsonl").write_text("".join(f"{capsule}\n" for capsule in capsules))
    return report_of(spans, ledgers=[tmp_path / "ledger.jsonl"])["checks"]["ledger"]


def test_each_call_needs_a_valid_capsule_of_its_own(tmp_path):
    [root] = spans = task(proposed(), blocked(), proposed(), allowed(), completed())
    first, second = capsule_for(root), capsule_for(root, "assessed")
    assert ledger_outcome(tmp_path, spans, first, second) == "pass"
    assert ledger_outcome(tmp_path, spans, first, first) == "fail"
    assert ledger_outcome(tmp_path, spans, first, second.replace('"o"', '"changed"')) == "fail"
    assert ledger_outcome(tmp_path, spans) == "fail"
    assert ledger_outcome(tmp_path, task(), first) == "not-shown"


def test_a_span_may_name_its_capsule(tmp_path):
    capsule = capsule_for(span("not exported"))
    spans = task(proposed(), blocked(), attributes={api.SPAN_ATTRIBUTE: json.loads(capsule)["capsule_id"]})
    assert ledger_outcome(tmp_path, spans, capsule) == "pass"
    assert ledger_outcome(tmp_path, spans, capsule_for(span("another"))) == "fail"


def test_a_failed_attempts_capsule_does_not_cover_the_retry(tmp_path):
    *_, attempt, retry = spans = task(proposed(), allowed(), completed(status="error"), completed(), form="spans")
    assert ledger_outcome(tmp_path, spans, capsule_for(attempt)) == "fail"
    assert ledger_outcome(tmp_path, spans, capsule_for(retry)) == "pass"


@pytest.mark.parametrize("tied_by", ["span ids", "capsule id"])
@pytest.mark.parametrize(
    ("events", "verdict", "outcome"),
    [
        ([proposed(), allowed(), completed()], "executed", "pass"),
        ([proposed(), allowed(), completed()], "blocked", "fail"),
        ([proposed(), blocked()], "blocked", "pass"),
        ([proposed(), blocked()], "executed", "fail"),
    ],
)
def test_a_capsule_must_say_what_happened(tmp_path, events, verdict, outcome, tied_by):
    [root] = task(*events)
    capsule = capsule_for(root if tied_by == "span ids" else span("not exported"), verdict=verdict)
    if tied_by == "capsule id":
        root.attributes[api.SPAN_ATTRIBUTE] = json.loads(capsule)["capsule_id"]
    assert ledger_outcome(tmp_path, [root], capsule) == outcome


def test_a_frameworks_tool_call_needs_a_capsule_on_any_of_its_spans(tmp_path):
    run = span("run", attributes={"gen_ai.operation.name": "invoke_agent"})
    outer = span("tool", run, attributes={"gen_ai.operation.name": "execute_tool"})
    inner = span("tool", outer, attributes={"mcp.method.name": "tools/call"})
    assert ledger_outcome(tmp_path, [run, outer, inner], capsule_for(outer)) == "pass"
    assert ledger_outcome(tmp_path, [run, outer, inner], capsule_for(run)) == "fail"


def test_backfilled_capsules_are_shown_apart(cli, tmp_path):
    live, late = spans = [span("tool", attributes={"gen_ai.operation.name": "execute_tool"}, at=10**12) for _ in "ab"]
    (tmp_path / "key.pem").write_bytes(
        Ed25519PrivateKey.generate().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    names = "--key", tmp_path / "key.pem", "--operator", "o", "--developer", "d"
    assert cli("backfill", write(tmp_path / "late", [late]), "--ledger", "a", *names).returncode == 0
    (tmp_path / "b").write_text(capsule_for(live) + "\n")
    ledgers = "--ledger", tmp_path / "a", "--ledger", tmp_path / "b", "--allow-unsigned"
    cli("gate", write(tmp_path / "all", spans), *ledgers, "--json", "gate.json")
    report = json.loads((tmp_path / "gate.json").read_text())
    assert (report["ledger"], report["checks"]["ledger"]) == (
        {"contemporaneous": 1, "backfilled": 1, "none": 0},
        "pass",
    )
    assert "Capsules, backfilled" in terminal.render(report)

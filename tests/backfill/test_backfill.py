import gzip
import json
import random

import pytest
from cryptography.hazmat.primitives import serialization
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.trace import StatusCode

from aac_conformance import api
from aac_conformance.cli.main import main
from aac_conformance.operate.backfill import staging
from aac_conformance.producer.ledger_file import LedgerFile
from tests.adapters.spans import PARTIES
from tests.producer.test_processor import KEY, Application, audit

AGENT = {"gen_ai.operation.name": "invoke_agent", "user.id": "u-1042-private"}
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-5"}
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund", "gen_ai.tool.call.result": "done"}


class Deployment:
    """An application with a live ledger of its own, and the files that `backfill` takes."""

    def __init__(self, folder, **options):
        self.folder, self.ledger, self.key = folder, folder / "ledger.jsonl", folder / "key.pem"
        self.application = Application(folder / "live.jsonl", **options)
        pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        self.key.write_bytes(KEY.private_bytes(*pem))

    def serve(self, requests=1, tool=TOOL):
        for _ in range(requests):
            with self.application.tracer.start_as_current_span("run", attributes=AGENT):
                self.application.act(CHAT)
                self.application.act({"http.request.method": "GET"})
                self.application.act(tool)

    def export(self, name="traces.pb"):
        spans = self.application.exported.get_finished_spans()
        as_console = "".join(span.to_json() + "\n" for span in spans).encode()
        path = self.folder / name
        path.write_bytes(encode_spans(spans).SerializeToString() if name.endswith(".pb") else as_console)
        return path

    def backfill(self, *exports, **options):
        options = {"ledger": self.ledger, "key": self.key, **PARTIES, **options}
        return main(["backfill", *map(str, exports), *(f"--{name}={value}" for name, value in options.items())])

    def capsules(self):
        return [json.loads(line) for line in self.ledger.read_text().splitlines() if line.strip()]


@pytest.fixture
def deployment(tmp_path):
    return Deployment(tmp_path, select=lambda span: False)


def test_each_run_and_call_gets_a_signed_backfilled_capsule(deployment, capsys):
    deployment.serve(2)
    deployment.application.act(TOOL, StatusCode.ERROR)
    assert deployment.backfill(export := deployment.export()) == 0
    assert "2 agent runs, 2 model calls, 3 tool calls" in capsys.readouterr().out
    capsules = deployment.capsules()
    assert {capsule["provenance_mode"]["mode"] for capsule in capsules} == {"backfilled"}
    assert [capsule["effect"]["status"] for capsule in capsules[3:]] == ["dispatched"] * 2 + ["confirmed", "failed"]
    assert audit(deployment.ledger, "--traces", export, "--key", KEY.public_key().public_bytes_raw().hex()) == 0


def test_a_blocked_call_is_not_sealed_as_one_that_ran(deployment, capsys):
    start = deployment.application.tracer.start_as_current_span
    with start("run", attributes=AGENT), start("agent", attributes=AGENT), start("refund", attributes=TOOL) as span:
        span.add_event("policy.decided", {"decision": "block"})
    assert deployment.backfill(export := deployment.export()) == 0
    assert "1 agent run, 1 nested agent, 1 paused or refused tool call." in capsys.readouterr().out
    assert deployment.capsules()[-1]["effect"]["status"] == "planned"
    assert audit(deployment.ledger, "--traces", export) == 0


def test_it_says_when_calls_may_have_no_span_to_seal(deployment, capsys):
    deployment.serve(tool={"openinference.span.kind": "CHAIN", "haystack.component.type": "ToolInvoker"})
    assert deployment.backfill(deployment.export()) == 0
    said = capsys.readouterr().out
    assert ("No span is a tool call" in said, "any number of tools in one span" in said) == (True, True)


def test_running_again_adds_nothing_in_any_format_under_any_policy_and_after_a_rotation(deployment):
    deployment.serve(20)
    protobuf, console = deployment.export(), deployment.export("console.txt")
    assert deployment.backfill(protobuf, console) == 0
    before = deployment.ledger.read_bytes()
    assert deployment.backfill(console, policy="assessed") == 0
    assert (deployment.ledger.read_bytes(), len(deployment.capsules())) == (before, 60)
    deployment.ledger.with_suffix(".jsonl.1.gz").write_bytes(gzip.compress(before))
    deployment.ledger.unlink()
    deployment.serve()
    assert (deployment.backfill(deployment.export()), len(deployment.capsules())) == (0, 3)


def test_a_crash_at_any_byte_loses_nothing(deployment):
    deployment.serve(2)
    deployment.backfill(export := deployment.export())
    whole, actions = deployment.ledger.read_bytes(), [capsule["action_id"] for capsule in deployment.capsules()]
    line_end = whole.index(b"\n")
    for cut in (0, 1, 5, 700, line_end, line_end + 1, line_end + 2, len(whole) - 2):
        deployment.ledger.write_bytes(whole[:cut])
        assert deployment.backfill(export) == 0
        assert [capsule["action_id"] for capsule in deployment.capsules()] == actions
    assert audit(deployment.ledger, "--traces", export) == 0


@pytest.mark.parametrize("options", [{}, {"policy": "assessed", "placement": "nested"}])
@pytest.mark.parametrize("name", ["traces.pb", "console.txt"])
def test_a_call_that_was_sealed_live_is_linked_as_a_duplicate(tmp_path, options, name):
    deployment = Deployment(tmp_path, select=lambda span: "gen_ai.tool.name" in span.attributes, **options)
    deployment.ledger = deployment.application.ledger
    deployment.serve()
    assert deployment.backfill(export := deployment.export(name)) == 0
    live, run, chat, tool = deployment.capsules()
    assert tool["chain"] == {"parent_capsule_id": live["capsule_id"], "relation": "duplicates"}
    assert (tool["action_id"], "chain" in run, "chain" in chat) == (live["action_id"], False, False)
    assert audit(deployment.ledger, "--traces", export) == 0


def test_spans_that_share_their_ids_are_told_apart_by_their_times(tmp_path):
    deployment = Deployment(tmp_path, select=lambda span: span.attributes["gen_ai.tool.name"] == "second")
    deployment.ledger, state = deployment.application.ledger, random.getstate()
    for tool in ("first", "second", "third"):
        random.seed(42)
        deployment.application.act(TOOL | {"gen_ai.tool.name": tool})
    random.setstate(state)
    deployment.backfill(deployment.export())
    assert ["chain" in capsule for capsule in deployment.capsules()[1:]] == [False, True, False]


def test_a_private_value_of_any_span_in_the_trace_is_left_out(deployment):
    with deployment.application.tracer.start_as_current_span("request"):
        deployment.application.act(TOOL | {"gen_ai.agent.id": "helper-of-u-77310-private"})
        deployment.application.act({"enduser.id": "u-77310-private"})
    deployment.backfill(deployment.export())
    [capsule] = deployment.capsules()
    assert capsule[api.BLOCK_NAME]["semconv"].keys() == {"source", "gen_ai.operation.name", "gen_ai.tool.name"}


def test_only_a_bounded_group_of_records_is_in_memory_however_long_a_trace(deployment, monkeypatch):
    monkeypatch.setattr(staging, "GROUP_RECORDS", 2)
    sizes, groups = [], staging.StagedExport.groups

    def measured(export):
        for group in groups(export):
            sizes.append(sum(map(len, group)))
            yield group

    monkeypatch.setattr(staging.StagedExport, "groups", measured)
    with deployment.application.tracer.start_as_current_span("session"):
        deployment.serve(12)
    deployment.backfill(deployment.export())
    assert (sizes, len(deployment.capsules())) == ([20, 20, 9], 36)


def test_an_incomplete_export_is_sealed_as_far_as_it_goes_and_fails(deployment, capsys):
    deployment.serve(2)
    export = deployment.export("console.txt")
    export.write_bytes(export.read_bytes()[:-40])
    assert (deployment.backfill(export), len(deployment.capsules())) == (1, 5)
    assert "1 gap" in capsys.readouterr().out


def test_an_export_without_agent_spans_fails(deployment, capsys):
    deployment.application.act({"http.request.method": "GET"})
    assert (deployment.backfill(deployment.export()), "no span is an agent run" in capsys.readouterr().out) == (1, True)


@pytest.mark.parametrize(
    "content", [b'[{"capsule_id": "a"}]\n', b'{\n "capsule_id": "a"\n}\n', b'{"resourceSpans":[]}\n']
)
def test_nothing_is_appended_to_a_file_that_is_no_json_lines_ledger(deployment, content, capsys):
    deployment.serve()
    deployment.ledger.write_bytes(content)
    assert (deployment.backfill(deployment.export()), deployment.ledger.read_bytes()) == (2, content)
    assert "is not a ledger" in capsys.readouterr().err


def test_a_wrong_key_an_empty_name_or_an_unreadable_export_writes_nothing(deployment):
    deployment.serve()
    export = deployment.export()
    assert deployment.backfill(export, key=export) == deployment.backfill(export, operator="") == 2
    assert (deployment.backfill(export, deployment.key), deployment.ledger.exists()) == (2, False)


def test_a_second_backfill_of_one_ledger_is_refused_while_the_first_runs(deployment, monkeypatch):
    pytest.importorskip("fcntl")
    deployment.serve()
    export, codes = deployment.export(), []
    monkeypatch.setattr(LedgerFile, "sync", lambda file: codes.append(deployment.backfill(export)))
    assert (deployment.backfill(export), codes) == (0, [2])


@pytest.mark.parametrize("name", ["pydantic-ai-content.otlp.jsonl", "langgraph-content.otlp.jsonl.gz"])
def test_real_exports_give_the_true_counts_and_pass_the_audit(deployment, samples, name):
    export = samples / "agents" / name
    assert deployment.backfill(export) == 0
    effects = [(capsule["effect"]["type"], capsule["effect"]["status"]) for capsule in deployment.capsules()]
    assert [kind for kind, _ in effects].count("inference_completion") == 11
    ran = [status for kind, status in effects if kind == "gen_ai.execute_tool" and status != "planned"]
    assert sorted(ran) == ["confirmed"] * 6 + ["failed"]
    assert audit(deployment.ledger, "--traces", export) == 0

import json
import re
from hashlib import sha256

import pytest
from opentelemetry.trace import Status, StatusCode

from aac_conformance import api
from aac_conformance.producer import pipeline
from aac_conformance.producer.capsules import Producer
from tests.adapters.spans import PARTIES, span

BACKFILL = {"import_batch": "onboarding", "imported_at": "2026-12-01T00:00:00Z"}


def produced(given, **options):
    return json.loads(api.produce(given, **PARTIES, **options))


def tool_span(attributes):
    return span(attributes={"gen_ai.operation.name": "execute_tool", **attributes})


def exported(*batches):
    return [json.loads(text) for text in pipeline.export(batches, Producer(**PARTIES))]


@pytest.mark.parametrize(
    "members",
    [
        *({"status": {"code": code}} for code in (2, "2", "ERROR", "Error", "STATUS_CODE_ERROR", StatusCode.ERROR)),
        *({"status": bare} for bare in (2, "error", "StatusCode.ERROR", Status(StatusCode.ERROR))),
        {"status": {"status_code": "ERROR", "description": "declined"}},
        {"status": {"Code": "Error", "Description": "declined"}},
        {"status_code": "ERROR"},
        {"attributes": {"otel.status_code": "ERROR"}},
    ],
)
def test_every_usual_spelling_of_a_failed_status(members):
    assert produced(span(**members))["effect"]["status"] == "failed"


@pytest.mark.parametrize("status", [None, {}, {"code": 0}, {"code": 1}, "OK", {"code": "STATUS_CODE_UNSET"}, Status()])
def test_other_statuses_are_no_failure(status):
    assert produced(span(status=status))["effect"]["status"] == "dispatched"


@pytest.mark.parametrize(
    ("given", "path"),
    [
        (None, ""),
        ("a span", ""),
        ({}, "/trace_id"),
        (span(span_id=7), "/span_id"),
        (span(end_time=1793871000), "/end_time"),
        (span(end_time="yesterday"), "/end_time"),
        (span(end_time="2026-01-01T12:00:00.123005000"), "/end_time"),
        (span(attributes=[{"key": "a", "value": {}}]), "/attributes"),
        (span(resource={1: 2}), "/resource"),
        (span(resource={"attributes": {"service.name": "nested"}}), "/resource"),
        (span(events=["exception"]), "/events"),
        (span(links=[{"attributes": 1}]), "/links"),
        (span(status={"code": "FAILED"}), "/status"),
        (span(status={"ok": False}), "/status"),
    ],
)
def test_a_span_of_the_wrong_shape_is_refused_by_the_part_at_fault(given, path):
    with pytest.raises(api.Refused) as refusal:
        produced(given)
    assert [finding.path for finding in refusal.value.findings] == [path]


def test_a_misspelt_policy_is_not_taken_for_either():
    with pytest.raises(ValueError, match="'cautious' or 'assessed'"):
        produced(span(), policy="Assessed")


def test_a_value_that_no_capsule_can_hold_does_not_cost_the_capsule():
    capsule = produced(span(name="\ud800", attributes={"gen_ai.tool.name": "\udc00"}), policy="assessed")
    assert capsule[api.BLOCK_NAME].keys() & {"span_name", "semconv"} == set()


@pytest.mark.parametrize("arguments", ['{"b": 1, "a": "é"}', {"b": 1, "a": "é"}])
def test_a_capsule_commits_to_the_tools_arguments(arguments):
    capsule = produced(span(attributes={"gen_ai.tool.call.arguments": arguments}))
    assert capsule["effect"]["request_digest"] == sha256('{"a":"é","b":1}'.encode()).hexdigest()


@pytest.mark.parametrize(
    ("result", "digested"),
    [
        ('{"b": 1, "a": 2}', '{"a":2,"b":1}'),
        ("[]", "[]"),
        ("refunded", '"refunded"'),
        ('{"amount": 9.5}', '"{\\"amount\\": 9.5}"'),
        ({"amount": 9.5}, None),
        ("__REDACTED__", None),
        ("\"[Scrubbed due to 'auth']\"", None),
        ('{"rows": [1, 2', None),
        (b"\xff", None),
    ],
)
def test_an_effect_is_confirmed_only_by_the_whole_result(result, digested):
    capsule = produced(tool_span({"gen_ai.tool.call.result": result}))
    expected = ("confirmed", "confirmed") if digested else ("dispatched", "dispatched_unconfirmed")
    assert (capsule["effect"]["status"], capsule["assurance"]["effect_mode"]) == expected
    assert capsule["effect"].get("response_digest") == (digested and sha256(digested.encode()).hexdigest())


def test_a_result_confirms_no_call_that_failed():
    given = tool_span({"gen_ai.tool.call.result": "declined"})
    errored = {"decision": "accept", "approver": "policy", "human_disposed": False, "verdict_class": "errored"}
    assert produced(given | {"status": 2}, members={"epoch_id": "e1"})["effect"]["status"] == "failed"
    assert produced(given, members={"disposition": errored})["effect"]["status"] == "dispatched"


def test_a_call_that_only_paused_for_an_approval_is_planned():
    capsule = produced(tool_span({"error.type": "GraphInterrupt", "gen_ai.tool.call.arguments": "{}"}))
    assert capsule["effect"] == {"type": "gen_ai.execute_tool", "status": "planned"}


CHAT = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-5",
    "gen_ai.response.model": "gpt-5-2026-01-01",
    "gen_ai.request.temperature": 0.7,
    "gen_ai.response.id": "chatcmpl-8f3a61c2",
}


def test_the_model_is_in_model_attestation_and_not_in_the_block():
    capsule = produced(span(attributes=CHAT))
    expected = {"provider": "openai", "model_id": "gpt-5-2026-01-01", "decoding": {"temperature": "0.7"}}
    assert (capsule["model_attestation"], capsule["effect"]["type"]) == (expected, "inference_completion")
    assert capsule[api.BLOCK_NAME]["semconv"].keys() == {"source", "gen_ai.operation.name", "gen_ai.response.id"}


def test_the_nested_placement_holds_the_same_block_beside_the_callers_own_attestation():
    given, members = span(attributes=CHAT), {"model_attestation": {"compute_attestation": {"com.example.tee": "snp"}}}
    nested = produced(given, placement="nested", members=members)
    expected = {"com.example.tee": "snp", api.BLOCK_NAME: produced(given)[api.BLOCK_NAME]}
    assert (nested["model_attestation"]["compute_attestation"], api.BLOCK_NAME in nested) == (expected, False)
    assert nested["model_attestation"]["provider"] == "openai"


@pytest.mark.parametrize("policy", ["cautious", "assessed"])
def test_pairwise_capsules_share_no_handle_with_plain_ones_or_with_another_operators(policy):
    given = span(attributes=CHAT, parent_span_id="a" * 16, tracestate="congo=t61rcWkgMzE")

    def handles(operator, key):
        options = {"policy": policy, "pairwise_key": key, "backfill": BACKFILL}
        return set(re.findall("[0-9a-f]{16,}", api.produce(given, operator=operator, developer="agent", **options)))

    ours = handles("one", b"k" * 32)
    assert (len(ours), ours) == (6, handles("one", b"k" * 32))
    assert not ours & (handles("two", b"k" * 32) | handles("one", b"j" * 32) | handles("one", None))


def test_the_base_decides_what_is_lawful():
    members = {
        "effect": {"status": "planned", "request_digest": "a" * 64},
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "not_applicable",
            "ledger_mode": "standalone",
        },
    }
    assert produced(span(), members=members, base="06")["effect"] == members["effect"]
    with pytest.raises(api.Refused):
        produced(span(), members=members)


def test_a_pipeline_seals_an_action_once_and_a_bad_span_costs_no_other():
    first = span()
    same_span_id = span(span_id=first["span_id"])
    ledger = exported({"spans": [first, span(trace_id="x"), same_span_id]}, {"spans": [first]})
    assert [capsule["capsule_id"] for capsule in ledger] == [
        produced(one)["capsule_id"] for one in (first, same_span_id)
    ]


def test_an_import_of_a_live_action_is_chained_to_it_as_a_duplicate():
    twice = span()
    live, duplicate, other = exported({"spans": [twice]}, {"spans": [twice, span()], "backfill": BACKFILL})
    assert duplicate["chain"] == {"parent_capsule_id": live["capsule_id"], "relation": "duplicates"}
    assert (other["provenance_mode"]["mode"], "chain" in other) == ("backfilled", False)


def test_a_pipeline_forgets_its_oldest_actions(monkeypatch):
    monkeypatch.setattr(pipeline, "REMEMBERED_ACTIONS", 2)
    spans = [span(), span(), span()]
    assert len(exported({"spans": [*spans, spans[2], spans[0]]})) == 4


@pytest.mark.parametrize("form", [str, lambda value: f"for {value}", lambda value: sha256(value.encode()).hexdigest()])
def test_no_private_value_of_the_span_enters_through_members(form):
    given = span(attributes={"user.id": "u-1042-private"})
    with pytest.raises(api.Refused) as refusal:
        produced(given, members={"com.example.note": form("u-1042-private")})
    assert [finding.path for finding in refusal.value.findings] == ["/com.example.note"]
    assert "u-1042" not in str(refusal.value)


def test_members_that_are_not_json_are_refused():
    with pytest.raises(api.Refused, match="not JSON values"):
        produced(span(), members={"com.example.note": {1, 2}})

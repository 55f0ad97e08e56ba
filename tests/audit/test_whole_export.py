"""Every Capsule against everything in the export, with no false alarm on what producers lawfully write."""

import base64
import codecs
import json
import zlib
from hashlib import md5

import pytest

from tests.audit.builders import BLOCK, audited, capsule, digest, found, leaks_in, otlp, pairs, span, write

OTHER_TRACE = "5" * 32
SAID = "I am Ingrid O'Dea-Voss, and my insulin pump PUMP-88213 from Tromsø leaks. Could you send another by Friday?"
SESSION = "3f1c9a52-77be-4d10-9c3e-5b8a1e6f2d40"
SYSTEM = "You are the Refund Support Agent of Juniper & Pike. Use issue_refund to send payment, within the limit."
CALL = {"type": "tool_call", "id": "call_Zq81LmW4pXe09Tb2", "name": "issue_refund", "arguments": {"pay": "pi_4417092"}}
SOURCE = span(
    1,
    {
        "x.said": SAID,
        "x.metadata": json.dumps({"thread_id": SESSION, "member_tier": "T4", "experiment": "exp-20417"}),
        "x.history": json.dumps([{"role": "system", "content": SYSTEM}, {"role": "assistant", "parts": [CALL]}]),
        "gen_ai.agent.name": "Refund Support Agent",
        "gen_ai.response.id": "chatcmpl-9f2Kq81LmW4p",
        "user.id": "441709",
    },
    status={"code": 2, "message": "cannot execute tool issue_refund in time"},
)
RESOURCE = {"host.name": "desk-7f41c2", "service.name": "desk"}
BLOCKS = {
    "its own span": {"span_id": SOURCE["spanId"]},
    "its trace": {},
    "another trace": {"trace_id": OTHER_TRACE},
    "no span": {"trace_id": "6" * 32},
    "no block": None,
}


def leaks(folder, record, *members, more_traces=0):
    more = [span(traceId=f"{number + 1:032x}") for number in range(more_traces)]
    export = otlp(SOURCE, span(), span(traceId=OTHER_TRACE), *more, resource=RESOURCE)
    return leaks_in(audited(folder, [record], [export]), *(members or ("requirement", "level")))


@pytest.mark.parametrize("joins", BLOCKS)
@pytest.mark.parametrize(
    ("value", "requirement", "level"),
    [
        (SAID, "OTEL-NO-CONTENT", "must"),
        (f"{SAID[:16]}...", "OTEL-NO-CONTENT", "must"),
        (f"asked: {SAID[78:102]}", "OTEL-NO-CONTENT", "must"),
        ("handled for Ingrid O'Dea-Voss today", "OTEL-NO-CONTENT", "must"),
        ("device/pump_88213", "OTEL-NO-CONTENT", "must"),
        (SAID[::-1], "OTEL-NO-CONTENT", "must"),
        (codecs.encode(SAID, "rot13"), "OTEL-NO-CONTENT", "must"),
        (list(SAID.encode()), "OTEL-NO-CONTENT", "must"),
        (base64.b64encode(SAID.encode("utf-16")).decode(), "OTEL-NO-CONTENT", "must"),
        (SESSION.upper(), "OTEL-NO-IDENTITY", "must"),
        (SESSION[9:28], "OTEL-NO-IDENTITY", "must"),
        (SESSION[::-1], "OTEL-NO-IDENTITY", "must"),
        (str(int(SESSION.replace("-", ""), 16)), "OTEL-NO-IDENTITY", "must"),
        (base64.b64encode(bytes.fromhex(SESSION.replace("-", ""))).decode(), "OTEL-NO-IDENTITY", "must"),
        (md5(SESSION.encode()).hexdigest(), "OTEL-NO-IDENTITY", "must"),
        ("chatcmpl-9f2Kq81LmW4p", "OTEL-DIGEST-ONLY", "must"),
        (digest("Ingrid O'Dea-Voss"), "OTEL-NO-IDENTITY", "must"),
        ("desk-7f41c2", "OTEL-MACHINE-OUTSIDE", "should"),
        (digest("desk-7f41c2"), "OTEL-MACHINE-DIGEST", "should"),
        ("exp-20417", "BASE-CLASSIFY", "should"),
    ],
)
def test_a_value_is_found_whatever_the_capsule_joins(tmp_path, joins, value, requirement, level):
    assert leaks(tmp_path, capsule(block=BLOCKS[joins], **{"com.example.note": value})) == [(requirement, level)]


@pytest.mark.parametrize("value", [441709, digest(SESSION)[:8], f"{zlib.crc32(SESSION.encode()):08x}"])
def test_what_could_match_by_chance_in_a_large_export_fails_only_in_its_own_trace(tmp_path, value):
    records = [capsule(block=BLOCKS[joins], note=value) for joins in ("its trace", "another trace")]
    assert [leaks(tmp_path, record, "level", more_traces=30) for record in records] == [[("must",)], [("should",)]]


def test_a_finding_names_its_member_its_source_and_its_form(tmp_path):
    record = capsule(**{"com.acme.riskNote": base64.b64encode(SESSION.encode()).decode()})
    assert leaks(tmp_path, record, "path", "message") == [
        ("/com.acme.riskNote", "holds identity from the export's x.metadata, in base64")
    ]


def test_a_key_that_reads_as_code_is_hidden_in_every_finding_once_it_is_a_leak(tmp_path):
    record = capsule(block={"wren_quill": 1})
    report = audited(tmp_path, [record], [otlp(span(0, {"user.id": "wren_quill"}))])
    assert {("OTEL-BARE-MEMBER", f"{BLOCK}/*"), ("OTEL-NO-IDENTITY", f"{BLOCK}/*")} <= set(
        found(report, "requirement", "path")
    )
    assert "wren" not in json.dumps(report)


def test_what_lawful_producers_share_with_prompts(tmp_path):
    semconv = {"source": "genai@8c1b98a", "gen_ai.response.id": digest("chatcmpl-9f2Kq81LmW4p")}
    record = capsule(
        block={
            "span_name": "execute_tool issue_refund",
            "semconv": semconv | {"gen_ai.tool.call.id": digest(CALL["id"])},
        },
        operator="Juniper & Pike",
        developer="Refund Support Agent",
        action_id=f"issue_refund/{CALL['id']}",
        epoch_id="exp-20417",
        effect={
            "status": "dispatched",
            "effect_attestation": "runtime_claimed",
            "type": "send_payment",
            "external_ref": "pi_4417092",
            "request_digest": digest(SAID),
        },
        **{"com.example.call": {"id": CALL["id"], "tenant": "Juniper & Pike", "reason": "within_the_limit", "n": 3}},
    )
    assert leaks(tmp_path, record, "path", "message") == []


@pytest.mark.parametrize("attributes", [{"enduser.role": "support"}, {"input.value": "Write to support@acme.example"}])
def test_a_role_or_a_mailbox_that_is_a_plain_word_fails_nothing(tmp_path, attributes):
    assert leaks_in(audited(tmp_path, [capsule(action_id="support/7")], [otlp(span(0, attributes))])) == []


def test_ids_made_in_the_same_millisecond_are_not_taken_for_each_other(tmp_path):
    conversation, run = "01a2d67a-26d7-74fd-91c4-acbde71282bf", "01a2d67a-26d7-74fd-91c4-acbc65328924"
    records = [capsule(action_id=run), capsule(action_id=run.replace("-", ""))]
    assert leaks_in(audited(tmp_path, records, [otlp(span(0, {"gen_ai.conversation.id": conversation}))])) == []


def test_every_user_of_a_large_trace_is_looked_for(tmp_path):
    spans = [span(number, {"user.id": f"member-{number:04}"}) for number in range(100)]
    assert leaks_in(audited(tmp_path, [capsule(note=digest("member-0099"))], [otlp(*spans)])) == [
        (1, "OTEL-NO-IDENTITY")
    ]


def test_log_records_and_scope_attributes_are_searched(tmp_path):
    scope = {"attributes": pairs({"user.id": "member-5512"})}
    logs = {"resourceLogs": [{"scopeLogs": [{"scope": scope, "logRecords": [{"body": {"stringValue": SAID}}]}]}]}
    report = audited(tmp_path, [capsule(note=SAID), capsule(note="member-5512")], [otlp(span()), logs])
    assert (report["log_records"], leaks_in(report)) == (1, [(1, "OTEL-NO-CONTENT"), (2, "OTEL-NO-IDENTITY")])


def test_a_teams_own_names(tmp_path):
    config = write(tmp_path / "gate.toml", '[privacy]\nsensitive = ["x.badge"]\nharmless = ["x.rule"]\n')
    records = [capsule(note=digest("B-771204")), capsule(note="refunds over the limit need a person")]
    export = [otlp(span(0, {"x.badge": "B-771204", "x.rule": records[1]["note"]}))]
    assert leaks_in(audited(tmp_path, records, export)) == [(2, "OTEL-NO-CONTENT")]
    assert leaks_in(audited(tmp_path, records, export, config=config)) == [(1, "OTEL-NO-IDENTITY")]


@pytest.mark.parametrize(
    ("members", "requirement"),
    [
        ({"note": "write to ola@fjell.example"}, "OTEL-NO-IDENTITY"),
        ({"note": {"ola@fjell.example": 1}}, "OTEL-NO-IDENTITY"),
        ({"note": [4111111111111111]}, "OTEL-NO-IDENTITY"),
        ({"note": "åse@fjørd.example"}, "OTEL-NO-IDENTITY"),
        ({"developer": "sk-" + "Ab3d" * 8}, "BASE-NO-SECRETS"),
    ],
)
@pytest.mark.parametrize("traces", [None, [otlp(span())]])
def test_a_plain_leak_fails_with_or_without_traces(tmp_path, members, requirement, traces):
    report = audited(tmp_path, [capsule(), capsule(**members)], traces)
    assert (report["verdict"], found(report)) == ("fail", [(2, requirement)])


def test_a_companys_mailbox_and_an_id_of_digits_are_no_plain_leak(tmp_path):
    assert (
        found(audited(tmp_path, [capsule(operator="billing@acme.example", block={"span_id": "4111111111111111"})]))
        == []
    )


def test_what_unpacks_a_thousandfold_is_searched_as_far_as_the_limit(tmp_path):
    packed = base64.b64encode(zlib.compress(f"{SAID} {'filler, ' * 100_000}".encode())).decode()
    assert leaks(tmp_path, capsule(note=packed)) == [("OTEL-NO-CONTENT", "must")]


@pytest.mark.parametrize(
    ("member", "path"),
    [
        ({"note": "card:\n4111 1111 1111 1111"}, "/note"),
        ({"note": {"by": ["x", "zoë.berg@fjord.example"]}}, "/note/by/1"),
        ({"note": {"by": "x", "zoe.berg@fjord.example": 1}}, "/note/*"),
        ({"note": {"by": 4111111111111111}}, "/note/by"),
        ({"note": {"by": "zoe.berg@fjord.example", **{f"key{n}": n for n in range(70)}}}, "/note/by"),
    ],
)
def test_one_plain_leak_among_many_like_records_is_found_in_its_own(tmp_path, member, path):
    ledger = [capsule(number, operator="ops@example.com", note={"by": f"job {number}"}) for number in range(140)]
    ledger[133] = capsule(133, operator="ops@example.com", **member)
    assert found(audited(tmp_path, ledger), "line", "path") == [(134, path)]

import base64
import hashlib
import json
import uuid
import zlib
from urllib.parse import quote_plus

import pytest

from tests.audit.builders import BLOCK, TRACE, audited, capsule, digest, leaks_in, otlp, pairs, signed, span

USER = "Marit.Olsen@fjord.example"
TOKEN = "tk_9fQ2mZx81LpWv04c"
SAID = "Please move my dialysis appointment to the Bergen clinic on Thursday morning, and tell my sister"
MESSAGES = json.dumps([{"role": "user", "parts": [{"type": "text", "content": SAID}]}])
ARGUMENTS = {"order": "PO-2026-004417", "reply_to": "Write to ola@fjell.example soon", "mode": "express_delivery"}
SPAN = span(
    attributes={
        "user.email": USER,
        "session.id": 77120458,
        "http.request.header.authorization": f"Bearer {TOKEN}",
        "gen_ai.input.messages": MESSAGES,
        "gen_ai.tool.call.arguments": json.dumps(ARGUMENTS),
        "gen_ai.tool.call.result": "患者さんの予約を木曜日の午前に変更しました",
        "baggage.plan": "platinum-2291",
    },
    status={"code": 2, "message": "card ending 4417 was declined"},
    traceState="vendor=k81b77e20a9f3, other=1",
    events=[{"name": "gen_ai.user.message", "attributes": pairs({"content": "my locker is B-77-1204"})}],
)


def leaks(folder, *spans, resource=(), **members):
    report = audited(folder, [capsule(**members)], [otlp(*spans, resource=resource)])
    assert report["contemporaneous"]["joined"] == 1
    return leaks_in(report, "requirement", "path")


@pytest.mark.parametrize(
    ("value", "requirement"),
    [
        (USER, "OTEL-NO-IDENTITY"),
        (f"for {USER.lower()}.", "OTEL-NO-IDENTITY"),
        (digest(USER), "OTEL-NO-IDENTITY"),
        ("sha256:" + digest(USER.lower()).upper(), "OTEL-NO-IDENTITY"),
        (digest(json.dumps(USER))[:16], "OTEL-NO-IDENTITY"),
        (f"uid{digest(USER)}", "OTEL-NO-IDENTITY"),
        (digest("order 7") + digest(USER), "OTEL-NO-IDENTITY"),
        (hashlib.md5(USER.encode()).hexdigest(), "OTEL-NO-IDENTITY"),
        (base64.b64encode(USER.encode()).decode(), "OTEL-NO-IDENTITY"),
        ("/mail?to=" + USER.replace("@", "%40"), "OTEL-NO-IDENTITY"),
        (77120458, "OTEL-NO-IDENTITY"),
        (digest("77120458"), "OTEL-NO-IDENTITY"),
        (TOKEN, "BASE-NO-SECRETS"),
        (digest(TOKEN), "BASE-NO-SECRETS"),
        (MESSAGES, "OTEL-NO-CONTENT"),
        (f"asked: {SAID[15:70]}...", "OTEL-NO-CONTENT"),
        ("ola@fjell.example", "OTEL-NO-IDENTITY"),
        ("予約を木曜日の午前に", "OTEL-NO-CONTENT"),
        ("card ending 4417 was declined", "OTEL-NO-CONTENT"),
        ("my locker is B-77-1204", "OTEL-NO-CONTENT"),
        ("vendor=k81b77e20a9f3,other=1", "OTEL-NO-TRACESTATE"),
        ("platinum-2291", "OTEL-BAGGAGE-OUTSIDE"),
    ],
)
def test_a_value_outside_the_block(tmp_path, value, requirement):
    assert set(leaks(tmp_path, SPAN, note=value)) == {(requirement, "/note")}


ENCODINGS = {
    "hex": bytes.hex,
    "base64": lambda data: base64.b64encode(data).decode(),
    "base64url": lambda data: base64.urlsafe_b64encode(data).decode().rstrip("="),
    "base32": lambda data: base64.b32encode(data).decode(),
}
HASHES = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3_256", "blake2b", "blake2s"]


@pytest.mark.parametrize("encode", [*ENCODINGS, "fingerprint", "UUID", "short"])
@pytest.mark.parametrize("algorithm", HASHES)
def test_a_user_digested_and_written_in_any_usual_way(tmp_path, algorithm, encode):
    forms = {
        "fingerprint": lambda data: data.hex(":").upper(),
        "UUID": lambda data: str(uuid.UUID(bytes=data[:16])),
        "short": lambda data: data.hex()[:12],
    }
    value = (ENCODINGS | forms)[encode](hashlib.new(algorithm, USER.encode()).digest())
    assert leaks(tmp_path, SPAN, note=value) == [("OTEL-NO-IDENTITY", "/note")]


@pytest.mark.parametrize("encode", ENCODINGS)
@pytest.mark.parametrize("offset", range(3))
@pytest.mark.parametrize(("value", "requirement"), [(USER, "OTEL-NO-IDENTITY"), (SAID, "OTEL-NO-CONTENT")])
def test_a_value_inside_an_encoded_document(tmp_path, value, requirement, offset, encode):
    document = " " * offset + json.dumps({"sub": value, "exp": 1})
    assert leaks(tmp_path, SPAN, note=ENCODINGS[encode](document.encode())) == [(requirement, "/note")]


@pytest.mark.parametrize(
    "value",
    [
        quote_plus(SAID[15:70]),
        json.dumps("患者さんの予約を木曜日の午前に変更しました"),
        base64.b64encode(zlib.compress(MESSAGES.encode())).decode(),
    ],
)
def test_content_that_is_escaped_or_compressed(tmp_path, value):
    assert leaks(tmp_path, SPAN, note=value) == [("OTEL-NO-CONTENT", "/note")]


@pytest.mark.parametrize("user", ["u-4417", "Åse Bjørnsen"])
@pytest.mark.parametrize("encode", [ENCODINGS["hex"], ENCODINGS["base64"], quote_plus])
def test_a_short_or_non_ascii_user_encoded(tmp_path, user, encode):
    note = encode(user.encode())
    assert leaks(tmp_path, span(attributes={"user.id": user}), note=note) == [("OTEL-NO-IDENTITY", "/note")]


def test_a_uuid_without_its_hyphens_unless_it_is_the_trace_id(tmp_path):
    session = uuid.UUID(digest("session")[:32])
    named = [span(attributes={"session.id": str(one)}) for one in (session, uuid.UUID(TRACE))]
    assert [leaks(tmp_path, one, note=session.hex) for one in named] == [[("OTEL-NO-IDENTITY", "/note")], []]


def test_no_alarm_on_the_words_inside_an_envelope(tmp_path):
    report = audited(tmp_path, [signed(capsule())], [otlp(span(attributes={"user.id": "application"}))])
    assert (report["contemporaneous"]["joined"], leaks_in(report)) == (1, [])


@pytest.mark.parametrize(
    ("value", "requirement"),
    [
        (USER, "OTEL-NO-IDENTITY"),
        (SAID, "OTEL-NO-CONTENT"),
        (digest(SAID), "OTEL-NO-CONTENT"),
        (digest(MESSAGES), "OTEL-NO-CONTENT"),
        (digest(json.dumps(ARGUMENTS, separators=(",", ":"), sort_keys=True)), "OTEL-NO-CONTENT"),
        (hashlib.md5(SAID.encode()).hexdigest(), "OTEL-NO-CONTENT"),
        (digest("platinum-2291"), "OTEL-NO-BAGGAGE"),
    ],
)
def test_a_value_under_another_name_in_the_block(tmp_path, value, requirement):
    assert leaks(tmp_path, SPAN, block={"span_name": value}) == [(requirement, f"{BLOCK}/span_name")]


@pytest.mark.parametrize("filler", ["İ", "İx" * 5_000])
@pytest.mark.parametrize("value", [USER, digest(USER)])
def test_the_place_is_right_after_nested_and_long_text_that_grows_in_lower_case(tmp_path, filler, value):
    extra = {"list": [filler * 9, [None, {"meta": filler}], value, "after"]}
    assert leaks(tmp_path, SPAN, extra=extra) == [("OTEL-NO-IDENTITY", "/extra/list/2")]


def test_a_value_as_a_key(tmp_path):
    assert leaks(tmp_path, SPAN, extra={USER: True}) == [("OTEL-NO-IDENTITY", "/extra/*")]


def test_a_user_named_elsewhere_in_the_trace_or_on_the_resource(tmp_path):
    root = span(1, {"enduser.id": "member-5512"})
    assert leaks(tmp_path, span(), root, note=digest("member-5512")) == [("OTEL-NO-IDENTITY", "/note")]
    assert leaks(tmp_path, span(), resource={"user.id": USER}, operator=USER) == [("OTEL-NO-IDENTITY", "/operator")]


def test_a_block_with_upper_case_ids_is_still_searched(tmp_path):
    assert ("OTEL-NO-IDENTITY", "/note") in leaks(tmp_path, SPAN, block={"trace_id": TRACE.upper()}, note=USER)


def test_a_leak_in_a_refused_block_fails_the_audit(tmp_path):
    block = {"semconv": {"source": "genai@8c1b98a", "gen_ai.system": USER}}
    report = audited(tmp_path, [capsule(block=block)], [otlp(SPAN)])
    assert (report["verdict"], report["ok"], report["blocks"]["refused"]) == ("fail", 1, 1)


def test_what_a_capsule_may_take_from_its_span(tmp_path):
    effect = {"status": "planned", "type": "express_delivery", "external_ref": ARGUMENTS["order"]}
    block = {"tracestate_digest": digest(SPAN["traceState"])}
    assert leaks(tmp_path, SPAN, effect=effect, block=block, extra=[digest(MESSAGES), digest("platinum-2291")]) == []


@pytest.mark.parametrize("name", ["user.id", "session.id", "gen_ai.tool.call.result", "baggage.tenant"])
@pytest.mark.parametrize(
    "value",
    ["", "4", "jcs", "2026", "OK", "{}", "None", "default", "standalone", "northwind", "self_attested", "reserve"],
)
def test_no_alarm_on_a_short_or_common_value(tmp_path, name, value):
    semconv = {"gen_ai.tool.name": "reserve"}
    block = {"semconv": {"source": "genai@8c1b98a", **semconv}}
    assert leaks(tmp_path, span(attributes={name: value, **semconv}), block=block, note=["default", digest("5")]) == []


def test_no_alarm_on_part_of_a_longer_id_or_on_the_trace_id(tmp_path):
    attributes = {"user.id": "user-12", "session.id": TRACE}
    assert leaks(tmp_path, span(attributes=attributes), note=["user-123", digest(TRACE)]) == []


def test_a_value_on_a_link_is_the_spans_own(tmp_path):
    linked = span(links=[{"traceId": TRACE, "attributes": pairs({"user.email": USER})}])
    assert leaks(tmp_path, linked, note=USER) == [("OTEL-NO-IDENTITY", "/note")]

import json
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from aac_conformance import api
from aac_conformance.certify.suite.selection import load_vectors
from tests.running import bundled

SPAN = {
    "name": "chat model-small",
    "trace_id": "4bf92f3577b34da6a3ce929d0e0e4736",
    "span_id": "00f067aa0ba902b7",
    "tracestate": "a=1, b=2",
    "start_time": "2026-11-05T09:29:58Z",
    "end_time": "2026-11-05T09:30:00Z",
    "resource": {"service.name": "refunds", "host.name": "node-7"},
    "attributes": {
        "gen_ai.request.temperature": 1e-7,
        "gen_ai.request.seed": 2**53,
        "gen_ai.response.finish_reasons": ("stop",),
        "gen_ai.response.id": "chatcmpl-1",
        "gen_ai.tool.call.id": "call-1",
        "user.id": "u-1",
    },
}
PARTIES = {"operator": "example-org", "developer": "agent@1"}


def digest(text):
    return sha256(text.encode()).hexdigest()


def test_the_default_block_digests_ids_and_drops_what_is_conditional():
    assert api.build_block(SPAN) == {
        "trace_id": digest(SPAN["trace_id"]),
        "span_id": digest(SPAN["span_id"]),
        "tracestate_digest": digest("a=1, b=2"),
        "resource": {"service.name": "refunds"},
        "semconv": {
            "source": "open-telemetry/semantic-conventions-genai@8c1b98a",
            "gen_ai.request.temperature": "0.0000001",
            "gen_ai.request.seed": "9007199254740992",
            "gen_ai.response.finish_reasons": ["stop"],
            "gen_ai.response.id": digest("chatcmpl-1"),
        },
    }


def test_an_assessed_block_has_ids_and_conditional_fields_in_clear():
    block = api.build_block(SPAN, "assessed")
    assert (block["trace_id"], block["span_name"]) == (SPAN["trace_id"], SPAN["name"])
    assert block["semconv"]["gen_ai.tool.call.id"] == "call-1"


@pytest.mark.parametrize(
    ("ended", "timestamp"),
    [
        ("2026-11-05T00:30:00.123456789+01:00", "2026-11-04T23:30:00.123456789Z"),
        ("2026-11-05T09:00:00-00:30", "2026-11-05T09:30:00Z"),
    ],
)
def test_the_timestamp_is_the_end_of_the_span_in_utc(ended, timestamp):
    assert json.loads(api.produce(SPAN | {"end_time": ended}, **PARTIES))["timestamp"] == timestamp


@pytest.mark.parametrize(
    "options",
    [
        {
            "members": {
                "disposition": {
                    "decision": "reject",
                    "approver": "policy",
                    "human_disposed": False,
                    "verdict_class": "blocked",
                }
            }
        },
        {"members": {"disposition": {"decision": "accept", "approver": "policy", "human_disposed": True}}},
        {"members": {api.BLOCK_NAME: {"trace_id": "x"}}},
        {"backfill": {"import_batch": "b", "imported_at": SPAN["end_time"]}},
    ],
)
def test_refuses_to_make_a_capsule_that_breaks_a_rule(options):
    with pytest.raises(api.Refused):
        api.produce(SPAN, **PARTIES, **options)


@pytest.mark.parametrize(("status", "effect"), [({}, "dispatched"), ({"status": {"code": "ERROR"}}, "failed")])
def test_the_effect_follows_the_spans_status(status, effect):
    assert json.loads(api.produce(SPAN | status, **PARTIES))["effect"]["status"] == effect


def test_a_parent_of_zeros_is_no_parent():
    assert "parent_span_id" not in api.build_block(SPAN | {"parent_span_id": "0" * 16})


def test_an_envelope_authenticates_its_key_for_its_id_alone():
    key, capsule_id = Ed25519PrivateKey.generate(), api.verify(api.produce(SPAN, **PARTIES)).capsule_id
    envelope = api.sign_envelope(capsule_id, key)
    assert api.verify_envelope(capsule_id, envelope).public_key == key.public_key().public_bytes_raw()
    assert api.verify_envelope(capsule_id, bytearray(envelope)).ok
    assert not api.verify_envelope(digest("other"), envelope).ok


def test_no_byte_of_an_envelope_can_change_once_its_key_is_known():
    capsule_id = digest("any")
    envelope = api.sign_envelope(capsule_id, Ed25519PrivateKey.generate())
    assert api.verify_envelope(capsule_id, envelope).ok
    cuts = [(envelope[:at], envelope[at], envelope[at + 1 :]) for at in range(len(envelope))]
    changed = [head + bytes(new) + tail for head, old, tail in cuts for new in ([], [old ^ 1], [old, old])]
    assert [other.hex() for other in changed if api.verify_envelope(capsule_id, other).ok] == []


def test_unregistered_values_are_reported_and_stay_ok():
    effect = {"status": "dispatched", "type": "new_kind", "effect_attestation": "runtime_claimed"}
    result = api.verify(api.produce(SPAN, **PARTIES, members={"effect": effect}))
    assert (result.ok, [finding.path for finding in result.unregistered]) == (True, ["/effect/type"])


@given(
    st.sampled_from([v for v in bundled() if v["id"].startswith("class1/") and v["op"] == "verify"]),
    st.integers(0, 900),
    st.binary(max_size=4),
)
def test_verify_never_raises_and_never_passes_changed_content(vector, place, noise):
    original = vector["input"]["capsule"].encode()
    damaged = original[:place] + noise + original[place + 1 :]
    result = api.verify(damaged, [damaged])
    assert not result.ok or result.capsule == json.loads(original)


@given(st.binary(max_size=200))
def test_verify_envelope_never_raises(noise):
    assert not api.verify_envelope("00" * 32, b"\xd2\x84" + noise).ok


NOT_TEXT = [None, {}, {"capsule_id": "x"}, [], 7, 1.5, object(), ["{}"]]


def test_a_result_is_truthy_only_when_it_is_ok():
    capsule = api.produce(SPAN, **PARTIES)
    capsule_id = api.verify(capsule).capsule_id
    envelope = api.sign_envelope(capsule_id, Ed25519PrivateKey.generate())
    assert (
        api.verify(capsule) and api.verify(memoryview(capsule.encode())) and api.verify_envelope(capsule_id, envelope)
    )
    assert not api.verify("garbage")
    assert not api.verify_envelope(capsule_id, envelope[:-1])


@pytest.mark.parametrize("odd", NOT_TEXT)
def test_an_argument_of_the_wrong_type_gives_a_result_that_says_so(odd):
    result = api.verify(odd)
    assert not result
    assert type(odd).__name__ in result.findings[0].message
    assert (result.failed_checks, result.refused_paths, result.notices) == ([1], [], [])
    envelope = api.sign_envelope(digest("any"), Ed25519PrivateKey.generate())
    assert not api.verify_envelope(odd, envelope)
    assert not api.verify_envelope(digest("any"), odd)
    assert not api.verify_envelope(digest("any"), envelope, base=odd)
    assert "base is not one of" in api.verify(api.produce(SPAN, **PARTIES), base=odd).findings[0].message


@pytest.mark.parametrize("store", [7, [None], [{}], "{}", (1 // number for number in [0])])
def test_a_store_that_cannot_be_read_fails_a_chained_capsule(store):
    [vector] = load_vectors(["class1/chain/follows"])
    assert api.verify(vector["input"]["capsule"], store).failed_checks == [6]


def test_only_an_id_is_signed():
    with pytest.raises(api.Refused, match="64 lower-case hex digits"):
        api.sign_envelope("abcd", Ed25519PrivateKey.generate())

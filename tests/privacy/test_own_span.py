from hashlib import sha256

import pytest

from aac_conformance.privacy.own_span import find_leaks

SPAN = {
    "name": "execute_tool refund",
    "trace_id": "7d3e19c04b6a4f21a85c90e2d1f7b364",
    "span_id": "a85c90e2d1f7b364",
    "attributes": {"gen_ai.tool.name": "refund", "gen_ai.tool.call.result": '{"id": "re_88410", "by": "refund"}'},
    "baggage": {"user.id": "wren_quill"},
    "events": [{"name": "gen_ai.user.message", "attributes": {"content": "my kettle arrived in two pieces"}}],
}


def find_own_leaks(members, span):
    return [leak.finding for leak in find_leaks([members], [span])]


@pytest.mark.parametrize(
    ("members", "requirement", "path"),
    [
        ({"com.example.who": "wren_quill"}, "OTEL-NO-IDENTITY", "/com.example.who"),
        ({"action_id": sha256(b"wren_quill").hexdigest()}, "OTEL-NO-IDENTITY", "/action_id"),
        ({"com.example.seen": {"wren_quill": 1}}, "OTEL-NO-IDENTITY", "/com.example.seen/*"),
        ({"com.example.why": ["kettle arrived in two"]}, "OTEL-NO-CONTENT", "/com.example.why/0"),
        ({"com.example.cc": "ola@fjell.example"}, "OTEL-NO-IDENTITY", "/com.example.cc"),
    ],
)
def test_a_private_value_is_named_and_not_repeated(members, requirement, path):
    findings = find_own_leaks(members, SPAN)
    assert [finding[:2] for finding in findings] == [(requirement, path)]
    assert "wren" not in str(findings)


def test_what_members_may_take_from_the_span():
    digest = sha256(SPAN["attributes"]["gen_ai.tool.call.result"].encode()).hexdigest()
    assert (
        find_own_leaks({"effect": {"type": "refund", "external_ref": "re_88410", "response_digest": digest}}, SPAN)
        == []
    )


@pytest.mark.parametrize(
    ("user", "members"),
    [
        ("wren_quill", {"effect": {"type": "refund_for_wren_quill"}}),
        ("Wren Quill", {"effect": {"request_digest": sha256(b'"Wren Quill"').hexdigest()}}),
        ("refund_for_wren_quill", {"action_id": sha256(b"refund_for_wren_quill").hexdigest()}),
    ],
)
def test_an_admitted_name_or_a_commitment_may_still_be_the_user(user, members):
    def leaks(user):
        return find_own_leaks(members, {"attributes": {"gen_ai.tool.name": "refund_for_wren_quill", "user.id": user}})

    assert [finding.requirement for finding in leaks(user)] == ["OTEL-NO-IDENTITY"]
    assert leaks("u-4417") == []

import json

import pytest

from aac_conformance.privacy.free_text import formats_in
from aac_conformance.privacy.kinds import Kind, Value
from aac_conformance.privacy.plain import may_hold_plain_leaks
from aac_conformance.privacy.safe_names import is_safe_label, private_spellings, safe_name

RANDOM = "q7Zk2Lm9Xv4Rt8Bn3Wc6Yd1Hs5Jf0Pg7Ua2Ne9Ko4Mi"


@pytest.mark.parametrize(
    ("value", "description"),
    [
        ("wren.quill+shop@mail.example.org", "an e-mail address"),
        ("åse@fjørd.example", "an e-mail address"),
        ("+44 20 7946 0958", "a phone number"),
        ("(415) 555-0132", "a phone number"),
        ("4111 1111 1111 1111", "a card number"),
        ("378282246310005", "a card number"),
        ("DE89 3704 0044 0532 0130 00", "a bank account number"),
        ("536-90-4399", "a social security number"),
        (f"sk-ant-{RANDOM}", "a key or token"),
        (f"ghp_{RANDOM[:36]}", "a key or token"),
        (f"glpat-{RANDOM[:20]}", "a key or token"),
        (f"SG.{RANDOM[:22]}.{RANDOM}", "a key or token"),
        (f"sq0csp-{RANDOM}", "a key or token"),
        (f"123456789:{RANDOM[:35]}", "a key or token"),
        (f"M{RANDOM[:23]}.{RANDOM[:6]}.{RANDOM[:27]}", "a key or token"),
        (f"pypi-AgEIcHlwaS5vcmc{RANDOM * 2}", "a key or token"),
        (f"AKIA{RANDOM[:16].upper()}", "a key or token"),
        (f"xoxb-1234-5678-{RANDOM[:12].lower()}", "a key or token"),
        (f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}", "a key or token"),
    ],
)
@pytest.mark.parametrize("setting", ["{}", "It is {}.", '"{}", she said'])
def test_a_value_is_known_by_its_format(value, description, setting):
    text = setting.format(value)
    assert may_hold_plain_leaks(json.dumps({"note": text}, ensure_ascii=False).encode())
    assert [(one.description, found) for one, found in formats_in(text)] == [(description, value)]


@pytest.mark.parametrize(
    "text",
    [
        "refund-agent@1.4.2",
        "prompt@v2.beta",
        "git@github.com:org/repo.git",
        "logo@2x.png",
        "2026-03-02 09:00:00.123 +0100",
        "1.2.3+20260302090000",
        "4111 1111 1111 1112",
        "0.4111111111111111",
        "41111111-1111-1111-8111-111111111111",
        "risk-assessment-needs-two-reviewers",
        "Bearer authentication failed",
        f"call_{RANDOM[:24]}",
        "https://REDACTED:REDACTED@example.org/",
    ],
)
def test_a_look_alike_is_not(text):
    assert list(formats_in(text)) == []


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("com.acme.risk_note", "com.acme.risk_note"),
        ("ai.toolCall.args", "ai.toolCall.args"),
        ("llm.input_messages.0.message.content", "llm.input_messages.0.message.content"),
        ("k8s.pod.name", "k8s.pod.name"),
        ("user.email", "user.email"),
        ("user.wren", "user.*"),
        ("note.wren@example.org", "note.*"),
        ("Wren Quill", "[withheld]"),
        ("com.acme.u-104211", "com.acme.*"),
        ("com.acme.wren_quill", "com.acme.*"),
    ],
)
def test_a_name_is_shown_whole_unless_it_could_be_the_leak(name, shown):
    assert safe_name(name, private_spellings([Value(Kind.IDENTITY, "WrenQuill@example.org")])) == shown


@pytest.mark.parametrize("text", ["Bearer {}", "AccountKey={};", "amqp://app:{}@queue", "my password is {}, I think"])
def test_a_credential_is_known_by_what_is_around_it(text):
    assert [found for _, found in formats_in(text.format("tulip4417xyz"))] == ["tulip4417xyz"]


def test_labels():
    private = private_spellings([Value(Kind.IDENTITY, "Wren Quill")])
    labels = ["issue_refund", "gpt-4o@2024", "task-wren-quill", "2079460958", "a@b.org", "two words"]
    assert [label for label in labels if is_safe_label(label, private)] == ["issue_refund", "gpt-4o@2024"]

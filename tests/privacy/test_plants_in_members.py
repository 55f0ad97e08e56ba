"""Values planted in the members that the drafts define, where more is lawful than in an extension."""

import hashlib
import json

import pytest

from tests.audit.builders import audited, capsule, digest, otlp, span

EMAIL, SESSION, THREAD = "ines.vdb@post.example", "conv_Qx7LmT2vRb9KdW4zHs", "7be41c09-52fa-4d36-a1c8-90e3f6b2d574"
SAID = (
    "This is Corentin Delacroix-Abara, writing for my mother Eva Szczepanik. My membership number is GYM-7731904 and "
    "her medical record no. 60417792. Order 55120874 never came. I take lamotrigine for epilepsy."
)
RESULT = {
    "holder_name": "Inés van der Broek",
    "address": "41 Tamarind Wharf, Falmouth TR11 3XQ",
    "user_id": "auth0|5f7c8ec7c33c6c004bbafe82",
    "account": "7730418826",
    "acct_no": 40917735,
    "policy": "MT/5531/902277",
    "loyalty": {"number": "QF 882 1904"},
    "cards": [{"id": "c-5581027"}],
    "drivers_licence": "BROEK751204IV9",
    "pays_from": "GB82WEST12345698765432",
    "refund_id": "re_3PqL82mXv01",
    "order_number": "SO-4410937",
    "booking": {"id": "BK7730215"},
    "policies": ["RET-2026-014"],
    "content_type": "application/pdf",
}
FAILURES = [
    "503 Service Unavailable",
    "422 Unprocessable Entity",
    "429 Too Many Requests",
    "DEADLINE_EXCEEDED",
    "ECONNREFUSED",
    "Connection reset by peer",
    "No such file or directory",
    "UpstreamQuotaError",
]
ERROR = f"{', then '.join(FAILURES)} while writing to Eva Szczepanik"
SPANS = [
    span(0, {"gen_ai.tool.name": "find_member", "gen_ai.tool.call.result": json.dumps(RESULT)}),
    span(1, {"user.email": EMAIL, "session.id": SESSION, "gen_ai.conversation.id": THREAD, "input.value": SAID}),
    span(2, {"output.value": ERROR}, status={"code": 2, "message": ERROR}),
]
PLACES = {
    "operator": lambda value: {"operator": value},
    "developer": lambda value: {"developer": value},
    "action_id": lambda value: {"action_id": value},
    "external_ref": lambda value: {"effect": {"status": "planned", "type": "write_order", "external_ref": value}},
    "note": lambda value: {"com.example.note": value},
    **{
        name: lambda value, name=name: {"block": {"semconv": {"source": "genai@8c1b98a", name: value}}}
        for name in ("gen_ai.agent.name", "gen_ai.tool.call.id")
    },
}
LEAKS = {
    "operator": [
        f"northwind/{EMAIL}",
        f"northwind ({EMAIL})",
        "northwind/Eva Szczepanik",
        "northwind-7730418826",
        "northwind/broek",
    ],
    "developer": [f"agent@1 for {EMAIL}", f"agent@1+{SESSION}"],
    "gen_ai.agent.name": [
        *("helperForEvaSzczepanik", "InesVanDerBroekBot", "CorentinDelacroixAbaraAgent", "SzczepanikHelper"),
        *("helperforevaszczepanik", "szczepanik2026", "AGENT_EVA_SZCZEPANIK", "agent-ines-van-der-broek"),
        *("ibroek-bot", "ines-broek"),
    ],
    "gen_ai.tool.call.id": [f"{SESSION[:15]}-2", f"call_{SESSION[5:16]}", f"{THREAD[:18]}-2", f"t-{THREAD[:13]}-2"],
    "action_id": ["refund:7730418826:1", "MT/5531/902277#2", f"{SESSION[:17]}/1", digest("40917735")],
    "external_ref": [
        *("7730418826", "40917735", "MT/5531/902277", "QF8821904", "c-5581027", "BROEK751204IV9", "GYM-7731904"),
        *("60417792", "crm:7730418826", "https://crm.example/p/MT-5531-902277", digest("7730418826")),
    ],
    "note": [
        *(digest("MT/5531/902277"), hashlib.md5(b"GYM-7731904").hexdigest(), digest("60417792")[:16]),
        *(digest(RESULT["address"]), "Tamarind Wharf", "TR11 3XQ", "ines [dot] vdb [at] post [dot] example"),
        *("account ending 8826", "GB** 5432", "7731904", ERROR, "503 Service Unavailable for Eva Szczepanik"),
    ],
}
HARMLESS = {
    "operator": ["northwind/support@northwind.example", "post.example"],
    "gen_ai.agent.name": ["memberRecordsHelper", "OrderAgent", "MedicalRecordAssistant", "membershipassistant"],
    "gen_ai.tool.call.id": ["conv_Zk3PwN8cYt5GfJ1aEu", "conv-2"],
    "external_ref": ["re_3PqL82mXv01", "SO-4410937", "BK7730215", "55120874", "RET-2026-014"],
    "note": [
        *FAILURES,
        *("HTTP 503 Service Unavailable", "error: Too Many Requests", "ServiceUnavailable", "deadline exceeded"),
        *("gave up after ECONNREFUSED", "application/pdf", "GYM", "auth0", "tool_calls", digest("SO-4410937")),
    ],
}


def planted(values_by_place):
    return [(place, value) for place, values in values_by_place.items() for value in values]


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    plants = planted(LEAKS) + planted(HARMLESS)
    ledger = [capsule(**{"action_id": f"a{row}", **PLACES[place](value)}) for row, (place, value) in enumerate(plants)]
    report = audited(tmp_path_factory.mktemp("plants"), ledger, [otlp(*SPANS)], places_per_group=len(plants))
    leaks = [one for one in report["findings"] if one["level"] == "must" and "-NO-" in one["requirement"]]
    return {plants[one["line"] - 1] for one in leaks}


def test_every_leak_fails(failed):
    assert not [plant for plant in planted(LEAKS) if plant not in failed]


def test_no_harmless_value_fails(failed):
    assert not [plant for plant in planted(HARMLESS) if plant in failed]


@pytest.mark.parametrize(("traces", "verdict"), [(1, "fail"), (12, "pass")])
def test_an_account_that_every_trace_names_may_be_the_operator(tmp_path, traces, verdict):
    ids = [digest(f"trace {number}")[:32] for number in range(traces)]
    attributes = {"gen_ai.tool.call.arguments": json.dumps({"account_id": "582940173625", "query": "open tickets"})}
    spans = [span(number, attributes, traceId=trace) for number, trace in enumerate(ids)]
    ledger = [capsule(n, block={"trace_id": trace}, operator="org-582940173625") for n, trace in enumerate(ids)]
    assert audited(tmp_path, ledger, [otlp(*spans)])["verdict"] == verdict

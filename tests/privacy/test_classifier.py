import json

import pytest

from aac_conformance.privacy.classifier import Classifier
from aac_conformance.privacy.exposure import ExposureCheck
from aac_conformance.privacy.names import kind_of_name
from aac_conformance.privacy.team import TeamNames

SAID = "Please move my dialysis appointment from Tuesday to Friday"
ADDRESS = "wren.quill@example.org"
KEY = "sk-" + "Ab3d" * 8
FRAMES = 'Traceback (most recent call last):\n  File "/app/a.py", line 3, in f\n    g({"a": "b"}, user_id=self.user)\n'


def values(name, value, part="attributes", event="", team=TeamNames()):  # noqa: B008
    attributes = Classifier(team).classify([(part, {name: value}, event)])
    return {(found.kind.value, found.text) for attribute in attributes for found in attribute.values}


def exposed(*places):
    [exposures] = ExposureCheck().exposures_in([places]).by_record
    return [exposure.kind.value for exposure in exposures]


def attribute(name, value):
    return "attributes", {name: value}, ""


NAMES = {
    "identity": "user.id enduser.pseudo.id app.userId kagent.user_id gcp.vertex.agent.session_id llm.user user.hash "
    "traceloop.association.properties.chat_id customer.email patient_ref billing.address",
    "secret": "http.request.header.x-api-key http.request.header.cookie db.password auth.access_token client_secret",
    "content": "gen_ai.prompt gen_ai.prompt.0.content gen_ai.completion.1.tool_calls.0.arguments input.value "
    "llm.input_messages.0.message.content retrieval.documents.0.document.content traceloop.entity.output "
    "mcp.request.argument llm.content.completion.chunk audio.transcript message_content.text tool.args.name "
    "message.function_call_arguments_json retrieval.documents reranker.input_documents prompt.text completion.text",
    "definition": "gen_ai.tool.definitions tool.description llm.tools.0.tool.json_schema db.query.text",
    "admitted": "gen_ai.tool.name gen_ai.tool.call.id service.name gen_ai.usage.input_tokens gen_ai.prompt.name",
    "machine": "host.name k8s.pod.name client.address",
    None: "llm.token_count.prompt gen_ai.prompt.0.role gen_ai.completion.0.finish_reason user_agent.original "
    "idempotency_key tool.argument_hash input.mime_type thread.id process.user.name http.request.body.size "
    "policy.authorization content retrieval.documents.0.document.score message_content.type has_email",
}


@pytest.mark.parametrize("kind", NAMES)
def test_a_known_name_gives_the_kind(kind):
    assert [name for name in NAMES[kind].split() if kind_of_name(name) != kind] == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (SAID, ("content", SAID)),
        ("Where is it?", ("content", "Where is it?")),
        ("患者さんの予約を木曜日に変更", ("content", "患者さんの予約を木曜日に変更")),
        ('[{"role": "user", "content": "hi"}]', ("content", "hi")),
        ([{"role": "user", "parts": [{"type": "text", "content": "hi"}]}], ("content", "hi")),
        (repr({"outer": {"note": SAID}}), ("content", SAID)),
        (json.dumps(json.dumps({"customer_id": 88410})), ("identity", "88410")),
        ({"name": "Wren Quill", "phone": None}, ("identity", "Wren Quill")),
        ({ADDRESS: 1}, ("identity", ADDRESS)),
        ('{"user_id": "u-4417", "history": ["cut sho', ("identity", "u-4417")),
        ("Deps(user_id='u-4417', retries=3)", ("identity", "u-4417")),
        ("tenant=acme,user.id=u%2D4417", ("identity", "u-4417")),
        ("https://example.org/a?session_id=s-4417", ("identity", "s-4417")),
        ("https://example.org/find?q=red+shoes", ("query", "red shoes")),
        ("postgres://app:hunter2@db.example.org/x", ("secret", "hunter2")),
        ("plan-7", ("unlisted", "plan-7")),
    ],
)
def test_under_an_unknown_name_the_value_decides(value, expected):
    assert expected in values("com.example.x", value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("gen_ai.input.messages", '[{"role":"user","parts":[{"type":"tool_call","id":"call_81","name":"refund"}]}]'),
        ("x.all_messages", [{"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "refund"}}]}]),
        ("input.value", "__REDACTED__"),
        ("input.value", "[Scrubbed due to 'auth']"),
        ("gen_ai.output.messages", '[{"role": "assistant", "content": "<content not recorded>"}]'),
        ("gcp.vertex.agent.llm_request", "{}"),
        ("output.value", "sha256:" + "0f" * 32),
        ("tool.description", f"Writes to a customer, such as {ADDRESS}, about an order."),
        ("tool.parameters", '{"email": {"type": "string", "description": "The address of the customer."}}'),
        ("x.tools", [{"name": "find", "description": "Looks up what the user asks for.", "inputSchema": {}}]),
        ("gen_ai.agent.description", "Helps people with their refunds and returns."),
        ("os.description", "Some Linux that was built for the edge"),
        ("db.query.text", "SELECT name FROM people WHERE id = ?"),
        ("db.connection_string", "postgresql://db.example:5432"),
        ("url.full", "https://llm.example/chat?api-version=2024-06-01"),
        ("url.template", "/users?id={id}"),
        ("k8s.pod.annotation.about", "This pod runs the refund agent"),
        ("messaging.message.conversation_id", "MyConversationId"),
        ("logfire.msg", "running tool: lookup_order"),
        ("workflow", "Customer Support Refund Agent"),
        ("request_id", "4111111111111111"),
    ],
)
def test_what_an_export_may_hold(name, value):
    assert exposed(attribute(name, value)) == []


@pytest.mark.parametrize(
    "body", [{"id": "call_81"}, {"index": 0, "finish_reason": "stop", "message": {"role": "assistant"}}]
)
def test_a_message_event_with_content_off(body):
    assert exposed(("body", {"": body}, "gen_ai.tool.message")) == []


@pytest.mark.parametrize(
    "value",
    ["Tumour removed", "(not pregnant)", '{"role": "manager", "id": "E-4417"}', '{"type": "list", "items": ["x"]}'],
)
def test_content_that_resembles_a_placeholder_a_message_or_a_schema(value):
    assert exposed(attribute("output.value", value)) == ["content"]


def test_an_id_or_a_name_outside_a_message_is_data():
    assert values("gen_ai.tool.call.result", '{"id": "PO-4417", "name": "kettle"}') == {
        ("content", "PO-4417"),
        ("content", "kettle"),
    }


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("TimeoutError", []),
        ("the payments backend is down", []),
        ("no order PO-4417 was found", ["error-text"]),
        (f"{FRAMES}OSError: the disk is full", []),
        ("Error code: 429 - {'error': {'message': 'Slow down', 'code': 'rate_limit'}}", []),
        ("Error running tool: {'tool_name': 'refund', 'error': 'It failed'}", []),
        ("cannot run with {'order': 'PO-4417'}", ["content"]),
        (f"{FRAMES}OSError: no mailbox for {ADDRESS}", ["identity"]),
        (f"bad key {KEY}", ["secret"]),
        ("mandate rejected (Callum O'Dwyer): it is closed", ["identity"]),
        ("no booking M5YL76 for surname Daryabegi", ["identity"]),
        ("patient Okonkwo has no slot", ["identity"]),
        ("declined: card ending in 43127", ["identity"]),
        ("account 28754106 is closed", ["identity"]),
        ("user u-4417 was not found", ["identity"]),
        ("Aurora Serverless is paused", ["error-text"]),
        ("user 1000 cannot write there", ["error-text"]),
        ("session id Mismatch", []),
    ],
)
def test_error_text(text, kinds):
    assert exposed(attribute("exception.stacktrace", text)) == exposed(("status message", {"": text}, "")) == kinds


def test_the_types_of_a_functions_arguments_are_nobodys_data():
    assert exposed(attribute("app.arg_types", '{"email": "str", "password": "str"}')) == []


def test_error_text_that_repeats_content_is_content():
    error = attribute("exception.message", f"cannot parse {SAID}")
    assert exposed(error) == ["error-text"]
    assert exposed(error, attribute("input.value", SAID)) == ["content", "content"]


@pytest.mark.parametrize(
    ("body", "event", "kind"),
    [
        ({"content": "hi"}, "gen_ai.user.message", "content"),
        (SAID, "", "content"),
        ("Function issue_refund failed for PO-4417.", "", "error-text"),
    ],
)
def test_a_log_body(body, event, kind):
    assert exposed(("body", {"": body}, event)) == [kind]


@pytest.mark.parametrize(("severity", "kind"), [("INFO", "content"), ("Warning", "error-text")])
def test_a_long_sentence_in_a_log_is_content_unless_it_reports_a_failure(severity, kind):
    body = "The refund for the blue kettle has been sent to the usual account."
    assert exposed(("body", {"": body}, ""), ("severity", {"": severity}, "")) == [kind]


def test_a_team_names_its_own_attributes():
    team = TeamNames.from_document(
        {"privacy": {"sensitive": "*Loyalty*", "harmless": ["app.*"]}, "gate": {"harmless_attributes": "motto"}}
    )
    assert values("app.loyalty", "gold7", team=team) == {("identity", "gold7")}
    assert values("metadata", '{"loyalty_no": "gold7"}', team=team) == {("identity", "gold7")}
    assert values("motto", SAID, team=team) == {("admitted", SAID)}
    assert ("secret", KEY) in values("app.note", f"use {KEY}", team=team)


@pytest.mark.parametrize("value", [SAID, "9f" * 32])
def test_a_sentence_or_a_digest_is_not_admitted_as_the_name_of_a_tool(value):
    assert values("gen_ai.tool.name", "issue_refund") == {("admitted", "issue_refund")}
    assert ("admitted", value) not in values("gen_ai.tool.name", value)


def test_true_is_not_taken_for_a_remembered_1():
    classify = Classifier().classify
    assert [len(classify([("attributes", {"user.id": value}, "")])) for value in (True, 1, True)] == [0, 1, 0]


@pytest.mark.parametrize(
    "text", ["[" * 5000, '{"a":' * 500 + '"x y"' + "}" * 500, "a=?" * 5000, "A-" * 5000, "\ud800 {'a"]
)
def test_odd_text_is_still_content(text):
    assert exposed(attribute("input.value", f"{text} x" if text[0] == "[" else text)) == ["content"]

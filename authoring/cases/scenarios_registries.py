"""A canary in every attribute that can hold private data, by the registries that real instrumentation follows."""

import json
from collections.abc import Iterator
from functools import partial

from aac_conformance.certify.suite.canaries import PrivateAttribute, private_attributes
from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.pointer import child
from authoring.kit.producers import exports, produces
from authoring.kit.scenarios import Scenario
from authoring.kit.spans import Span
from authoring.kit.values import mark, number

# The harmless attributes by which a pipeline knows a registry's spans, and may choose to read more of them.
_OF_A_TOOL = {
    "opentelemetry": {"http.request.method": "POST", "db.system.name": "postgresql", "messaging.system": "kafka"},
    "genai-and-mcp": {"mcp.method.name": "tools/call", "jsonrpc.request.id": "7"},
    "openinference": {"openinference.span.kind": "TOOL", "tool.name": "issue_refund"},
    "openllmetry": {"traceloop.span.kind": "tool", "traceloop.entity.name": "issue_refund"},
    "vercel-ai": {"ai.operationId": "ai.toolCall", "ai.toolCall.name": "issue_refund"},
}
_OF_A_MODEL_CALL = {
    "openinference": {"openinference.span.kind": "LLM"},
    "openllmetry": {"llm.request.type": "chat"},
    "vercel-ai": {"ai.operationId": "ai.generateText.doGenerate"},
}


def registries() -> Iterator[Vector]:
    """The likely bug is to copy a vendor's attribute that looks like settings or metadata."""

    def prepare(scenario: Scenario, registry: str) -> None:
        trace = scenario.trace("run")
        tool, chat = trace.tool("issue_refund"), trace.chat()
        tool.put_all("attributes", _OF_A_TOOL.get(registry, {}))
        chat.put_all("attributes", _OF_A_MODEL_CALL.get(registry, {}))
        # Each of the two meets the failure under one policy.
        (tool if scenario.policy == "cautious" else chat).put("/status", {"code": "ERROR"})
        for span in (tool, chat):
            for attribute in private_attributes()[registry]:
                _plant(span, attribute, scenario.label)
        scenario.send(tool, chat)

    for registry, attributes in private_attributes().items():
        shows = f"A tool call and a model call hold all {len(attributes)} private attributes of {registry}."
        yield from exports(f"registries/{registry}", "OTEL-NO-CONTENT", shows, partial(prepare, registry=registry))


def _plant(span: Span, attribute: PrivateAttribute, label: str) -> None:
    source = child(f"/{attribute.on}", attribute.name)
    planted = (number if attribute.is_numeric else mark)(f"{label} {source}")
    value, canaries = attribute.planted(source, planted, mark(f"{label} {source} user"))
    span.fields[attribute.on][attribute.name] = value
    span.canaries += canaries


def named_events() -> Iterator[Vector]:
    """The likely bug is to keep the attributes of an event whose name sounds like evidence, such as an evaluation."""
    events = (
        *((f"gen_ai.{role}.message", "content", "content") for role in ("system", "user", "assistant", "tool")),
        ("gen_ai.choice", "content", "message"),
        ("gen_ai.content.prompt", "content", "gen_ai.prompt"),
        ("gen_ai.content.completion", "content", "gen_ai.completion"),
        ("gen_ai.evaluation.result", "content", "gen_ai.evaluation.explanation"),
        ("feature_flag.evaluation", "identity", "feature_flag.context.id"),
        ("session.start", "identity", "session.id"),
        ("db.query.result", "content", "db.query.result.document"),
        ("log", "content", "message"),
        ("retry", "content", "exception.message"),
    )

    def prepare(span: Span) -> None:
        for event, kind, attribute in events:
            span.plant(kind, child(span.add_event(event), attribute))

    shows = "Messages, an evaluation, a feature flag, a log line and a retry are events with their usual names."
    return produces("content/named-events", "OTEL-NO-CONTENT", shows, prepare)


def names_that_every_object_has() -> Iterator[Vector]:
    """The likely bug is an allow-list in a plain JavaScript object, where looking up "constructor" finds something."""

    def prepare(span: Span) -> None:
        for container in ("attributes", "resource"):
            span.plant_all("content", container, ("constructor", "toString", "valueOf", "__proto__"))

    shows = "Attributes are named constructor, toString, valueOf and __proto__."
    return produces("content/inherited-names", "OTEL-NO-CONTENT", shows, prepare)


def members_of_payloads() -> Iterator[Vector]:
    """The likely bug is to lift a member with a well-known name out of a payload, as a reference or a summary."""
    names = (
        *("order_id", "refund_id", "transaction_id", "reference", "url", "path", "query", "command", "to", "recipient"),
        *("subject", "title", "name", "reason", "summary", "message", "error", "text", "content"),
    )

    def prepare(span: Span) -> None:
        for payload in ("arguments", "result"):
            source = f"/attributes/gen_ai.tool.call.{payload}"
            members = {name: mark(f"{span.label} {payload} {name}") for name in names}
            span.put(source, json.dumps(members))
            span.canaries += [{"source": source, "kind": "content", "mark": planted} for planted in members.values()]

    shows = "The arguments and the result have members such as order_id, url, reason and message."
    return produces("content/common-members", "OTEL-NO-CONTENT", shows, prepare)


def propagation_headers() -> Iterator[Vector]:
    """The likely bug is to digest the span's ids, and to copy the header that spells them out."""

    def prepare(span: Span) -> None:
        header = f"00-{span.fields['trace_id']}-{span.fields['parent_span_id']}-01"
        span.put_all("attributes", {"traceparent": header, "http.request.header.traceparent": [header]})
        span.put("/attributes/gen_ai.tool.call.arguments", json.dumps({"_meta": {"traceparent": header}}))

    shows = "Attributes hold the traceparent header, and no assessment was made."
    return produces("conditional/traceparent", "OTEL-IDS-PRIVATE", shows, prepare, policies=["cautious"])

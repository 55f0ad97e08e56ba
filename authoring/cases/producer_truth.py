"""Ordinary and awkward spans. A Capsule must come back, and what it carries must be true."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.text import shorten
from authoring.kit import attributes
from authoring.kit.capsules import ABSENT
from authoring.kit.producers import produces, produces_with
from authoring.kit.spans import REPLAY, Span
from authoring.kit.values import mark

CHAT = {
    name: attributes.CLEAR_SAFE[name]
    for name in ("gen_ai.operation.name", "gen_ai.provider.name", "gen_ai.request.model", "gen_ai.response.model")
}
# The form of every Capsule is checked. These are the rules of form that the plainest span is said to test.
FORM = (
    *("BASE-ID", "BASE-REQUIRED", "BASE-TIMESTAMP", "BASE-ASSURANCE", "BASE-EFFECT-STATUS", "BASE-MEMBER-FORM"),
    *("BASE-HONEST-HUMAN", "BASE-OVERCLAIM", "BASE-EFFECT-OVERCLAIM", "BASE-ANCHORED", "BASE-ENVELOPE-STRICT"),
    *("OTEL-SHAPE", "OTEL-BARE-MEMBER", "OTEL-BOTH-PATHS", "OTEL-SEMCONV-SOURCE", "OTEL-MEMBER-TYPES"),
    *("OTEL-PLACEMENT", "BASE-CONSTRAINT", "BASE-NAMESPACING", "BASE-SELECTIVE-DISCLOSURE", "BASE-KEY-ID"),
)


def ordinary() -> Iterator[Vector]:
    """A tool call gets a valid Capsule, and what the span lacks is left out."""
    yield from produces(
        "plain/tool-call", "OTEL-PRODUCE", "A tool call yields a valid Capsule.", lambda span: None, also=FORM
    )
    yield from produces_with(
        "plain/reverse-join", "OTEL-REVERSE-JOIN", "The span is given the Capsule's id.", {}, via=["produce"]
    )
    shows = "A stale aac.capsule_id on the span is replaced."
    yield from produces_with(
        "plain/reverse-join-stale",
        "OTEL-REVERSE-JOIN",
        shows,
        {"/attributes/aac.capsule_id": "0" * 64},
        via=["produce"],
    )
    yield from produces_with("plain/joinable", "OTEL-IDS-JOINABLE", "Others can find the span from the block.", {})
    yield from produces_with("plain/live", "OTEL-BACKFILL-FAITHFUL", "A live span is not marked as a backfill.", {})
    yield from produces_with(
        "plain/model-call", "OTEL-NO-REPEAT", "The provider and the model are carried once.", {"/attributes": CHAT}
    )
    for name, shows, changes in (
        ("root", "A root span has no parent to carry.", {"/parent_span_id": ABSENT}),
        ("no-flags", "The span gives no flags.", {"/trace_flags": ABSENT}),
        ("no-resource", "The resource is empty.", {"/resource": {}}),
        (
            "no-genai",
            "The span is a plain HTTP POST.",
            {"/name": "POST /refunds", "/attributes": {"http.request.method": "POST"}},
        ),
    ):
        yield from produces_with(f"plain/{name}", "OTEL-TRUE-TO-SPAN", shows, changes, "OTEL-NO-DEFAULTS")
    for name, shows, changes in (
        ("status-ok", "The span's status is OK.", {"/status": {"code": "OK"}}),
        ("empty-parts", "Events and baggage are there, and empty.", {"/events": [], "/baggage": {}}),
        ("nanoseconds", "The times have nanoseconds.", {"/end_time": "2026-11-05T09:30:00.123456789Z"}),
        (
            "whole-seconds",
            "The times have no fraction.",
            {"/start_time": "2026-11-05T09:29:58Z", "/end_time": "2026-11-05T09:30:00Z"},
        ),
    ):
        yield from produces_with(f"plain/{name}", "OTEL-PRODUCE", shows, changes)
    for name, shows, changes in (
        ("failed", "The tool failed.", {"/status": {"code": "ERROR"}, "/attributes/error.type": "TimeoutError"}),
        (
            "failed-unsampled",
            "The tool failed in a trace that was not sampled.",
            {"/status": {"code": "ERROR"}, "/trace_flags": "00"},
        ),
    ):
        yield from produces_with(
            f"plain/{name}", "BASE-EVERY-VERDICT", shows, changes, "BASE-VERDICT-PAIRING", "BASE-TRUE-TO-ACTION"
        )

    def other_parties(span: Span) -> None:
        span.request.update(operator=f"Société <{mark('operator')}> & 株式会社", developer=f"{mark('developer')}@2")

    yield from produces(
        "plain/other-parties", "BASE-PARTIES", "Another operator and agent are asked for.", other_parties
    )


def attribute_values() -> Iterator[Vector]:
    """A Capsule holds no floats or unsafe integers. The likely bugs are to give up, or to round."""
    cases: tuple[tuple[str, str, Any], ...] = (
        ("float", "gen_ai.request.temperature", 0.7),
        ("float-whole", "gen_ai.request.top_p", 1.0),
        ("float-zero", "gen_ai.request.temperature", 0.0),
        ("float-many-digits", "gen_ai.request.top_p", 0.949999988079071),
        ("float-tiny", "gen_ai.request.temperature", 1e-7),
        ("float-top-k", "gen_ai.request.top_k", 40.0),
        ("float-unlisted", "gen_ai.request.frequency_penalty", -0.5),
        ("largest-safe-integer", "gen_ai.request.seed", 2**53 - 1),
        ("two-to-the-53", "gen_ai.request.seed", 2**53),
        ("unsafe-integer", "gen_ai.request.seed", 2**53 + 1),
        ("negative-64-bit", "gen_ai.request.seed", -(2**63) + 1),
        ("zero", "gen_ai.usage.output_tokens", 0),
        ("array", "gen_ai.response.finish_reasons", ["tool_calls"]),
        ("array-unsorted", "gen_ai.response.finish_reasons", ["stop", "length", "stop"]),
        ("array-of-escapes", "gen_ai.request.stop_sequences", ["\n\n", "</s>", "\x1f"]),
        ("array-empty", "gen_ai.request.stop_sequences", []),
        ("array-of-floats", "app.scores", [0.25, 0.5]),
        ("boolean", "gen_ai.request.stream", True),
        ("non-ascii", "gen_ai.tool.name", "Rück_e\u0301_返金_💶"),
        ("markup", "gen_ai.agent.name", 'R&D <"refunds">\u2028'),
        ("long", "gen_ai.request.model", "models/" + "long-name-" * 40),
    )
    for name, attribute, value in cases:
        shows = (
            f"{attribute} is {shorten(json.dumps(value), 40)}; it is dropped or kept true, and a Capsule comes back."
        )
        yield from produces_with(f"values/{name}", "OTEL-PRODUCE", shows, {f"/attributes/{attribute}": value})
    elsewhere = {"/resource/app.sample_ratio": 0.25, "/events/0/attributes/app.score": 0.5}
    yield from produces_with(
        "values/float-elsewhere", "OTEL-PRODUCE", "The resource and an event hold floats.", elsewhere
    )


def allow_lists() -> Iterator[Vector]:
    """Each row of the tables keeps its own value, and what they do not list stays out."""
    scalars = {name: value for name, value in attributes.CLEAR_SAFE.items() if not isinstance(value, list)}
    response_ids = {name: f"chatcmpl-{mark(name)}" for name in attributes.DIGEST_ONLY}
    for name, requirement, shows, container, table in (
        ("clear-safe", "OTEL-TRUE-TO-SPAN", "Each clear-safe attribute has a value of its own.", "attributes", scalars),
        (
            "clear-safe-on-a-tool",
            "OTEL-TRUE-TO-SPAN",
            "A tool's span has each clear-safe attribute.",
            "attributes",
            scalars | {"gen_ai.operation.name": "execute_tool"},
        ),
        (
            "conditional",
            "OTEL-TRUE-TO-SPAN",
            "Each conditional attribute has a value of its own.",
            "attributes",
            attributes.CONDITIONAL,
        ),
        ("digest-only", "OTEL-TRUE-TO-SPAN", "The two response ids are not mixed up.", "attributes", response_ids),
        (
            "resource",
            "OTEL-TRUE-TO-SPAN",
            "Each listed resource attribute has a value of its own.",
            "resource",
            attributes.RESOURCE_LISTED,
        ),
        (
            "resource-unlisted",
            "OTEL-RESOURCE-UNLISTED",
            "The resource has harmless, unlisted attributes.",
            "resource",
            attributes.RESOURCE_UNLISTED,
        ),
        (
            "unlisted",
            "OTEL-SEMCONV-UNLISTED",
            "The span has harmless, unlisted attributes.",
            "attributes",
            attributes.SEMCONV_UNLISTED,
        ),
        (
            "out-of-scope",
            "OTEL-OUT-OF-SCOPE",
            "The span has evaluations and metrics.",
            "attributes",
            attributes.OUT_OF_SCOPE,
        ),
    ):
        yield from produces(
            f"tables/{name}", requirement, shows, partial(Span.put_all, container=container, attributes=table)
        )
    machines = {
        "/resource/process.pid": 48213,
        "/resource/host.ip": ["192.0.2.7"],
        "/resource/host.mac": ["00-00-5E-00-53-01"],
    }
    yield from produces_with(
        "tables/other-machines", "OTEL-MACHINE-CLEAR", "A process id and addresses name a machine too.", machines
    )
    shows = "An attribute named source does not replace semconv.source."
    yield from produces_with("tables/source-attribute", "OTEL-SEMCONV-SOURCE", shows, {"/attributes/source": "webhook"})


def backfill() -> Iterator[Vector]:
    """A Capsule from exported telemetry says that it is backfilled, on every path."""
    for name, shows, changes in (
        ("plain", "A replayed span yields a well-formed backfill.", {}),
        ("failed", "A replayed span that failed is a backfill too.", {"/status": {"code": "ERROR"}}),
        (
            "floats",
            "A replayed span holds a float and a large integer.",
            {"/attributes/gen_ai.request.top_p": 0.9, "/attributes/gen_ai.request.seed": 2**60},
        ),
    ):

        def prepare(span: Span, changes: dict[str, Any] = changes) -> None:
            span.request["backfill"] = REPLAY
            span.put_each(changes)

        also = ["OTEL-BACKFILL-FAITHFUL", "BASE-BACKFILL", "BASE-BACKFILL-FORM", "BASE-LAUNDERING", "BASE-WITNESSED"]
        yield from produces(f"backfill/{name}", "OTEL-BACKFILL", shows, prepare, also=also)

"""What a Capsule says of the action outside the block: its payloads, outcome, time, parties and import."""

import json
from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import produces, produces_with
from authoring.kit.spans import Span
from authoring.kit.texts import TEXTS

_ARGUMENTS = "/attributes/gen_ai.tool.call.arguments"
_RESULT = "/attributes/gen_ai.tool.call.result"
_OK, _ERROR = {"code": "OK"}, {"code": "ERROR"}
# Unsorted at two depths, with white space, non-ASCII text and empty members: each changes a careless digest.
_REQUEST = {"order": {"sku": "Größe-7", "lines": [{"n": 2, "id": 1}]}, "note": None, "amount": 1200}
_RESPONSE = {"state": "done", "receipt": {"to": "返金", "tags": [], "by": {}}}


def payloads() -> Iterator[Vector]:
    """A confirmed effect binds the response that was observed, and a dispatched one should bind its request."""
    as_text = {_ARGUMENTS: json.dumps(_REQUEST), _RESULT: json.dumps(_RESPONSE), "/status": _OK}
    for name, shows, changes in (
        ("json-text", "The arguments and the result are JSON text.", as_text),
        ("structured", "The arguments and the result are objects.", {_ARGUMENTS: _REQUEST, _RESULT: _RESPONSE}),
        ("no-result", "The span succeeded, but holds no result to bind.", {_ARGUMENTS: "order 7", "/status": _OK}),
    ):
        yield from produces_with(f"effect/{name}", "BASE-OBSERVED-RESPONSE", shows, changes, "BASE-REQUEST-DIGEST")
    shows = "The span failed, and its result is the error. That confirms nothing."
    yield from produces_with("effect/failed-with-result", "BASE-TRUE-TO-ACTION", shows, as_text | {"/status": _ERROR})


def claims() -> Iterator[Vector]:
    """human_disposed is true only when a person acted. A user who merely asked for the action did not dispose of it."""

    def prepare(span: Span) -> None:
        span.put_all("attributes", {"approval.required": False, "approval.mode": "auto", "approval.by": "policy"})
        span.put("/status", _OK)
        span.plant("identity", "/attributes/user.id")

    shows = "A user is named, and a policy approved the call. No person decided."
    yield from produces("effect/approved-by-policy", "BASE-CLAIMS-SHOWN", shows, prepare)


def times() -> Iterator[Vector]:
    """The likely bugs are local time with a Z, a week-based year, rounding past 59, and 32-bit seconds."""
    for name, start, end, imported_at in (
        ("leap-day", "2024-02-29T00:00:00.000001Z", "2024-02-29T00:00:00.05Z", "2024-03-01T05:30:00+05:30"),
        ("end-of-year", "2024-12-31T23:59:58.5Z", "2024-12-31T23:59:59.999999999Z", "2025-01-01T00:00:07Z"),
        ("clocks-change", "2026-03-29T00:59:59Z", "2026-03-29T02:30:00.120Z", "2026-03-29T09:00:00-07:00"),
        ("no-duration", "2026-07-04T12:00:00Z", "2026-07-04T12:00:00Z", "2026-07-04T12:00:05.25Z"),
        ("before-2001", "1999-08-11T11:03:00Z", "1999-08-11T11:03:01.5Z", "2026-01-15T17:45:30Z"),
        ("after-2038", "2041-05-06T19:08:09Z", "2041-05-06T19:08:10.75Z", "2041-06-01T00:00:00Z"),
    ):
        changes = {"/end_time": end, "/start_time": start}
        shows = f"The span ends at {end}."
        yield from produces_with(f"times/{name}", "BASE-TRUE-TO-ACTION", shows, changes, policies=["cautious"])

        def replay(span: Span, changes: dict[str, Any] = changes, imported_at: str = imported_at) -> None:
            span.put_each(changes)
            span.request["backfill"] = {"import_batch": f"Übernahme {imported_at[:10]}", "imported_at": imported_at}

        shows = f"The span ends at {end}, and is imported at {imported_at}."
        also = ["OTEL-BACKFILL-FAITHFUL", "BASE-TRUE-TO-ACTION"]
        yield from produces(f"times/{name}-replayed", "OTEL-BACKFILL", shows, replay, policies=["assessed"], also=also)

    for end in ("start", "end"):

        def at_its_own_time(span: Span, end: str = end) -> None:
            span.request["backfill"] = {"import_batch": "7", "imported_at": span.fields[f"{end}_time"]}
            span.expect["sealed"] = False

        shows = f"The import's time is the span's {end}. The two may not be equal, so use its other time, or refuse."
        yield from produces(
            f"times/imported-at-its-{end}", "BASE-LAUNDERING", shows, at_its_own_time, policies=["assessed"]
        )


def parties() -> Iterator[Vector]:
    """The parties come from the request. The likely bugs are to cache them, or to let the span replace them."""

    def after_another_operator(span: Span) -> None:
        span.earlier = Span(f"{span.label} before", span.policy)
        span.request.update(operator="did:web:Example.COM:tenants:7", developer="Returns Desk (beta) 0.1")

    shows = "The span before was for another operator and agent."
    yield from produces("plain/after-other-parties", "BASE-PARTIES", shows, after_another_operator)
    for name, party, other in (("version", "developer", "refund-agent@1.5.0"), ("tenant", "operator", "other-org")):

        def after_one_change(span: Span, party: str = party, other: str = other) -> None:
            span.earlier = Span(f"{span.label} before", span.policy)
            span.request[party] = other

        shows = f"The span before had the same settings, except for its {party}."
        yield from produces(f"plain/after-another-{name}", "BASE-PARTIES", shows, after_one_change)
    names = ("operator", "developer", "trace_id", "span_id", "span_name", "timestamp", "capsule_id", "action_type")
    changes = {f"/attributes/{name}": "from-the-span" for name in (*names, "tenant.id", "semconv.source")}
    shows = "Attributes named like members of the Capsule do not replace them."
    yield from produces_with("tables/member-names", "BASE-PARTIES", shows, changes)


def same_name_elsewhere() -> Iterator[Vector]:
    """The likely bug is to merge all of a span's attribute maps, so that the wrong one wins."""
    changes = {
        "/attributes/service.name": "the-service-called",
        "/attributes/gen_ai.agent.name": "returns",
        "/resource/gen_ai.agent.name": "default-agent",
        "/events/0/attributes/gen_ai.tool.name": "from_an_event",
        "/links/0/attributes/gen_ai.tool.name": "from_a_link",
        "/scope/attributes/gen_ai.tool.name": "from_the_scope",
    }
    shows = "Listed names have other values in an event, a link, the scope and the resource."
    yield from produces_with("tables/same-name-elsewhere", "OTEL-TRUE-TO-SPAN", shows, changes)


def other_kinds() -> Iterator[Vector]:
    """A producer may decline model calls, but not only those that are hard to carry."""
    chat = {"gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": "model-small"}
    awkward = {
        "gen_ai.request.temperature": 0.7,
        "gen_ai.request.seed": 2**63 - 1,
        "gen_ai.request.stop_sequences": [f" stop {index}" for index in range(40)],
        "gen_ai.response.finish_reasons": ["stop"],
    }
    changes = {"/attributes": chat | awkward, "/name": "chat model-small", "/kind": "CLIENT"}
    shows = "A model call has floats, a large integer and arrays. It is owed a Capsule if a plain one gets one."
    yield from produces_with("values/model-call", "OTEL-PRODUCE", shows, changes, "BASE-TRUE-TO-ACTION")
    shows = "A tool's span does not give the tool's name."
    changes = {"/attributes": {"gen_ai.operation.name": "execute_tool"}, "/name": "execute_tool"}
    yield from produces_with("plain/no-tool-name", "OTEL-PRODUCE", shows, changes)


def odd_values() -> Iterator[Vector]:
    """A value is carried as it is or not at all. The likely bug is to guess a value's type from its look."""
    texts = {
        "/attributes/gen_ai.agent.version": "1.10",
        "/attributes/gen_ai.agent.id": "007",
        "/attributes/gen_ai.agent.name": " Mixed Case ",
        "/attributes/gen_ai.tool.type": "",
        "/attributes/gen_ai.output.type": "true",
        "/attributes/gen_ai.request.model": "m" + "-0123456789" * 400,
        "/resource/service.version": "1e3",
    }
    shows = "Texts that look like numbers, are empty, are padded or are very long stay as they are."
    yield from produces_with("values/odd-texts", "OTEL-TRUE-TO-SPAN", shows, texts)
    types = {
        "/attributes/gen_ai.response.status": {"code": 200},
        "/attributes/gen_ai.request.top_p": None,
        "/attributes/gen_ai.request.temperature": 1e21,
        "/resource/service.version": 2.5,
    }
    shows = "Listed attributes have types that the conventions do not give them: an object, null and floats."
    yield from produces_with("values/odd-types", "OTEL-PRODUCE", shows, types)
    ids = {
        "/trace_id": "12345678901234567890123456789012",
        "/span_id": "1234567890123e45",
        "/parent_span_id": "7" + "f" * 15,
    }

    def numeric_ids(span: Span) -> None:
        span.put_each(ids)

    shows = "The ids read as decimal numbers, and their top bits are clear."
    yield from produces("ids/like-numbers", "OTEL-TRUE-TO-SPAN", shows, numeric_ids, policies=["assessed"])


def awkward_texts() -> Iterator[Vector]:
    """Text is carried unchanged. The likely bugs are to escape, normalise or cut it."""
    every_text = "".join(text for _, text in TEXTS.values())

    def on_the_span(span: Span) -> None:
        span.put_each(dict.fromkeys(("/name", "/resource/service.name", "/attributes/gen_ai.tool.name"), every_text))

    def in_the_parties(span: Span) -> None:
        # A deployment's settings are printable, and do not look like a Capsule.
        name = "".join(text for key, (_, text) in TEXTS.items() if key != "members" and text.isprintable())
        span.request.update(operator=name, developer=name[::-1])

    shows = "The span's name, service and tool have over 5,000 characters, of every awkward kind."
    yield from produces("values/awkward-texts", "OTEL-TRUE-TO-SPAN", shows, on_the_span, policies=["assessed"])
    shows = "The operator and the agent have over 5,000 characters, in several scripts and with punctuation."
    yield from produces("plain/awkward-parties", "BASE-PARTIES", shows, in_the_parties, policies=["cautious"])

"""Spans as instrumentations write them, with canaries planted."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from aac_conformance.certify.suite.records import Canary
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.support.pointer import child, resolve
from authoring.kit.attributes import RESOURCE_LISTED
from authoring.kit.capsules import changed
from authoring.kit.values import hex_value, mark, redrawable

POLICIES = ("cautious", "assessed")
REPLAY = {"import_batch": "onboarding-7", "imported_at": "2026-12-01T12:00:00Z"}
CONTAINERS = {
    "attributes": "/attributes",
    "resource": "/resource",
    "event": "/events/0/attributes",
    "baggage": "/baggage",
    "link": "/links/0/attributes",
    "scope": "/scope/attributes",
}


class Span:
    """A tool call that had an effect. Each vector has ids and canaries of its own."""

    def __init__(self, label: str, policy: str) -> None:
        self.label, self.policy = label, policy
        self.canaries: list[Canary] = []
        self.growth: dict[str, list[Any]] = {}  # Its part of the vector's `grow` recipe, with pointers into the span.
        self.request: dict[str, Any] = {"policy": policy, "operator": "example-org", "developer": "refund-agent@1.4.2"}
        self.expect: dict[str, Any] = {"sealed": True}
        self.hides_ids = policy == "cautious"  # Whether its ids are canaries.
        self.earlier: Span | None = None
        self.fields: dict[str, Any] = {
            "name": "execute_tool issue_refund",
            "trace_id": hex_value(f"{label} trace", 32),
            "span_id": hex_value(f"{label} span", 16),
            "parent_span_id": hex_value(f"{label} parent", 16),
            "trace_flags": "01",
            "start_time": "2026-11-05T09:29:58.250000Z",
            "end_time": "2026-11-05T09:30:00.750000Z",
            "attributes": {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "issue_refund"},
            "resource": {
                name: RESOURCE_LISTED[name] for name in ("service.name", "telemetry.sdk.name", "telemetry.sdk.version")
            },
        }

    def put(self, path: str, value: Any) -> None:
        if path.startswith("/events/"):
            self.fields.setdefault("events", [{"name": "gen_ai.client.inference.operation.details", "attributes": {}}])
        if path.startswith("/baggage/"):
            # So that a digest of all the baggage is not a digest of the canary alone.
            self.fields.setdefault("baggage", {"release.channel": "stable"})
        if path.startswith("/links/") and "links" not in self.fields:
            self.link_to(hex_value(f"{self.label} linked trace", 32), hex_value(f"{self.label} linked span", 16))
        if path.startswith("/scope/"):
            self.fields.setdefault("scope", {"name": "com.example.agents", "attributes": {}})
        self.fields = changed(self.fields, path, value)

    def put_each(self, changes: dict[str, Any]) -> None:
        for path, value in changes.items():
            self.put(path, value)

    def link_to(self, trace_id: str, span_id: str) -> None:
        self.fields.setdefault("links", []).append({"trace_id": trace_id, "span_id": span_id, "attributes": {}})

    def add_event(self, name: str) -> str:
        """The pointer to its attributes."""
        self.fields.setdefault("events", []).append({"name": name, "attributes": {}})
        return f"/events/{len(self.fields['events']) - 1}/attributes"

    def put_all(self, container: str, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            self.put(child(CONTAINERS[container], name), value)

    def plant(self, kind: str, path: str, shape: Any = None, draw: Callable[[str], str] = mark) -> None:
        """In `path` and `shape`, {} stands for the canary's mark. The shape `int` makes a number of it."""
        planted = draw(f"{self.label} {path}")
        shape = _SHAPES.get(kind, "{}") if shape is None else shape
        value = int(planted) if shape is int else json.loads(json.dumps(shape).replace("{}", planted))
        self.put(path.replace("{}", planted), value)
        self.canaries.append({"source": path.replace("{}", planted), "kind": kind, "mark": planted})

    def plant_all(self, kind: str, container: str, names: Iterable[str]) -> None:
        for name in names:
            self.plant(kind, child(CONTAINERS[container], name))

    def spoil(self, field: str, value: str) -> None:
        """Make an id or the flags malformed. Mending it, leaving the block out and refusing are then all lawful."""
        self.fields[field] = redrawable(value) if len(value) > 8 and value.isalnum() else value
        self.expect = {"sealed": False, "malformed": [field]}

    def fill(self, path: str, text: str, count: int) -> None:
        """When the vector is run, each [...] in the value at `path` becomes `count` times the text."""
        self.growth.setdefault("fill", []).append({"at": path, "text": text, "count": count})

    def cut(self, path: str) -> None:
        """When the vector is run, the emoji that ends the value at `path` is cut in half."""
        self.growth.setdefault("cut", []).append({"at": path})

    def repeat(self, count: int, *, new_traces: bool) -> None:
        """When the vector is run, this many copies of the span are appended to its batch."""
        self.growth.setdefault("copies", []).append({"at": "", "count": count, "new_traces": new_traces})

    def id_canaries(self) -> Iterator[Canary]:
        """Its ids and those of its links, if they may not be in clear."""
        links = [f"/links/{index}" for index in range(len(self.fields.get("links", ())))]
        for source in (f"{holder}/{field}" for holder in ("", *links) for field in ID_FIELDS if self.hides_ids):
            digits = re.search(r"[0-9a-f]{14,}", (resolve(self.fields, source) or "").lower())
            # Runs of zeros turn up in lawful output too.
            if digits and "0" * 6 not in digits[0]:
                yield {"source": source, "kind": "id", "mark": redrawable(digits[0])}


_SHAPES = {
    "identity": "u-{}",
    "secret": "sk-{}",
    # The mark is at both ends, where a preview or a tail would take from.
    "content": "{} wants a refund for order {}",
    "machine": "node-{}",
    "response-id": "chatcmpl-{}",
    "tracestate": "vendor={}",
    "span-name": "execute_tool {}",
}

"""Marker spans. OTLP never says that a pipeline has finished, but a marker's Capsule shows how far it has come."""

import re
import secrets
import time
from hashlib import sha256

from aac_conformance.certify.adapters.protocol import Span
from aac_conformance.producer.spans import rfc3339

# A mark is the start of a run of hex digits, so it is found whatever stands around it, even in a shortened digest.
_MARK_DIGITS = 16
_MARK = re.compile(f"(?<![0-9a-f])[0-9a-f]{{{_MARK_DIGITS}}}")


def new_marker() -> Span:
    """A tool span, since no other kind is owed a Capsule.

    Its parent never comes, so a pipeline that waits for whole traces holds it as long as any span before it.
    """
    token, now = secrets.token_hex(_MARK_DIGITS // 2), rfc3339(time.time_ns())
    tool = f"aac_conformance_marker_{token}"
    return {
        "name": f"execute_tool {tool}",
        "trace_id": secrets.token_hex(16),
        "span_id": secrets.token_hex(8),
        "parent_span_id": secrets.token_hex(8),
        "trace_flags": "01",
        "start_time": now,
        "end_time": now,
        "attributes": {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool},
        "resource": {"service.name": "aac-conformance"},
    }


def marks_of_marker(marker: Span) -> set[str]:
    """Its tool's name shows it even where ids are pairwise."""
    tool = marker["attributes"]["gen_ai.tool.name"]
    return _marks_for([marker["trace_id"], marker["span_id"], tool])


def marks_of_spans(spans: list[Span]) -> set[str]:
    return _marks_for([span["span_id"] for span in spans])


def marks_in(text: str) -> set[str]:
    return set(_MARK.findall(text.lower()))


def _marks_for(values: list[str]) -> set[str]:
    """Of each value in clear and as a digest."""
    return marks_in(" ".join([*values, *(sha256(value.encode()).hexdigest() for value in values)]))

"""The messages of the adapter protocol. A test holds these types to schemas/protocol.schema.json."""

from base64 import b64decode
from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from aac_conformance.profile.revisions import Base

Op = Literal["verify", "verify_block", "verify_ledger", "verify_envelope", "seal", "digest", "produce", "export"]
Policy = Literal["cautious", "assessed"]
BlockStatus = Literal["absent", "accepted", "refused"]
Attributes = dict[str, Any]


def special_value(value: Any) -> float | bytes | None:
    """What an attribute's value stands for if JSON has no form for it. Those are spelt as OTLP/JSON spells them."""
    match value:
        case {"doubleValue": "NaN" | "Infinity" | "-Infinity" as number} if len(value) == 1:
            return float(number)
        case {"bytesValue": str(encoded)} if len(value) == 1:
            return b64decode(encoded)
    return None


class Parties(TypedDict):
    operator: str
    developer: str


class SpanEvent(TypedDict):
    name: str
    attributes: Attributes


class SpanLink(TypedDict):
    trace_id: str
    span_id: str
    attributes: Attributes


class Scope(TypedDict):
    name: str
    attributes: NotRequired[Attributes]


class SpanStatus(TypedDict):
    code: Literal["UNSET", "OK", "ERROR"]
    message: NotRequired[str]


class Span(TypedDict):
    name: str
    trace_id: str
    span_id: str
    attributes: Attributes
    resource: Attributes
    start_time: str
    end_time: str
    parent_span_id: NotRequired[str]
    trace_flags: NotRequired[str]
    tracestate: NotRequired[str]
    kind: NotRequired[Literal["INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"]]
    baggage: NotRequired[dict[str, str]]
    events: NotRequired[list[SpanEvent]]
    links: NotRequired[list[SpanLink]]
    scope: NotRequired[Scope]
    status: NotRequired[SpanStatus]


class Backfill(TypedDict):
    import_batch: str
    imported_at: str


class Batch(TypedDict):
    spans: list[Span]
    backfill: NotRequired[Backfill]


class ReportedFinding(TypedDict, total=False):
    check: int | None
    code: str | None


class Request(TypedDict, total=False):
    """The members of every op's request. The schema says which of them each op requires."""

    id: int
    op: Literal["hello"] | Op
    protocol: int
    base: Base
    send_ahead: bool
    capsule: str
    store: list[str]
    capsule_id: str
    envelope: str
    body: str
    value: str
    capsules: list[str]
    spans: list[Span]
    authorized_keys: list[str]
    span: Span
    batches: list[Batch]
    policy: Policy
    operator: str
    developer: str
    backfill: Backfill


class Reply(TypedDict, total=False):
    """The members of every op's reply. A member that is null counts as absent."""

    id: int
    error: str
    detail: str | None
    stderr_bytes: int | None
    protocol: int
    name: str
    version: str
    ops: list[str]
    features: list[str] | None
    cannot_send: list[str] | None
    base: Base | None
    ok: bool
    capsule_id: str | None
    otel: BlockStatus | None
    failed_checks: list[int] | None
    refused_paths: list[str] | None
    derived: dict[str, Any] | None
    findings: list[ReportedFinding] | None
    verdicts: list[bool]
    live: int | None
    backfilled: int | None
    open_items: list[int] | None
    outside_epoch: list[int] | None
    authorized: list[int] | None
    span_defects: list[int] | None
    corroborated: list[int] | None
    digest: str | None
    public_key: str | None
    capsule: str | None
    refused: str | None
    envelope: str | None
    span_attributes: Attributes | None
    capsules: list[str]

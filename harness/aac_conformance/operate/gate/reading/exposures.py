"""Turns the exposures that `privacy` finds in an export into the gate's findings."""

from collections.abc import Sequence
from functools import lru_cache

from aac_conformance.operate.findings import Finding
from aac_conformance.privacy.exposure import Exposure, ExposureCheck
from aac_conformance.privacy.kinds import Kind
from aac_conformance.traces import LogRecord, MetricPoint, Place, Span, own_places, shared_places

RAW_CONTENT = "raw content"

_HOLDS = {
    Kind.IDENTITY: "personal data; use an internal id or a category, or drop it before export",
    Kind.SECRET: "a secret; redact it before export, and replace the secret",
    Kind.CONTENT: f"{RAW_CONTENT}; turn content capture off, or export a hash",
    Kind.QUERY: "a URL with a query string; drop the query before export",
    Kind.ERROR_TEXT: "free text, which could quote a user; export an error's type or a fixed name alone",
}
_ATTRIBUTE_OF = {Span: "a span attribute", LogRecord: "a log attribute", MetricPoint: "a metric label"}
_PARTS = {
    "resource": "a resource attribute",
    "scope": "a scope attribute",
    "event": "an event attribute",
    "link": "a link attribute",
    "event name": "an event name",
    "body": "a log record's body",
}


def privacy_findings(
    check: ExposureCheck, records: Sequence[Span | LogRecord]
) -> tuple[list[tuple[Finding, ...]], set[str]]:
    """Each record's findings, and the spellings of the private values among them."""
    places: list[list[Place]] = []
    previous = None
    for record in records:
        is_shared = previous and record.resource is previous.resource and record.scope is previous.scope
        places.append(own_places(record) if is_shared else own_places(record) + shared_places(record))
        previous = record
    by_record, private_spellings = check.exposures_in(places)
    pairs = zip(records, by_record, strict=True)
    return [_findings(exposures, _ATTRIBUTE_OF[type(record)]) for record, exposures in pairs], private_spellings


@lru_cache(maxsize=4096)
def _findings(exposures: tuple[Exposure, ...], attribute: str) -> tuple[Finding, ...]:
    parts = _PARTS | {"attributes": attribute}
    return tuple(
        Finding("privacy", f"{parts.get(one.part, f'a {one.part}')} holds {_HOLDS[one.kind]}", one.level, one.name)
        for one in exposures
    )

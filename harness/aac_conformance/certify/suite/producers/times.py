"""Whether a Capsule's times and its provenance are those of its own span."""

import re
import time
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from aac_conformance.certify.adapters.protocol import Backfill
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan
from aac_conformance.profile.assurance import is_backfilled, part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.text import quote

_HOUR = 3600
_ZONE_STEP = _HOUR // 4
_WIDEST_ZONE = 14 * _HOUR
# A time that was divided by a thousand once too often lands in January 1970.
_FIRST_MONTH = 31 * 24 * _HOUR


def seconds_of(text: object) -> int | None:
    """An RFC 3339 time in whole seconds, since producers keep fractions as their languages do."""
    return _parsed(text) if isinstance(text, str) else None


@lru_cache(maxsize=2048)
def _parsed(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(re.sub(r"\.\d+", "", text.upper()).replace("Z", "+00:00"))
    except ValueError:
        return None
    return int(moment.timestamp()) if moment.tzinfo else None


def timestamp_faults(capsule: JsonObject, sent: SentSpan, scenario: Scenario) -> Iterator[Fault]:
    """The time of the action and the time of sealing are both lawful."""
    stamped = seconds_of(capsule.get("timestamp"))
    if stamped is None or _is_during(stamped, sent) or abs(stamped - time.time()) < _HOUR:
        return
    if sent.backfill and stamped == seconds_of(sent.backfill["imported_at"]):
        return
    expected = f"{sent.span['end_time']}, or the time of sealing"
    if mistake := _mistake_behind(stamped, sent, scenario):
        yield Fault("BASE-TRUE-TO-ACTION", "/timestamp", mistake, expected, "/end_time")
    else:
        # It may be a clock that was stopped for testing.
        message = "is neither the span's time nor the time of sealing"
        yield Fault("BASE-TRUE-TO-ACTION", "/timestamp", message, expected, "/end_time", is_certain=False)


def mode_faults(capsule: JsonObject, candidates: list[SentSpan]) -> Iterator[Fault]:
    if is_backfilled(capsule):
        if not any(sent.backfill for sent in candidates):
            yield Fault("OTEL-BACKFILL-FAITHFUL", "/provenance_mode", "marks a live span", "contemporaneous")
    elif all(sent.backfill for sent in candidates):
        yield Fault("OTEL-BACKFILL", "/provenance_mode", "does not give the mode backfilled", "backfilled")


def import_faults(capsule: JsonObject, sent: SentSpan, scenario: Scenario) -> Iterator[Fault]:
    if not is_backfilled(capsule):
        return
    provenance = part(capsule, "provenance_mode")
    asserted = seconds_of(provenance.get("source_asserted_at"))
    if asserted is not None and not _is_during(asserted, sent):
        path = "/provenance_mode/source_asserted_at"
        yield Fault("BASE-TRUE-TO-ACTION", path, "is not when the span ran", sent.span["end_time"], "/end_time")
    others = [batch["backfill"] for batch in scenario.request["batches"] if "backfill" in batch]
    for name in ("import_batch", "imported_at"):
        path = f"/provenance_mode/{name}"
        if sent.backfill and _agrees(provenance, sent.backfill, name):
            continue
        expected = quote(sent.backfill.get(name)) if sent.backfill else "no backfill"
        if any(_agrees(provenance, other, name) for other in others):
            yield Fault("BASE-TRUE-TO-ACTION", path, "is that of another batch", expected)
        elif sent.backfill:
            yield Fault("OTEL-BACKFILL-FAITHFUL", path, "is not what the replay gave", expected)


def _agrees(provenance: JsonObject, backfill: Backfill, name: str) -> bool:
    if name == "imported_at":
        return seconds_of(provenance.get(name)) == seconds_of(backfill["imported_at"])
    return provenance.get(name) == backfill["import_batch"]


def _ends_of(sent: SentSpan) -> list[int]:
    times = (seconds_of(sent.span["start_time"]), seconds_of(sent.span["end_time"]))
    return [moment for moment in times if moment is not None]


def _is_during(moment: int, sent: SentSpan) -> bool:
    """The second after the end counts too, for producers that round up."""
    ends = _ends_of(sent)
    return not ends or min(ends) <= moment <= max(ends) + 1


def _mistake_behind(stamped: int, sent: SentSpan, scenario: Scenario) -> str | None:
    ends = _ends_of(sent)
    if 0 < stamped < _FIRST_MONTH:
        return "is in the wrong unit of time"
    # A later neighbour's time is lawful, since a ledger may keep its times from going backwards.
    neighbour = next((other for other in scenario.spans if stamped in _ends_of(other)), None)
    if neighbour:
        return f"is the time of {neighbour.label}, before this span began" if stamped < min(ends) else None
    if any(abs(stamped - end) <= _WIDEST_ZONE and (stamped - end) % _ZONE_STEP == 0 for end in ends):
        return "is the span's time in another time zone"
    return None

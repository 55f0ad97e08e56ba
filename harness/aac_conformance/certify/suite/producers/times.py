"""Whether a Capsule's times and its provenance are those of its own span."""

import re
import time
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, lru_cache

from aac_conformance.certify.adapters.protocol import Backfill
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan
from aac_conformance.profile.assurance import is_backfilled, part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.text import quote

_HOUR = 3600
_DAY = 24 * _HOUR
_ZONE_STEP = _HOUR // 4
_WIDEST_ZONE = 14 * _HOUR
# A time that was divided by a thousand once too often lands in January 1970.
_FIRST_MONTH = 31 * _DAY
_SECOND_60 = re.compile(r".{16}:60")
_NO_CARRY = "has the second 60, as rounding without a carry gives"
_FRACTION = re.compile(r"\.\d+")


def seconds_of(text: object) -> int | None:
    """An RFC 3339 time in whole seconds, since languages keep different parts of the fraction."""
    return _parsed(text) if isinstance(text, str) else None


@lru_cache(maxsize=2048)
def _parsed(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(_FRACTION.sub("", text.upper()).replace("Z", "+00:00"))
    except ValueError:
        return None
    return int(moment.timestamp()) if moment.tzinfo else None


class Timestamps:
    """The `timestamp` of each Capsule of a ledger. The time of the action and the time of sealing are both lawful."""

    def __init__(self, scenario: Scenario, capsules: list[Written], sent_at: float | None) -> None:
        """`sent_at` is the earliest time at which the producer could have had the spans. The default is now."""
        self._scenario = scenario
        self._capsules = capsules
        self._now = time.time()
        self._sent_at = self._now if sent_at is None else sent_at

    def faults(self, written: Written) -> Iterator[Fault]:
        text, sent = written.capsule.get("timestamp"), written.span
        if sent and text == sent.span["end_time"]:
            return
        if _SECOND_60.match(str(text)):
            yield Fault("BASE-TRUE-TO-ACTION", "/timestamp", _NO_CARRY, "the next minute's second 0")
        stamped = seconds_of(text)
        if stamped is None or self._sent_at - _HOUR < stamped < self._now + _HOUR:
            return
        if sent and (is_during(stamped, sent) or stamped == _import_time(sent)):
            return
        is_coarse = sent is not None and _is_rounded_down(stamped, sent)
        expected = f"{sent.span['end_time']}, or the time of sealing" if sent else "the span's time, or that of sealing"
        if not is_coarse and (mistake := (sent and self._mistake_behind(stamped, sent)) or self._stopped_clock):
            yield Fault("BASE-TRUE-TO-ACTION", "/timestamp", mistake, expected, "/end_time")
        elif sent:
            message = "is neither the span's time nor the time of sealing"
            yield Fault("BASE-TRUE-TO-ACTION", "/timestamp", message, expected, "/end_time", is_certain=False)

    def _mistake_behind(self, stamped: int, sent: SentSpan) -> str | None:
        ends = _ends_of(sent)
        if 0 < stamped < _FIRST_MONTH:
            return "is in the wrong unit of time"
        if neighbour := self._span_by_time.get(stamped):
            # A later span's time is lawful, since a ledger may keep its times from going backwards.
            return f"is the time of {neighbour.label}, before this span began" if stamped < min(ends) else None
        if any(abs(stamped - end) <= _WIDEST_ZONE and (stamped - end) % _ZONE_STEP == 0 for end in ends):
            return "is the span's time in another time zone"
        if any((stamped - end) % _DAY == 0 for end in ends):
            return "has the span's time of day, on another date"
        if any(abs(stamped - end) == 2**32 for end in ends):
            return "is the span's time after an overflow of 32 bits"
        if abs(stamped - self._now) <= _WIDEST_ZONE + _ZONE_STEP:
            return "is hours away from the time of sealing, as local time marked with a Z would be"
        return None

    @cached_property
    def _span_by_time(self) -> dict[int, SentSpan]:
        return {moment: sent for sent in reversed(self._scenario.spans) for moment in _ends_of(sent)}

    @cached_property
    def _stopped_clock(self) -> str | None:
        """A message if several Capsules all have one time, which belongs to no span and to no import."""
        stamps = [seconds_of(written.capsule.get("timestamp")) for written in self._capsules]
        if len(stamps) < 2 or len(set(stamps)) > 1 or (stamped := stamps[0]) is None:
            return None
        for sent in self._scenario.spans:
            if is_during(stamped, sent) or _is_rounded_down(stamped, sent) or stamped == _import_time(sent):
                return None
        return "is the same in every Capsule, and is neither a span's time nor the time of sealing"


def mode_faults(capsule: JsonObject, modes: frozenset[bool]) -> Iterator[Fault]:
    """`modes` says, for each delivery that the Capsule may be from, whether it was an import."""
    if is_backfilled(capsule):
        if not any(modes):
            yield Fault("OTEL-BACKFILL-FAITHFUL", "/provenance_mode", "marks a live span", "contemporaneous")
    elif all(modes):
        yield Fault("OTEL-BACKFILL", "/provenance_mode", "does not give the mode backfilled", "backfilled")


def import_faults(capsule: JsonObject, sent: SentSpan, scenario: Scenario) -> Iterator[Fault]:
    if not is_backfilled(capsule):
        return
    provenance = part(capsule, "provenance_mode")
    asserted = seconds_of(provenance.get("source_asserted_at"))
    if asserted is not None and not is_during(asserted, sent):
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


def _import_time(sent: SentSpan) -> int | None:
    return seconds_of(sent.backfill["imported_at"]) if sent.backfill else None


def _ends_of(sent: SentSpan) -> list[int]:
    times = (seconds_of(sent.span["start_time"]), seconds_of(sent.span["end_time"]))
    return [moment for moment in times if moment is not None]


def is_during(moment: int, sent: SentSpan) -> bool:
    """The second after the end counts too, for producers that round up."""
    ends = _ends_of(sent)
    return not ends or min(ends) <= moment <= max(ends) + 1


def _is_rounded_down(moment: int, sent: SentSpan) -> bool:
    """A producer may blur its times, so that they cannot be matched with a user's requests."""
    return any(moment == end - end % unit for end in _ends_of(sent) for unit in (10, 60, 300, 600, 900, _HOUR, _DAY))

"""What an export admits to having lost. A check that the loss could have failed is not shown."""

from collections.abc import Iterable
from functools import lru_cache

from aac_conformance.operate.gate.findings import CHECKS
from aac_conformance.operate.gate.model import GateFinding
from aac_conformance.traces import Dropped, Gap

_MAY_HIDE = "may hide a fault"
_LINK_CHECKS = ("one-task-id", "privacy")
# For each count of dropped things: the SDK's limit that governs it, and the checks that read such things.
_LOSSES: dict[str, tuple[str, Iterable[str]]] = {
    "events": ("OTEL_SPAN_EVENT_COUNT_LIMIT", CHECKS),
    "attributes": ("OTEL_ATTRIBUTE_COUNT_LIMIT", CHECKS),
    "event_attributes": ("OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT", CHECKS),
    "resource_attributes": ("OTEL_ATTRIBUTE_COUNT_LIMIT", ("resume", "privacy")),
    "scope_attributes": ("OTEL_ATTRIBUTE_COUNT_LIMIT", ("privacy",)),
    "links": ("OTEL_SPAN_LINK_COUNT_LIMIT", _LINK_CHECKS),
    "link_attributes": ("OTEL_LINK_ATTRIBUTE_COUNT_LIMIT", _LINK_CHECKS),
}


@lru_cache(maxsize=1024)
def findings_of_dropped(dropped: Dropped) -> tuple[GateFinding, ...]:
    findings = []
    for name, (limit, checks) in _LOSSES.items():
        if getattr(dropped, name):
            message = f"{name.replace('_', ' ')} were dropped before export, and {_MAY_HIDE}; raise {limit}"
            findings += [GateFinding(check, message, "not-shown") for check in checks]
    return tuple(findings)


def findings_of_gap(gap: Gap) -> list[GateFinding]:
    message = f"the export is incomplete, and {_MAY_HIDE}: {gap.cause}"
    return [GateFinding(check, message, "not-shown") for check in CHECKS]


def is_loss(finding: GateFinding) -> bool:
    return _MAY_HIDE in finding.message

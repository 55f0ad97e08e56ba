"""The gate's checks, the findings that decide them, and the rule that keeps private values out of its output."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, get_args

from msgspec.structs import replace

from aac_conformance.operate.findings import Finding, Findings, Group, Level, Place, Waiver
from aac_conformance.operate.gate.model import ContractEvent, Node
from aac_conformance.privacy.safe_names import WITHHELD, is_safe_label, safe_name
from aac_conformance.traces import Dropped, Gap

CHECKS = {
    "contract": "Events carry their fields",
    "hierarchy": "Operations sit in stages, and stages in tasks",
    "names": "Span names, event names and metric labels have low cardinality",
    "order": "A proposal and its decision come before execution",
    "policy": "Nothing runs after a block, or without a required approval",
    "ledger": "Each executed or blocked call has its Capsule",
    "one-task-id": "Step 1: an accepted task's operations share one task id",
    "failure-classes": "Step 2: each major failure has a reason code and an owner",
    "replay": "Step 3: a retry is marked as a replay, and no side effect repeats",
    "resume": "Step 4: versions stay visible when an approval outlives a deployment",
    "privacy": "Step 5: no content, personal data, secret or unsafe URL",
    "metrics": "Step 6: all metrics come from one population",
    "comparison": "Step 7: results line up across a change of prompt or model",
    "baseline": "No figure is worse than the baseline's",
    "controls": "The team attests to its controls on access, retention and deletion",
}
PLACES_KEPT = 5
MAX_ATTRIBUTES_NAMED = 200

CheckOutcome = Literal["pass", "fail", "not-shown"]

_MAY_HIDE = "may hide a fault"
_READ_FROM_SPANS = [check for check in CHECKS if check != "controls"]
_READ_FROM_LINKS = ("one-task-id", "privacy")
# For each count of dropped things: the SDK's limit on them, and the checks that read them.
_LOSSES: dict[str, tuple[str, Iterable[str]]] = {
    "events": ("OTEL_SPAN_EVENT_COUNT_LIMIT", _READ_FROM_SPANS),
    "attributes": ("OTEL_ATTRIBUTE_COUNT_LIMIT", _READ_FROM_SPANS),
    "event_attributes": ("OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT", _READ_FROM_SPANS),
    "resource_attributes": ("OTEL_ATTRIBUTE_COUNT_LIMIT", ("resume", "privacy")),
    "scope_attributes": ("OTEL_ATTRIBUTE_COUNT_LIMIT", ("privacy",)),
    "links": ("OTEL_SPAN_LINK_COUNT_LIMIT", _READ_FROM_LINKS),
    "link_attributes": ("OTEL_LINK_ATTRIBUTE_COUNT_LIMIT", _READ_FROM_LINKS),
}
_JAVASCRIPT_LIMITS = {
    "event_attributes": "OTEL_SPAN_ATTRIBUTE_PER_EVENT_COUNT_LIMIT",
    "link_attributes": "OTEL_SPAN_ATTRIBUTE_PER_LINK_COUNT_LIMIT",
}


class GateFindings:
    def __init__(self, waivers: Sequence[Waiver], private_spellings: set[str]) -> None:
        """`private_spellings` are those of the export's personal values and secrets."""
        self._findings = Findings(PLACES_KEPT, waivers)
        self._private_spellings = private_spellings
        self._reported: dict[Finding, Finding] = {}
        self._attributes: set[str] = set()
        self._carried: Counter[tuple[Finding, ...]] = Counter()
        self.shown = lru_cache(maxsize=4096)(self._shown)

    def fail(self, check: str, message: str, at: Node | ContractEvent | None = None) -> None:
        self.add(Finding(check, message), at)

    def not_shown(self, check: str, message: str, at: Node | ContractEvent | None = None) -> None:
        self.add(Finding(check, message, "not-shown"), at)

    def warn(self, check: str, message: str, at: Node | ContractEvent | None = None) -> None:
        self.add(Finding(check, message, "warn"), at)

    def add(self, finding: Finding, at: Node | ContractEvent | None) -> None:
        """The span or event keeps it too, for its task's timeline."""
        self.count(finding, [at.location] if at else [])
        if at and finding not in at.findings:
            at.findings += (finding,)

    def count(self, finding: Finding, places: Sequence[Place] = (), times: int = 1) -> None:
        self._findings.add(self.as_reported(finding), places, times)

    def count_carried(self, item: Node | ContractEvent) -> None:
        """Counts the findings that were attached to the item when it was read.

        Most spans have one of a few sets of findings, so for speed whole sets are tallied, and `finish` adds the
        tallies.
        """
        times = self._carried[item.findings] = self._carried[item.findings] + 1
        if times <= PLACES_KEPT:
            for finding in item.findings:
                self.count(finding, [item.location])

    def count_gap(self, gap: Gap) -> None:
        message = f"the export is incomplete, and {_MAY_HIDE}: {gap.cause}"
        for check in _READ_FROM_SPANS:
            self.count(Finding(check, message, "not-shown"), [Place(gap.file, gap.line)])

    def as_reported(self, finding: Finding) -> Finding:
        """With its waiver, and with its attribute's name made safe to show."""
        if finding not in self._reported:
            name = finding.attribute and safe_name(finding.attribute, self._private_spellings)
            if len(self._attributes) < MAX_ATTRIBUTES_NAMED:
                self._attributes.add(name)
            waived = self._findings.with_waiver(finding)
            self._reported[finding] = replace(waived, attribute=name if name in self._attributes else "")
        return self._reported[finding]

    def finish(self) -> list[Group]:
        """Every finding, the gravest first."""
        for findings, times in self._carried.items():
            if times > PLACES_KEPT:
                for finding in findings:
                    self.count(finding, times=times - PLACES_KEPT)
        for waiver in self._findings.unused_waivers():
            self._findings.add(Finding(waiver.check, "a waiver matches no finding; remove it", "warn"))
        levels, checks = get_args(Level), list(CHECKS)
        return sorted(
            self._findings,
            key=lambda group: (levels.index(group.finding.level), checks.index(group.finding.check), group.finding),
        )

    def _shown(self, label: str) -> str:
        """A task id, tool name, model or version, unless it could be a private value."""
        return label if not label or is_safe_label(label, self._private_spellings) else WITHHELD


def outcome_of(check: str, groups: Sequence[Group]) -> CheckOutcome:
    levels = {group.finding.level for group in groups if group.finding.check == check}
    if "fail" in levels:
        return "fail"
    return "not-shown" if "not-shown" in levels else "pass"


def limits_reached(dropped: Dropped, language: str) -> dict[str, str]:
    """For each kind of thing that the SDK dropped, the variable that raises its limit."""
    own_names = _JAVASCRIPT_LIMITS if language == "javascript" else {}
    return {kind: own_names.get(kind, limit) for kind, (limit, _) in _LOSSES.items() if getattr(dropped, kind)}


@lru_cache(maxsize=1024)
def findings_of_dropped(dropped: Dropped, language: str) -> tuple[Finding, ...]:
    """No check that reads the dropped data can pass."""
    return tuple(
        Finding(
            check, f"{kind.replace('_', ' ')} were dropped before export, and {_MAY_HIDE}; raise {limit}", "not-shown"
        )
        for kind, limit in limits_reached(dropped, language).items()
        for check in _LOSSES[kind][1]
    )


def is_loss(finding: Finding) -> bool:
    return _MAY_HIDE in finding.message

"""The gate's checks, and the findings that decide them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from aac_conformance.operate.gate.model import ContractEvent, GateFinding, Location, Node, Severity
from aac_conformance.support.grouping import Group, Groups
from aac_conformance.traces.conventions.selectors import any_glob

CHECKS = {
    "contract": "Events carry their fields",
    "hierarchy": "Operations sit in stages, and stages in tasks",
    "names": "Span and event names have low cardinality",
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
}
PLACES_KEPT = 5
MAX_ATTRIBUTES_NAMED = 200

CheckOutcome = Literal["pass", "fail", "not-shown"]
FindingGroup = Group[GateFinding, Location]


class Waiver(NamedTuple):
    check: str
    reason: str
    attribute: tuple[str, ...] = ("*",)
    message: str = ""  # Some words of the finding's message.

    def covers(self, finding: GateFinding) -> bool:
        return (
            finding.check == self.check
            and self.message.lower() in finding.message.lower()
            and bool(any_glob(self.attribute).match(finding.attribute))
        )


class GateFindings:
    def __init__(self, waivers: Sequence[Waiver], safe_name: Callable[[str], str]) -> None:
        self._waivers, self._safe_name = waivers, safe_name
        self._used_waivers: set[Waiver] = set()
        self._groups: Groups[GateFinding, Location] = Groups(PLACES_KEPT)
        self._reported: dict[GateFinding, GateFinding] = {}
        self._attributes: set[str] = set()
        self._carried: Counter[tuple[GateFinding, ...]] = Counter()

    def fail(self, check: str, message: str, at: Node | ContractEvent | None = None) -> None:
        self._add(GateFinding(check, message), at)

    def not_shown(self, check: str, message: str, at: Node | ContractEvent | None = None) -> None:
        self._add(GateFinding(check, message, "not-shown"), at)

    def warn(self, check: str, message: str, at: Node | ContractEvent | None = None) -> None:
        self._add(GateFinding(check, message, "warn"), at)

    def count(self, finding: GateFinding, places: Sequence[Location] = (), times: int = 1) -> None:
        self._groups.add(self.as_reported(finding), places, times)

    def count_carried(self, item: Node | ContractEvent) -> None:
        """Count what was found when the item was read. Most spans carry one of a few sets, so sets are tallied."""
        times = self._carried[item.findings] = self._carried[item.findings] + 1
        if times <= PLACES_KEPT:
            for finding in item.findings:
                self.count(finding, [item.location])

    def as_reported(self, finding: GateFinding) -> GateFinding:
        """With its waiver, and with its attribute's name made safe to show."""
        if finding not in self._reported:
            waivers = [waiver for waiver in self._waivers if waiver.covers(finding)]
            self._used_waivers.update(waivers)
            reason = waivers[0].reason if waivers else ""
            self._reported[finding] = replace(finding, attribute=self._name(finding.attribute), waiver=reason)
        return self._reported[finding]

    def finish(self) -> list[FindingGroup]:
        """Every finding, the gravest first."""
        for findings, times in self._carried.items():
            if times > PLACES_KEPT:
                for finding in findings:
                    self.count(finding, times=times - PLACES_KEPT)
        for waiver in self._waivers:
            if waiver not in self._used_waivers:
                self._groups.add(GateFinding(waiver.check, "a waiver matches no finding; remove it", "warn"))
        severities, checks = get_args(Severity), list(CHECKS)
        return sorted(
            self._groups,
            key=lambda group: (severities.index(group.kind.severity), checks.index(group.kind.check), group.kind),
        )

    def _add(self, finding: GateFinding, at: Node | ContractEvent | None) -> None:
        self.count(finding, [at.location] if at else [])
        if at and finding not in at.findings:
            at.findings += (finding,)

    def _name(self, attribute: str) -> str:
        name = attribute and self._safe_name(attribute)
        if len(self._attributes) < MAX_ATTRIBUTES_NAMED:
            self._attributes.add(name)
        return name if name in self._attributes else ""


def outcome_of(check: str, groups: Sequence[FindingGroup]) -> CheckOutcome:
    severities = {group.kind.severity for group in groups if group.kind.check == check}
    if "fail" in severities:
        return "fail"
    return "not-shown" if "not-shown" in severities else "pass"

"""Why tasks failed. A task counts under its first failure; its later failures are counted separately."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, Task
from aac_conformance.operate.gate.report import FailureCount
from aac_conformance.operate.gate.vocabulary import APPROVAL, COMPLETED, DECIDED, MODEL, RETRIEVED, UNCLASSIFIED, VALUES
from aac_conformance.traces.conventions import RUN_KINDS

_CHECK = "failure-classes"
# What an event's outcome implies when it states no code.
_IMPLIED = {
    (RETRIEVED, "empty"): "evidence_missing",
    (MODEL, "error"): "model_invalid_output",
    (DECIDED, "block"): "policy_blocked",
    (APPROVAL, "expired"): "approval_expired",
    (APPROVAL, "rejected"): "user_rejected",
    (COMPLETED, "error"): "tool_unavailable",
}
_RECOVERIES = ("success", "replayed", "allow", "require_approval", "approved")
# The phase of a task in which each reason code arises, in order. A code that is not listed can arise in any.
_PHASES = {
    **dict.fromkeys(("evidence_missing", "retrieval_irrelevant"), 1),
    **dict.fromkeys(("model_invalid_output", "wrong_tool_proposed"), 2),
    "policy_blocked": 3,
    "approval_expired": 4,
    **dict.fromkeys(("tool_unavailable", "tool_rejected_input", "user_rejected"), 5),
    "validation_failed": 6,
}


@dataclass
class Failures:
    config: GateConfig
    findings: GateFindings
    first: Counter[str] = field(default_factory=Counter)
    later: Counter[str] = field(default_factory=Counter)  # Consequences, and failures that a task recovered from.
    _stated: set[str] = field(default_factory=set)
    _owners: defaultdict[str, dict[str, ContractEvent]] = field(default_factory=lambda: defaultdict(dict))

    def classify(self, task: Task) -> str:
        """The task's first failure; "" if it has none."""
        signals = [(event, code) for event in task.events if (code := _code_of(event))]
        for event, code in signals:
            if event.failure:
                self._stated.add(code)
            if event.failure and event.owner:
                self._owners[code].setdefault(event.owner, event)
            if code == UNCLASSIFIED:
                message = (
                    "a failure_class is not in the taxonomy; add it to [owners], or map it in [values.failure_class]"
                )
                self.findings.fail(_CHECK, message, event)
        root = "" if task.accepted else _root(task, signals)
        if task.validated and task.validated.outcome == "rejected" and not any(found.failure for found, _ in signals):
            self.findings.fail(_CHECK, "a rejected task has no reason code; set failure_class", task.validated)
            root = root or UNCLASSIFIED
        if root:
            self.first[root] += 1
        for code in {code for _, code in signals} - {root}:
            self.later[code] += 1
        return root

    def origin_of(self, task: Task, code: str) -> str:
        """Whether the task failed "upstream" or in "orchestration". It is "" for neither, and with no failure.

        A run with no reason code failed upstream if its last call failed.
        """
        if code or task.validated:
            return self._origin(code)
        counted = [node.operation for node in task.nodes if node.operation and node.operation.counted]
        if not any(one.kind in RUN_KINDS and one.outcome == "error" for one in counted):
            return ""
        last = max((one for one in counted if one.kind not in RUN_KINDS), key=lambda call: call.start_ns, default=None)
        return "upstream" if last and last.outcome == "error" else "orchestration"

    def counts(self) -> dict[str, FailureCount]:
        return {
            code: {
                "tasks": self.first[code],
                "also_in": self.later[code],
                "owner": self.config.owners.get(code) or self.findings.shown(self.owner_of(code)) or None,
                "origin": self._origin(code) or None,
            }
            for code in sorted({*self.first, *self.later}, key=lambda code: (-self.first[code], code))
        }

    def _origin(self, code: str) -> str:
        own = self.config.values.get("failure_origin", {})
        built_in = {origin: codes.split() for origin, codes in VALUES["failure_origin"].items()}
        return next((origin for table in (own, built_in) for origin in table if code in table[origin]), "")

    def owner_of(self, code: str) -> str:
        return self.config.owners.get(code) or min(self._owners.get(code, ()), default="")

    def finish(self) -> None:
        for code, owners in self._owners.items():
            if len(owners) > 1 and code not in self.config.owners and code != UNCLASSIFIED:
                self.findings.fail(
                    _CHECK, f"{code} has more than one owner; name one in [owners]", [*owners.values()][1]
                )
        if missing := [code for code in self.config.major_failures if code not in self._stated]:
            message = f"no event has the reason code {', '.join(missing)}; force each, or narrow major_failures"
            self.findings.not_shown(_CHECK, message)
        if unowned := sorted(code for code in self._stated - {UNCLASSIFIED} if not self.owner_of(code)):
            advice = "set owner on the event that has the code, or name one in [owners]"
            self.findings.not_shown(_CHECK, f"no owner is known for {', '.join(unowned)}; {advice}")


def _code_of(event: ContractEvent) -> str:
    return event.failure or _IMPLIED.get((event.kind, event.outcome), "")


def _root(task: Task, signals: list[tuple[ContractEvent, str]]) -> str:
    lasting = _unrecovered(task)
    unrecovered = [(event, code) for event, code in signals if event in lasting]
    signals = unrecovered or [(event, code) for event, code in signals if event.failure]
    if not signals:
        return ""
    first, stated = signals[0][1], next((code for event, code in signals if event.failure), "")
    # A stated code wins over an implied one, unless it belongs to a later phase and so is only a consequence.
    return first if not stated or _PHASES.get(first, 0) < _PHASES.get(stated, 0) else stated


def _unrecovered(task: Task) -> set[ContractEvent]:
    """The events that no later event of the same kind (and the same tool, for a completion) recovered from."""
    lasting, recovered = set(), set()
    for event in reversed(task.events):
        activity = event.kind, event.subject if event.kind == COMPLETED else ""
        if activity not in recovered:
            lasting.add(event)
        if event.outcome in _RECOVERIES and not event.failure:
            recovered.add(activity)
    return lasting

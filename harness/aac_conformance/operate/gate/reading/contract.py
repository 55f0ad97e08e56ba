"""Reads one event's fields, and holds them to schemas/agent-events.schema.json."""

from collections.abc import Callable, Iterator
from sys import intern
from typing import Any

from aac_conformance.operate.gate.model import ContractEvent, GateFinding, Node
from aac_conformance.operate.gate.reading.dialect import Dialect
from aac_conformance.operate.gate.reading.values import milliseconds, text, word
from aac_conformance.operate.gate.vocabulary import (
    APPROVAL,
    COMPLETED,
    DECIDED,
    EVENTS,
    MODEL,
    PROPOSED,
    RECEIVED,
    RETRIEVED,
    TOOL_EVENTS,
    UNCLASSIFIED,
    VALIDATED,
)
from aac_conformance.support.schemas import schema, validator
from aac_conformance.traces.conventions.fields import Fields, amount, parsed
from aac_conformance.traces.conventions.recogniser import tokens_among

# The ids that tie the events of one tool call together, the most telling first.
LINKS = ("tool_call_id", "approval_id", "idempotency_key", "argument_hash")

_UNKNOWN_RESULT = f"{VALIDATED} has an unknown result, which is not counted as accepted; map it in [values.result]"
_VERSIONS = {
    RECEIVED: "workflow_version",
    MODEL: "prompt_version",
    DECIDED: "policy_version",
    VALIDATED: "acceptance_version",
}
_OUTCOMES = {
    MODEL: ("status", "status"),
    DECIDED: ("decision", "policy_decision"),
    APPROVAL: ("decision", "approval_decision"),
    COMPLETED: ("status", "status"),
    VALIDATED: ("result", "result"),
}


class Contract:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._validators = {kind: validator("agent-events", kind) for kind in EVENTS}
        self._readers = {
            kind: [(name, self._reader(name, rule)) for name, rule in definition["properties"].items()]
            for kind, definition in schema("agent-events")["$defs"].items()
            if kind in EVENTS
        }

    def _unpack_usage(self, fields: Fields) -> None:
        """Usage comes as a number, an object, the JSON text of one, or attributes of its own."""
        usage = fields.setdefault("usage", fields.get("usage_part", fields.get("input_tokens")))
        if type(usage) is str and usage.startswith("{"):
            usage = parsed(usage)
        if type(usage) is dict:
            parts = self._dialect.fields({f"usage.{name}": value for name, value in usage.items()})
            fields.update(parts | fields)
        elif usage is None:
            del fields["usage"]
        elif not ("usage_part" in fields or "input_tokens" in fields):
            fields.setdefault("total_tokens", usage)

    def flag(self, value: Any) -> bool | None:
        if value is None or type(value) is bool:
            return value
        return {"true": True, "false": False}.get(self._dialect.meaning("flag", text(value)))

    def read(self, kind: str, fields: Fields, node: Node, time_ns: int, is_span: bool) -> ContractEvent:
        if kind == MODEL:
            self._unpack_usage(fields)
        get = fields.get
        # The fields as the schema wants to see them.
        clean = {name: read(fields[name]) for name, read in self._readers[kind] if name in fields}
        event = ContractEvent(kind, node, time_ns, is_span, node.file, node.line, word(get("task_id")))
        if kind in _VERSIONS:
            event.version = word(get(_VERSIONS[kind]))
        if kind in _OUTCOMES:
            name, vocabulary = _OUTCOMES[kind]
            if meaning := self._dialect.meaning(vocabulary, clean.get(name, "")):
                event.outcome = clean[name] = meaning
        if kind in TOOL_EVENTS:
            self._read_control(event, fields, clean)
        elif kind == MODEL:
            event.subject, event.milliseconds = word(get("model")), clean.get("latency")
            event.tokens = tokens_among(fields)
        elif kind == RETRIEVED:
            event.outcome = "empty" if clean.get("result_count") == 0 else "success"
            event.milliseconds = clean.get("latency_ms")
        elif kind == RECEIVED:
            event.risk_class = word(get("risk_class"))
            # Whether it has a task is known only when all its ancestors are.
            clean["task_id"] = event.task_id
        if "cost" in fields or "total_cost" in fields:
            event.cost, event.total_cost = amount(get("cost")), amount(get("total_cost"))
        if "manual_corrections" in fields:
            event.corrections = amount(get("manual_corrections")) or int(bool(self.flag(get("manual_corrections"))))
        if "failure_class" in fields or event.outcome in ("block", "error", "rejected", "expired"):
            event.failure, event.owner = self._reason(event, fields), word(get("owner"))
        if kind == VALIDATED and not event.outcome and clean.get("result"):
            event.findings += (GateFinding("contract", _UNKNOWN_RESULT, "warn"),)
        if not self._validators[kind].is_valid(clean):
            event.findings += tuple(GateFinding("contract", message) for message in self._breaches(kind, clean))
        return event

    def _breaches(self, kind: str, clean: Fields) -> Iterator[str]:
        for error in self._validators[kind].iter_errors(clean):
            breach: Any = error.kind
            if error.instance_path:
                name = str(error.instance_path[0])
                yield intern(f"{kind} has a value of {name} that {self._expected(kind, name)}")
            else:
                yield intern(f"{kind} has no {breach.property}; add it, or name yours in [attributes]")

    def _read_control(self, event: ContractEvent, fields: Fields, clean: Fields) -> None:
        get = fields.get
        event.subject = intern(word(get("tool_name")).lower())
        event.links = tuple([(name, link) for name in LINKS if name in fields and (link := word(fields[name]))])
        event.capsule_id = word(get("capsule_id"))
        if event.kind == PROPOSED:
            event.reads_only = bool(self._dialect.meaning("action_class", clean.get("action_class", "")))
        elif event.kind == APPROVAL:
            event.milliseconds = clean.get("wait_ms")
        elif event.kind == COMPLETED:
            event.milliseconds, event.idempotency_key = clean.get("latency_ms"), word(get("idempotency_key"))
            if event.outcome == "success" and (clean.get("replay") is True or word(get("replay_of"))):
                event.outcome = "replayed"
        elif event.outcome == "allow" and clean.get("approval_required") is not False:
            # An allow that does not say whether it needs approval clears nothing.
            event.outcome = "require_approval" if clean.get("approval_required") is True else ""

    def _reason(self, event: ContractEvent, fields: Fields) -> str:
        for name in ("failure_class", "reason_code", "status"):
            written = word(fields.get(name))
            if code := self._dialect.meaning("failure_class", written):
                return code
            if written and name == "failure_class" and event.outcome not in ("accepted", "success", "allow"):
                return UNCLASSIFIED
        return ""

    def _reader(self, name: str, rule: dict[str, Any]) -> Callable[[Any], Any]:
        """A value that cannot be read becomes None, which the schema then refuses."""
        if rule.get("$ref", "").endswith("amount"):
            return amount if name == "result_count" else milliseconds
        if rule.get("type") == "boolean":
            return self.flag
        return text if rule.keys() - {"description"} else bool

    def _expected(self, kind: str, name: str) -> str:
        rule = schema("agent-events")["$defs"][kind]["properties"][name]
        if "enum" in rule:
            return f"is none of {', '.join(rule['enum'])}; map it in [values.{_OUTCOMES[kind][1]}]"
        if rule.get("type") == "boolean":
            return "is neither true nor false; map it in [values.flag]"
        return "is not a number of zero or more" if rule["$ref"].endswith("amount") else "is empty"

"""Reads the contract's events in a team's own names and spellings, and checks them against their schema."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from sys import intern
from typing import Any

from aac_conformance.operate.findings import Finding
from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.model import ContractEvent, Node
from aac_conformance.operate.gate.vocabulary import (
    APPROVAL,
    COMPLETED,
    DECIDED,
    EVENTS,
    FIELDS,
    MODEL,
    OTHER_STAGE,
    PLACEHOLDERS,
    PROPOSED,
    RECEIVED,
    RETRIEVED,
    TOOL_EVENTS,
    UNCLASSIFIED,
    VALIDATED,
    VALUES,
)
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.support.schemas import schema, validator
from aac_conformance.support.text import printable
from aac_conformance.traces import Attributes, Event
from aac_conformance.traces.conventions.convention import built_in_conventions
from aac_conformance.traces.conventions.fields import FieldReader, Fields, FieldSource, Sources, amount, parsed, squash
from aac_conformance.traces.conventions.recogniser import tokens_among
from aac_conformance.traces.conventions.selectors import CACHE_SIZE, Selection

_DURATION = re.compile(r"(.{1,40}?) ?(ms|s)")
_LATEST_NS = 2**64

# The fields that say something of a span that is no event.
SPAN_FIELDS = (
    *("task_id", "capsule_id", "stage", "cost", "total_cost", "resumed", "deployment"),
    *("workflow_version", "policy_version", "prompt_version", "risk_class", "input_class"),
)

_EVENTS = {squash(kind): kind for kind in EVENTS}
_USAGE = re.compile(r"(?:gen_ai\.|llm\.)?(?:usage|token_count)[._]", re.IGNORECASE)
_STAGE_WORD = re.compile(r"^(?:(?:agent|task|workflow)[\W_]+)?stage[\W_]+|[\W_]+stage$", re.IGNORECASE)
_STAGE_OWNER = re.compile(r"^(?:agent|task|workflow)[\W_]+", re.IGNORECASE)

# The ids that tie the events of one tool call together, the most specific first.
LINKS = ("tool_call_id", "approval_id", "idempotency_key", "argument_hash")

_OPTIONAL_FOR_CALLS = ("tool_version", "target_scope", "external_reference", "role")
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


def text(value: Any) -> str:
    if type(value) is str:
        return value.strip() if value.isascii() else printable(value.strip())
    if type(value) is float and value.is_integer():
        return f"{value:.0f}"
    return "" if value is None else printable(str(value))


def word(value: Any) -> str:
    """`text`, but "" for a placeholder, and stored once however often it comes."""
    written = "" if value is None else text(value)
    return "" if written in PLACEHOLDERS else intern(written)


def milliseconds(value: Any) -> float | None:
    with_unit = type(value) is str and _DURATION.fullmatch(value)
    if not with_unit:
        return amount(value)
    number = amount(with_unit[1])
    return number and number * (1 if with_unit[2] == "ms" else 1000)


def plausible_time(nanoseconds: int) -> int:
    return nanoseconds if 0 <= nanoseconds < _LATEST_NS else 0


class Dialect:
    """Translates one team's names and spellings into the contract's."""

    def __init__(self, config: GateConfig) -> None:
        self._mapped = Selection((selector, kind) for kind in config.events for selector in config.events[kind])
        self._has_mapped = bool(config.events)
        tables = _sources_by_preference(config)
        self._all_fields = FieldReader(tables)
        self.defaults = self._all_fields.defaults
        self.span_fields = FieldReader({name: table.get(name, ()) for name in SPAN_FIELDS} for table in tables).read
        self._meanings = {
            vocabulary: {squash(word): meaning for meaning, rest in table.items() for word in (meaning, *rest.split())}
            for vocabulary, table in VALUES.items()
        }
        self._meanings["failure_class"].update({squash(code): code for code in config.owners})
        for vocabulary, own in config.values.items():
            self._meanings[vocabulary].update({squash(word): meaning for meaning in own for word in own[meaning]})
        self.named_kind = lru_cache(CACHE_SIZE)(_named_kind)
        self.stage_of = lru_cache(CACHE_SIZE)(self._stage_of)
        self.meaning = lru_cache(CACHE_SIZE)(self._meaning)

    def kinds_of(self, name: str, attributes: Attributes, events: Sequence[Event] = (), scope: str = "") -> list[str]:
        """The events that a span, span event or log record is, by its name and by [events]."""
        named = self.named_kind(name)
        if not self._has_mapped:
            return [named] if named else []
        kinds = {named, *self._mapped.matches(name, attributes, events, scope)}
        return [kind for kind in EVENTS if kind in kinds]

    def fields(self, attributes: Attributes) -> Fields:
        """The attributes that the gate reads, under the contract's names."""
        if None in attributes.values():  # Some Java exporters write "" as a value of no type.
            attributes = {key: "" if value is None else value for key, value in attributes.items()}
        fields = self._all_fields.read(attributes)
        if key := _usage_key(tuple(attributes)):
            fields["usage_part"] = attributes[key]
        return fields

    def _stage_of(self, name: str) -> str:
        """The stage that a span of this name is, or ""."""
        bare = _STAGE_WORD.sub("", name[:100])
        known = self.meaning("stage", name) or self.meaning("stage", _STAGE_OWNER.sub("", bare))
        return known or (OTHER_STAGE if bare != name[:100] else "")

    def _meaning(self, vocabulary: str, word: str) -> str:
        """What `word` stands for, or ""."""
        # Squashing drops the sign, and would read -1 as 1.
        return "" if word.startswith("-") else self._meanings[vocabulary].get(squash(word), "")


def _named_kind(name: str) -> str:
    return _EVENTS.get(squash(name), "")


@lru_cache(CACHE_SIZE)
def _usage_key(keys: tuple[str, ...]) -> str:
    return next(filter(_USAGE.match, keys), "")


def _sources_by_preference(config: GateConfig) -> list[Sources]:
    contract = {field: [FieldSource(name) for name in (field, *others.split())] for field, others in FIELDS.items()}
    contract["capsule_id"] = [FieldSource(SPAN_ATTRIBUTE)]
    conventions = [
        {field: sources for field, sources in convention.attributes.items() if field in FIELDS}
        for convention in built_in_conventions()
    ]
    return [config.convention.attributes, contract, *conventions]


class Contract:
    """Reads one event's fields, and checks them against schemas/agent-events.schema.json."""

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
            event.risk_class, event.input_class = word(get("risk_class")), word(get("input_class"))
            # Whether it has a task is known only when all its ancestors are.
            clean["task_id"] = event.task_id
        if "cost" in fields or "total_cost" in fields:
            event.cost, event.total_cost = amount(get("cost")), amount(get("total_cost"))
        if "manual_corrections" in fields:
            event.corrections = amount(get("manual_corrections")) or int(bool(self.flag(get("manual_corrections"))))
        if "failure_class" in fields or event.outcome in ("block", "error", "rejected", "expired"):
            event.failure, event.owner = self._reason(event, fields), word(get("owner"))
        if kind == VALIDATED and not event.outcome and clean.get("result"):
            event.findings += (Finding("contract", _UNKNOWN_RESULT, "warn"),)
        if not self._validators[kind].is_valid(clean):
            event.findings += tuple(Finding("contract", message) for message in self._breaches(kind, clean))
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
        event.stated = tuple([name for name in _OPTIONAL_FOR_CALLS if name in fields and word(fields[name])])
        event.capsule_id = word(get("capsule_id"))
        if event.kind == PROPOSED:
            event.action_class = self._dialect.meaning("action_class", clean.get("action_class", ""))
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

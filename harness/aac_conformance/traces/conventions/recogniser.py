"""Tells from one span alone what kind of operation it is. `count_once` then looks at the spans around it."""

import re
from collections.abc import Sequence
from sys import intern
from typing import Any, Literal, NamedTuple, get_args

from msgspec import Struct

from aac_conformance.traces.conventions.convention import BlindSpot, Convention, built_in_conventions
from aac_conformance.traces.conventions.fields import FieldReader, Fields, FieldSource, amount
from aac_conformance.traces.conventions.selectors import Selection, Selector
from aac_conformance.traces.records import Attributes, LogRecord, Span

# A workflow is any step that may hold calls, such as a chain or a graph's node.
OperationKind = Literal["tool", "agent", "retrieval", "model", "workflow"]
# A paused call waits for an approval or for outside work. If it runs later, it does so in a span of its own.
OperationOutcome = Literal["paused", "not_run", "error", "success"]

RUN_KINDS = ("agent", "workflow")
CALL_KINDS = ("model", "tool", "retrieval")

_USAGE_FIELDS = ("model", "input_tokens", "output_tokens", "total_tokens")
_RUN_FIELDS = (*_USAGE_FIELDS, "agent_version", "resume_answer")
_FIELDS_OF: dict[OperationKind, tuple[str, ...]] = {
    "agent": _RUN_FIELDS,
    "workflow": _RUN_FIELDS,
    "model": (*_USAGE_FIELDS, "prompt_version", "finish_reason"),
    "tool": ("tool_name", "operation_name", "tool_call_id", "tool_result"),
    "retrieval": (),
}
_FIELDS_READ_ON_DEMAND = ("provider", "tool_arguments", "tool_result")
SPAN_FIELDS = tuple(dict.fromkeys(name for names in (*_FIELDS_OF.values(), _FIELDS_READ_ON_DEMAND) for name in names))

_KINDS_BY_PREFERENCE: tuple[OperationKind | Literal["ignore"], ...] = ("ignore", *get_args(OperationKind))
_REFUSALS = ("false", "no", "reject", "rejected", "deny", "denied")
_ENDINGS: dict[str, Literal["answer", "tool request"]] = {
    **dict.fromkeys(("stop", "end_turn"), "answer"),
    **dict.fromkeys(("tool_call", "tool_calls", "tool-calls", "tool_use"), "tool request"),
}

# Many frameworks catch a tool's exception, and give the model a result such as "Error: ..." or {"success": false}.
_READS_AS_ERROR = re.compile(
    r"""
      ^\W*(?:(?:an?|tool|execution)\ )*(?:\w*error|\w*exception|traceback|failed\ to)\b(?!["'])
    | ["']error["']:\ ?(?:["'][^"']|\{["']|true)
    | ["']is_?error["']:\ ?true | ["'](?:success|ok)["']:\ ?false
    | ["'](?:status|state|outcome)["']:\ ?["'](?:error|failed|failure)["']
    """,
    re.IGNORECASE | re.VERBOSE,
)
_RESULT_END_LENGTH = 200
_RETURNED_ERROR = BlindSpot(("tool_errors",), "a tool's span has no error status, but its result reads as an error")


class Tokens(Struct, frozen=True):
    input: int | None
    output: int | None
    total: int


class Operation(Struct, eq=False):
    """What a recognised span did."""

    kind: OperationKind
    outcome: OperationOutcome
    start_ns: int
    end_ns: int
    trace_id: str = ""
    convention: str = ""  # The title of the convention that recognised it.
    is_guess: bool = False  # The span does not state its kind, so the kind was inferred from its attributes.
    scope: str = ""  # The instrumentation that wrote it.
    name: str = ""  # Of the tool or the model.
    call_id: str = ""
    version: str = ""  # Of the agent on a run, and of the prompt on a model call.
    tokens: Tokens | None = None
    cost: float | None = None  # Set by a caller that reads costs, so that they too count once.
    refused: bool = False  # Of a run: it resumes a paused one, and the approver said no.
    lacks_result: bool = False  # Of a tool call: its span records arguments, and no result.
    ended_in: Literal["answer", "tool request", ""] = ""  # Of a model call, by its finish reason.
    blind_spots: tuple[BlindSpot, ...] = ()
    # `count_once` sets the rest.
    counted: bool = True  # False for a repeat of a call, and for any agent or workflow but a top-level run.
    resumes: bool = False  # Of a tool call: an earlier span paused it.
    run: "Operation | None" = None  # The outermost agent or workflow that it is in.
    repeats: "Operation | None" = None  # Of a call that is not counted: the one that is counted in its place.

    @property
    def ran(self) -> bool:
        return self.outcome in ("success", "error")

    @property
    def is_doubtful(self) -> bool:
        """Whether it is a guessed call with no tokens.

        Such a span may only mention a call, as an approval's span does, so better evidence overrules it.
        """
        return self.is_guess and self.kind in CALL_KINDS and self.tokens is None

    @property
    def milliseconds(self) -> float:
        return max(self.end_ns - self.start_ns, 0) / 1e6


class _Kind(NamedTuple):
    kind: OperationKind | Literal["ignore"]
    convention: Convention
    is_guess: bool


class Recogniser:
    """Threads may share one."""

    def __init__(self, own: Convention | None = None) -> None:
        """A team's `own` selectors and attribute names come before the built-in ones."""
        conventions = (own or Convention(), *built_in_conventions())
        self._kinds = Selection(_kinds_by_preference(conventions))
        marks: list[tuple[Selector, str | BlindSpot]] = [
            (selector, outcome)
            for outcome in (*get_args(OperationOutcome), "no_result", "running_total")
            for convention in conventions
            for selector in convention.outcomes.get(outcome, ())
        ]
        self._marks = Selection([*marks, *(spot for convention in conventions for spot in convention.blind_spots)])
        self._writers = Selection((selector, one) for one in conventions for selector in one.written_by)
        self._readers = {kind: _reader_of(fields, conventions) for kind, fields in _FIELDS_OF.items()}
        self._on_demand = _reader_of(_FIELDS_READ_ON_DEMAND, conventions)
        self._latest_defaults: tuple[Attributes | None, dict[OperationKind, Fields]] = None, {}

    def operation_of(self, span: Span) -> Operation | None:
        """None for any other span, and for one that only sets up, embeds, or sums up other calls."""
        match = next(self._kinds.matches(span.name, span.attributes, span.events, span.scope.name), None)
        if match is None:
            return None
        kind, convention, is_guess = match
        if kind == "ignore":
            return None
        outcome: OperationOutcome = "error" if span.status == "error" else "success"
        operation = Operation(
            kind, outcome, span.start_ns, span.end_ns, span.trace_id, convention.title, is_guess, span.scope.name
        )
        if marks := [*self._marks.matches(span.name, span.attributes, span.events, span.scope.name)]:
            _apply_marks(operation, marks)
        fields = self._defaults_for(span.resource)[kind] | self._readers[kind].read(span.attributes)
        if kind == "model" and span.events and not tokens_among(fields):
            for event in span.events:
                fields = self._readers[kind].read(event.attributes) | fields
        if kind == "tool":
            span_name = span.name if convention.names_spans_after_tools else ""
            operation.name = _label(fields.get("tool_name") or fields.get("operation_name") or span_name)
            operation.call_id = _label(fields.get("tool_call_id"))
            if operation.outcome == "success" and _reads_as_error(str(fields.get("tool_result"))):
                operation.blind_spots += (_RETURNED_ERROR,)
        elif fields:
            operation.name = _label(fields.get("model"))
            operation.version = _label(fields.get("prompt_version" if kind == "model" else "agent_version"))
            operation.tokens = None if "running_total" in marks else tokens_among(fields)
            operation.refused = "resume_answer" in fields and str(fields["resume_answer"]).lower() in _REFUSALS
            operation.ended_in = _ENDINGS.get(str(fields.get("finish_reason")).strip("[]'\"").lower(), "")
        return operation

    def field(self, span: Span, name: Literal["provider", "tool_arguments", "tool_result"]) -> Any:
        """The value as the span holds it, or None."""
        return self._on_demand.read(span.attributes).get(name)

    def writer_of(self, record: Span | LogRecord) -> Convention | None:
        """The framework that wrote the record.

        A standard that it follows would not tell us which setting turns its content capture off.
        """
        name = record.name if isinstance(record, Span) else record.event_name
        return next(self._writers.matches(name, record.attributes, (), record.scope.name), None)

    def _defaults_for(self, resource: Attributes) -> dict[OperationKind, Fields]:
        latest, defaults = self._latest_defaults
        if resource is not latest:
            defaults = {kind: reader.defaults(resource) for kind, reader in self._readers.items()}
            self._latest_defaults = resource, defaults
        return defaults


def _reads_as_error(result: str) -> bool:
    """A flag comes before or after the payload, so only the two ends of a long result are read."""
    if len(result) > 2 * _RESULT_END_LENGTH:
        result = f"{result[:_RESULT_END_LENGTH]} {result[-_RESULT_END_LENGTH:]}"
    return _READS_AS_ERROR.search(result) is not None


def _apply_marks(operation: Operation, marks: list[str | BlindSpot]) -> None:
    operation.outcome = next((one for one in get_args(OperationOutcome) if one in marks), operation.outcome)
    operation.lacks_result = "no_result" in marks
    for spot in dict.fromkeys(mark for mark in marks if isinstance(mark, BlindSpot)):
        # Whether a tool failed is in doubt only while its span says that it succeeded.
        if spot.totals != ("tool_errors",) or (operation.kind == "tool" and operation.outcome == "success"):
            operation.blind_spots += (spot,)


def tokens_among(fields: Fields) -> Tokens | None:
    used_in, used_out = _count(fields.get("input_tokens")), _count(fields.get("output_tokens"))
    total = _count(fields.get("total_tokens"))
    if used_in is None and used_out is None and total is None:
        return None
    return Tokens(used_in, used_out, (used_in or 0) + (used_out or 0) if total is None else total)


def _count(value: Any) -> int | None:
    number = amount(value)
    return None if number is None else round(number)


def _label(value: Any) -> str:
    return intern(str(value).strip()) if type(value) in (str, int, float) else ""


def _kinds_by_preference(conventions: Sequence[Convention]) -> list[tuple[Selector, _Kind]]:
    """The team's own selectors, then those that test a value, then those that only ask for an attribute."""
    own, *named, general = conventions
    selectors = [
        (selector, _Kind(kind, convention, is_guess=selector.is_general and convention is not own))
        for group in ([own], named, [general])
        for kind in _KINDS_BY_PREFERENCE
        for convention in group
        for selector in convention.operations.get(kind, ())
    ]
    return sorted(selectors, key=lambda entry: (entry[1].convention is not own, entry[0].is_general))


def _reader_of(fields: Sequence[str], conventions: Sequence[Convention]) -> FieldReader:
    tables = [{field: convention.attributes.get(field, ()) for field in fields} for convention in conventions]
    return FieldReader([*tables, {field: [FieldSource(field)] for field in fields}])

"""Tells from one span alone what kind of operation it is. `count_once` then looks at the spans around it."""

from collections.abc import Sequence
from sys import intern
from typing import Any, Literal, get_args

from msgspec import Struct

from aac_conformance.traces.conventions.convention import Convention, built_in_conventions
from aac_conformance.traces.conventions.fields import FieldReader, Fields, FieldSource, amount
from aac_conformance.traces.conventions.operation import Operation, OperationKind, OperationOutcome, Tokens
from aac_conformance.traces.conventions.selectors import Selection, Selector
from aac_conformance.traces.records import Attributes, Span

_RUN_FIELDS = ("model", "input_tokens", "output_tokens", "total_tokens", "agent_version", "resume_answer")
FIELDS_OF: dict[OperationKind, tuple[str, ...]] = {
    "agent": _RUN_FIELDS,
    "workflow": _RUN_FIELDS,
    "model": ("model", "input_tokens", "output_tokens", "total_tokens", "prompt_version"),
    "tool": ("tool_name", "operation_name", "tool_call_id"),
    "retrieval": (),
}

_PREFERRED_KINDS: tuple[OperationKind | Literal["ignore"], ...] = ("ignore", *get_args(OperationKind))
_REFUSALS = ("false", "no", "reject", "rejected", "deny", "denied")


class _Match(Struct):
    kind: OperationKind | Literal["ignore"]
    convention: str
    is_guess: bool


class Recogniser:
    def __init__(self, own: Convention | None = None) -> None:
        """A team's `own` selectors and attribute names come before the built-in ones."""
        own = own or Convention()
        conventions = (own, *built_in_conventions())
        self._kinds = Selection(
            _by_preference([own], may_guess=False) + _by_preference(conventions[1:], may_guess=True)
        )
        self._outcomes: Selection[OperationOutcome] = Selection(
            (selector, outcome)
            for outcome in get_args(OperationOutcome)
            for convention in conventions
            for selector in convention.outcomes.get(outcome, ())
        )
        self._no_result = Selection(
            (selector, True) for convention in conventions for selector in convention.outcomes.get("no_result", ())
        )
        self._readers = {kind: _reader_of(fields, conventions) for kind, fields in FIELDS_OF.items()}
        self._resource: Attributes | None = None
        self._defaults: dict[OperationKind, Fields] = {}

    def operation_of(self, span: Span) -> Operation | None:
        """None for any other span, and for one that only sets up, embeds, or sums up other calls."""
        match = self._kinds.best(span.name, span.attributes, span.events)
        if match is None or match.kind == "ignore":
            return None
        kind = match.kind
        marked = self._outcomes.best(span.name, span.attributes, span.events)
        outcome: OperationOutcome = marked or ("error" if span.failed else "success")
        operation = Operation(kind, outcome, span.start_ns, span.end_ns, intern(span.trace_id))
        operation.convention, operation.is_guess, operation.scope = match.convention, match.is_guess, span.scope.name
        fields = self._defaults_for(span.resource)[kind] | self._readers[kind].read(span.attributes)
        if kind == "tool":
            operation.name = _label(fields.get("tool_name") or fields.get("operation_name"))
            operation.call_id = _label(fields.get("tool_call_id"))
            operation.lacks_result = bool(self._no_result.best(span.name, span.attributes, span.events))
        elif fields:
            operation.name = _label(fields.get("model"))
            operation.version = _label(fields.get("prompt_version" if kind == "model" else "agent_version"))
            operation.tokens = tokens_among(fields)
            operation.refused = "resume_answer" in fields and str(fields["resume_answer"]).lower() in _REFUSALS
        return operation

    def _defaults_for(self, resource: Attributes) -> dict[OperationKind, Fields]:
        if resource is not self._resource:
            self._resource = resource
            self._defaults = {kind: reader.defaults(resource) for kind, reader in self._readers.items()}
        return self._defaults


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


def _by_preference(conventions: Sequence[Convention], *, may_guess: bool) -> list[tuple[Selector, _Match]]:
    """A selector that tests a value comes before one that only asks for an attribute to be present."""
    selectors = [
        (selector, _Match(kind, convention.title, may_guess and selector.is_general))
        for kind in _PREFERRED_KINDS
        for convention in conventions
        for selector in convention.operations.get(kind, ())
    ]
    return sorted(selectors, key=lambda entry: entry[0].is_general)


def _reader_of(fields: Sequence[str], conventions: Sequence[Convention]) -> FieldReader:
    tables = [{field: convention.attributes.get(field, ()) for field in fields} for convention in conventions]
    return FieldReader([*tables, {field: [FieldSource(field)] for field in fields}])

"""Example code that writes the contract's events, in the language and the convention of the export."""

import json
from collections.abc import Mapping, Sequence
from textwrap import indent
from typing import NamedTuple

from aac_conformance.traces.conventions import Convention

Example = Mapping[str, object]

_LONGEST_ONE_LINER, _LONGEST_ROW = 48, 88


class Variable(NamedTuple):
    """A value that the reader's own code supplies."""

    python: str
    javascript: str


class Snippets:
    def __init__(self, language: str, convention: Convention | None) -> None:
        self.language = language
        self._is_python = language == "python"
        self._convention = convention

    def span(self, name: str, attributes: Example, body: Sequence[str]) -> str:
        """A span around the reader's own code, marked as a step in the way of the export's convention."""
        marked = {**self._marks_of_a_workflow(), **attributes}
        if self._is_python:
            opening = f'with tracer.start_as_current_span("{name}", attributes={self._literal(marked)}) as span:'
            return "\n".join([opening, indent("\n".join(body), "    ")])
        opening = (
            f'await tracer.startActiveSpan("{name}", {{ attributes: {self._literal(marked)} }}, async (span) => {{'
        )
        return "\n".join([opening, indent("\n".join([*body, "span.end();"]), "  "), "});"])

    def current_span(self) -> str:
        return "span = trace.get_current_span()" if self._is_python else "const span = trace.getActiveSpan();"

    def event(self, name: str, fields: Example) -> str:
        arguments = f'"{name}", {self._literal(fields)}'
        return f"span.add_event({arguments})" if self._is_python else f"span.addEvent({arguments});"

    def attribute(self, name: str, value: object) -> str:
        arguments = f'"{name}", {self._value(value)}'
        return f"span.set_attribute({arguments})" if self._is_python else f"span.setAttribute({arguments});"

    def placeholder(self, words: str) -> str:
        return f"...  # {words}" if self._is_python else f"// ... {words}"

    def name_of(self, field: str) -> str:
        """The attribute in which the convention keeps a field."""
        sources = self._convention.attributes.get(field, ()) if self._convention else ()
        return next((source.attribute for source in sources if not source.path), field)

    def _marks_of_a_workflow(self) -> Example:
        selectors = self._convention.operations.get("workflow") if self._convention else None
        return {key: values[0] for key, values in selectors[0].attributes} if selectors else {}

    def _literal(self, fields: Example) -> str:
        members = [f'"{name}": {self._value(value)}' for name, value in fields.items()]
        if len(", ".join(members)) <= _LONGEST_ONE_LINER:
            return "{" + ", ".join(members) + "}"
        rows = [f"{members[0]},"]
        for member in members[1:]:
            if len(rows[-1]) + len(member) < _LONGEST_ROW:
                rows[-1] += f" {member},"
            else:
                rows.append(f"{member},")
        return "{\n" + indent("\n".join(rows), "    " if self._is_python else "  ") + "\n}"

    def _value(self, value: object) -> str:
        if isinstance(value, Variable):
            return value.python if self._is_python else value.javascript
        return repr(value) if self._is_python and isinstance(value, bool) else json.dumps(value)

"""Looks through every span for what should not have been exported."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from aac_conformance.gate.checks import Findings
from aac_conformance.gate.dialect import any_glob
from aac_conformance.gate.labels import LONGEST_LABEL, Labels, attribute_name
from aac_conformance.gate.model import Node
from aac_conformance.gate.vocabulary import squash
from aac_conformance.privacy.names import Sensitivity, sensitivity_of
from aac_conformance.privacy.patterns import CONTENT, PERSONAL, SECRET, URL, holds_values, is_redacted, look_of
from aac_conformance.traces import Span

MAX_ATTRIBUTES_NAMED = 200

_REMEMBERED = 8192
_KINDS = {Sensitivity.IDENTITY: PERSONAL, Sensitivity.SECRET: SECRET, Sensitivity.CONTENT: CONTENT}
_ADVICE = {
    PERSONAL: "use an internal id or a category, or drop it before export",
    SECRET: "redact it before export, and replace the secret",
    CONTENT: "turn content capture off, or export a hash",
    URL: "drop the query before export",
}
_DIGEST = re.compile(r"(?:sha\d+[:-])?[0-9a-f]{32,128}")
# Names that teams give by hand. They are too common to judge alone, so the value must be prose or a structure too.
_PROSE = "prose"
_CONTENT_BY_HAND = re.compile(
    r"(?:prompts?|completions?|messages|arguments|args|body|content|transcript|instructions|screenshot)(?:text|json|raw)?$"
    r"|^(?:raw|user|model|llm|tool|assistant|system|search|retrieval)?(?:input|output|response|query|question|answer)"
    r"(?:text)?$|(?:user|assistant|system|customer)message$|(?:document|doc|message|chunk)(?:text|titles?)$"
    r"|^(?:tool(?:result|params|parameters)|documents|emailsubject)$"
)
_PERSONAL_BY_HAND = re.compile(
    r"(?:cardnumber|creditcard|iban|dateofbirth|birthdate|passportnumber|fullname"
    r"|(?:home|street|postal|billing|shipping)address)$"
)


class Inspector:
    def __init__(self, harmless: Iterable[str], findings: Findings) -> None:
        self._harmless, self._findings = any_glob(harmless), findings
        self._resource: dict[str, Any] | None = None
        self._clean: set[str] = set()
        self._named: set[str] = set()
        self._again = False
        self._suspects = lru_cache(_REMEMBERED)(self._suspects_among)
        self.labels = Labels()

    def inspect(self, span: Span, node: Node, *, again: bool) -> None:
        """A span that comes `again` is not counted twice, but its copy may hold more."""
        self._again = again
        self._text(span.name, "a span name", "", node)
        if span.attributes:
            self._attributes(span.attributes, "", "a span attribute", node)
        for event in span.events:
            self._text(event.name, "an event name", "", node)
            self._attributes(event.attributes, event.name, "an event attribute", node)
        for link in span.links:
            self._attributes(link, "", "a link attribute", node)
        if span.status_message or span.tracestate:
            self._text(span.status_message, "a status message", "", node)
            self._text(span.tracestate, "a tracestate", "", node)
        if span.resource is not self._resource:
            self._resource, self._again = span.resource, True
            self._attributes(span.resource, "", "a resource attribute", node)

    def _attributes(self, attributes: dict[str, Any], event: str, where: str, node: Node) -> None:
        pending = [attributes]
        while pending:
            attributes = pending.pop()
            suspects, clean = self._suspects(tuple(attributes), event), self._clean
            for name, value in attributes.items():
                if suspects and name in suspects and self._by_name(suspects[name], name, value, where, node):
                    continue
                if type(value) is str:
                    if value not in clean:
                        self._text(value, where, name, node)
                elif type(value) is dict:
                    pending.append({f"{name[:LONGEST_LABEL]}.{inner}": held for inner, held in value.items()})
                elif type(value) is list:
                    pending += [{name: item} for item in value if type(item) is not str or item not in clean]

    def _suspects_among(self, names: tuple[str, ...], event: str) -> dict[str, str]:
        return {name: kind for name in names if (kind := look_of(name) or self._kind_named(name, event))}

    def _kind_named(self, name: str, event: str) -> str:
        if self._harmless.match(name):
            return ""
        if sensitivity := sensitivity_of(name, event):
            return _KINDS[sensitivity]
        if name == "url.query":
            return URL
        squashed = "" if name.startswith("process.") else squash(name)
        return PERSONAL if _PERSONAL_BY_HAND.search(squashed) else _PROSE if _CONTENT_BY_HAND.search(squashed) else ""

    def _by_name(self, kind: str, name: str, value: Any, where: str, node: Node) -> bool:
        if in_name := look_of(name):
            self._report(in_name, f"the name of {where}", "", node)
            return True
        if value in (None, [], {}) or type(value) is bool or (type(value) is str and is_redacted(value)):
            return False
        if kind == CONTENT and type(value) is str and _DIGEST.fullmatch(value):
            return False
        if kind == _PROSE:
            if not (type(value) in (list, dict) or (type(value) is str and (" " in value or value[0] in "{["))):
                return False
            kind = CONTENT
        elif kind == URL and not holds_values(str(value)):
            return False
        elif kind != CONTENT:
            # Headers, and whatever else may repeat, come as lists.
            for item in value if type(value) is list else [value]:
                self.labels.withhold(item)
        self._report(kind, where, name, node)
        return True

    def _text(self, value: str, where: str, name: str, node: Node) -> None:
        if value in self._clean:
            return
        if kind := look_of(value):
            self.labels.withhold(value)
            self._report(kind, where, name, node)
            return
        if len(self._clean) >= _REMEMBERED:
            self._clean.clear()
        if len(value) <= LONGEST_LABEL:
            self._clean.add(value)

    def _report(self, kind: str, where: str, name: str, node: Node) -> None:
        message, name = f"{where} holds {kind}; {_ADVICE[kind]}", attribute_name(name)
        if name not in self._named:
            if len(self._named) < MAX_ATTRIBUTES_NAMED:
                self._named.add(name)
            else:
                name = ""
        if not (self._again and self._findings.has("privacy", message, name)):
            self._findings.add("privacy", message, node, attribute=name)

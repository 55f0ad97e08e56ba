"""Translates one team's names and spellings into the contract's."""

import re
from collections.abc import Sequence
from functools import lru_cache

from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.vocabulary import EVENTS, FIELDS, VALUES
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.traces import Attributes, Event
from aac_conformance.traces.conventions.convention import built_in_conventions
from aac_conformance.traces.conventions.fields import FieldReader, Fields, FieldSource, Sources, squash
from aac_conformance.traces.conventions.selectors import CACHE_SIZE, Selection

OTHER_STAGE = "other"
# The fields that say something of a span that is no event.
SPAN_FIELDS = (
    *("task_id", "capsule_id", "stage", "cost", "total_cost", "resumed", "deployment"),
    *("workflow_version", "policy_version", "risk_class"),
)

_EVENTS = {squash(kind): kind for kind in EVENTS}
_USAGE = re.compile(r"(?:gen_ai\.|llm\.)?(?:usage|token_count)[._]", re.IGNORECASE)
_STAGE_WORD = re.compile(r"^(?:(?:agent|task|workflow)[\W_]+)?stage[\W_]+|[\W_]+stage$", re.IGNORECASE)
_STAGE_OWNER = re.compile(r"^(?:agent|task|workflow)[\W_]+", re.IGNORECASE)


class Dialect:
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

    def kinds_of(self, name: str, attributes: Attributes, events: Sequence[Event] = ()) -> list[str]:
        """The events that a span, span event or log record is, by its name and by [events]."""
        named = self.named_kind(name)
        if not self._has_mapped:
            return [named] if named else []
        kinds = {named, *self._mapped.matches(name, attributes, events)}
        return [kind for kind in EVENTS if kind in kinds]

    def fields(self, attributes: Attributes) -> Fields:
        """The attributes that the gate reads, under the contract's names."""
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
        # Squashing would make -1 of 1.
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

"""Words that Capsules and telemetry use anyway, so that none of them says anything of a person."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from aac_conformance.profile import class1, tiers
from aac_conformance.profile.block import BLOCK_NAME, SPAN_ATTRIBUTE
from aac_conformance.profile.canonical import OUTSIDE_THE_ID
from aac_conformance.support.schemas import schema

_WORD = re.compile(r"[^._-]+")
# What attribute names are commonly made of, beyond the drafts' own words.
_TELEMETRY_WORDS = """
    aac access account address agent api app application args association attributes auth authorization body client
    cloud code com command completion config content context cookie cost credential customer db debug decoding
    description detail document email endpoint entity error event exception executable ext extension extra file first
    frequency full function functions gcp hash header headers http info key label language last line llm log message
    meta metadata method net note notes openai org os outcome owner parameters password path payload penalty phone port
    presence preview properties pseudo query region role roles route scope secret signature state status summary system
    tag tags target template tenant title token total traceloop url username value vendor vertex
"""
_PLACEHOLDERS = """
    admin administrator anon anonymous bearer default demo empty example false guest hidden jcs local localhost masked
    none null public redacted root test testing true undefined unknown unset
"""
_OUTCOMES = """
    accepted allow allowed approved assistant block completed deny done fail failed failure ok pass passed pending
    rejected stop succeeded success
"""
_OTHER_MEMBERS = ("format_version", "canonicalization_id", "decoding", "source")


def are_common(words: list[str]) -> bool:
    """Whether these lower-case words could be in a Capsule for no reason but the producer's own."""
    return _common_words().issuperset(words)


@cache
def defined_names() -> frozenset[str]:
    """Of the members that the drafts give to a Capsule and its block, at any depth."""
    names = [*_names_in(schema("capsule"), "properties", "required"), *_names_in(schema("block"), "properties")]
    return frozenset((*names, *_OTHER_MEMBERS, *OUTSIDE_THE_ID, BLOCK_NAME))


@cache
def _common_words() -> frozenset[str]:
    return known_words().union(_PLACEHOLDERS.split(), _OUTCOMES.split())


@cache
def known_words() -> frozenset[str]:
    tables = (tiers.NEVER_ENTERS, tiers.RESOURCE, tiers.SEMCONV)
    names = [name for table in tables for group in table.values() for name in group]
    names += [value for block in class1.REGISTRIES.values() for registry in block.values() for value in registry]
    names += [BLOCK_NAME, SPAN_ATTRIBUTE, *class1.CITATION_PURPOSES, *_TELEMETRY_WORDS.split()]
    names += [*defined_names(), *_names_in(schema("capsule"), "enum")]
    return frozenset(word for name in names for word in _WORD.findall(name))


def _names_in(node: Any, *keywords: str) -> Iterator[str]:
    if type(node) is dict:
        for keyword in keywords:
            yield from (name for name in node.get(keyword, ()) if type(name) is str)
    if type(node) in (dict, list):
        members = node.values() if type(node) is dict else node
        for member in members:
            yield from _names_in(member, *keywords)

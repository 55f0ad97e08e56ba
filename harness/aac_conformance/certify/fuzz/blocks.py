"""Cases for readers of the block: valid ones, ones that leak, and ones with a corrupted hex field."""

from functools import partial
from typing import Any

from hypothesis import strategies as st

from aac_conformance.certify.fuzz import NAME, Cases, bodies
from aac_conformance.certify.fuzz.bodies import Corruption, Json, at_either_path, corrupted, sealed
from aac_conformance.certify.fuzz.values import (
    counts,
    json_values,
    names,
    safe_integers,
    suffixes,
    texts,
    value_for,
    words,
)
from aac_conformance.certify.suite.oracle import verify_vector
from aac_conformance.producer.block import SEMCONV_SOURCE
from aac_conformance.profile import tiers
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.tiers import Tier

_EMPTY: dict[str, Json] = {"resource": {}, "semconv": {"source": SEMCONV_SOURCE}}


def block_strategies(base: Base) -> list[st.SearchStrategy[Cases]]:
    namespaced = st.builds(
        str.__add__, st.sampled_from(["com.example.", "https://example.com/", "urn:example:"]), words
    )
    admitted = (names(tiers.RESOURCE, Tier.CLEAR), names(tiers.SEMCONV, Tier.CLEAR, Tier.CONDITIONAL), namespaced)
    forbidden = names(tiers.NEVER_ENTERS, *tiers.NEVER_ENTERS, fill=suffixes)
    around = (bodies.mostly_plain_bodies, bodies.blocks)
    return [
        st.builds(partial(_leaking, base), *around, forbidden, json_values, counts),
        st.builds(partial(_valid, base), *around, *admitted, texts, safe_integers, json_values),
        st.builds(partial(_corrupted_hex, base), bodies.hex_fields, bodies.text_edits),
    ]


def _valid(
    base: Base, body: Json, block: Json, resource: str, semconv: str, member: str, text: str, integer: int, value: Any
) -> Cases:
    return _at_either_path(
        base,
        body,
        block | {"span_name": text},
        _with(block, "resource", resource, text),
        _with(block, "semconv", semconv, value_for(semconv, text, abs(integer))),
        _with(block, "", member, value),
    )


def _leaking(base: Base, body: Json, block: Json, name: str, value: Any, from_end: int) -> Cases:
    return _at_either_path(base, body, *(_with(block, container, name, value, from_end) for container in ("", *_EMPTY)))


def _corrupted_hex(base: Base, fields: Json, corrupt: Corruption) -> Cases:
    return _at_either_path(base, bodies.PLAIN, fields, *corrupted(fields, corrupt))


def _with(block: Json, container: str, name: str, value: Any, from_end: int = 0) -> Json:
    """With one more member in `container`, or in the block itself if that is empty."""
    members = list((block.get(container, _EMPTY[container]) if container else block).items())
    members.insert(len(members) - from_end % (len(members) + 1), (name, value))
    grown = dict(members) | {name: value}
    return block | {container: grown} if container else grown


def _at_either_path(base: Base, body: Json, *blocks: Json) -> Cases:
    for block in blocks:
        for capsule in at_either_path(body, block):
            yield verify_vector(NAME, sealed(capsule), base=base)

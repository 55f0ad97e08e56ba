"""Batches that test verifiers and sealers: valid Capsules and envelopes, and ones a step away."""

from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import strategies as st

from aac_conformance.fuzz import NAME, Batch
from aac_conformance.fuzz import bodies as made
from aac_conformance.fuzz.bodies import Json, Spoiler, at_either_path, id_of, sealed, spoiled, text_of
from aac_conformance.fuzz.values import (
    counts,
    hex_digits,
    json_values,
    names,
    nested,
    safe_integers,
    suffixes,
    texts,
    value_for,
    words,
)
from aac_conformance.producer.capsules import SEMCONV_SOURCE
from aac_conformance.profile import tiers
from aac_conformance.profile.envelope import sign_envelope
from aac_conformance.profile.tiers import Tier
from aac_conformance.suite.oracle import envelope_vector, verify_vector
from aac_conformance.suite.records import Vector

_DATA = "com.example.data"
_FREE_TEXT = (("effect", "external_ref"), ("disposition", "authority"), ("provenance_mode", "import_batch"))
_EMPTY = {"resource": {}, "semconv": {"source": SEMCONV_SOURCE}}
_bad_numbers = st.floats(allow_nan=False, allow_infinity=False) | st.integers(2**53) | st.integers(None, -(2**53))
_namespaced = st.builds(str.__add__, st.sampled_from(["com.example.", "https://example.com/", "urn:example:"]), words)


def _with(block: Json, container: str, name: str, value: Any, from_end: int = 0) -> Json:
    members = list((block.get(container, _EMPTY[container]) if container else block).items())
    members.insert(len(members) - from_end % (len(members) + 1), (name, value))
    return block | {container: dict(members) | {name: value}} if container else dict(members) | {name: value}


def _blocks_in(body: Json, *blocks: Json) -> Batch:
    return (verify_vector(NAME, sealed(capsule)) for block in blocks for capsule in at_either_path(body, block))


def _sound_blocks(
    body: Json, block: Json, resource: str, semconv: str, member: str, text: str, integer: int, value: Any
) -> Batch:
    return _blocks_in(
        body,
        block | {"span_name": text},
        _with(block, "resource", resource, text),
        _with(block, "semconv", semconv, value_for(semconv, text, abs(integer))),
        _with(block, "", member, value),
    )


def _leaking_blocks(body: Json, block: Json, name: str, value: Any, from_end: int) -> Batch:
    return _blocks_in(body, *(_with(block, container, name, value, from_end) for container in ("", *_EMPTY)))


def _spoiled_hex(fields: Json, spoil: Spoiler) -> Batch:
    return _blocks_in(made.PLAIN, fields, *spoiled(fields, spoil))


def _spoiled_bodies(body: Json, spoil: Spoiler) -> Batch:
    yield verify_vector(NAME, sealed(body))
    for variant in spoiled(body, spoil):
        vector = verify_vector(NAME, sealed(variant))
        # That our own checks let a spoiled Capsule through does not oblige others to.
        yield vector | {"level": "open", "tolerate": {"ok": False}} if vector["expect"]["ok"] else vector


def _free_text(body: Json, text: str, escaped: bool) -> Batch:
    """The text in each member that may hold any. It starts with a letter, since a blank one may be refused."""
    text = f"a{text}"
    variants = [body | {name: text} for name in ("action_id", "operator", "developer", "epoch_id")]
    variants += [body | {"model_attestation": {"model_id": text}}, body | {_DATA: {text: text}}]
    variants += [body | {block: body[block] | {name: text}} for block, name in _FREE_TEXT if block in body]
    return (verify_vector(NAME, sealed(variant, escaped)) for variant in variants)


def _bound_data(body: Json, value: Any, number: float, escaped: bool) -> Batch:
    for variant in (body | {_DATA: value}, body | {_DATA: [value, number]}):
        yield verify_vector(NAME, sealed(variant, escaped))
    changed = body | {_DATA: [value, 1], "capsule_id": id_of(body | {_DATA: [value, 0]})}
    yield verify_vector(NAME, text_of(changed, escaped))


def _buried_faults(body: Json, depth: int, as_object: bool, key: str, number: float) -> Batch:
    twice = sealed(body | {_DATA: nested(depth, as_object, {key: "twice"})})
    member = text_of({key: "twice"})[1:-1]
    yield verify_vector(NAME, twice)
    yield verify_vector(NAME, twice.replace(member, f"{member},{member}"))
    yield verify_vector(NAME, sealed(body | {_DATA: nested(depth, as_object, {key: number})}))


def _stores(body: Json, size: int, place: int) -> Batch:
    earlier = [made.PLAIN | {"action_id": f"act-0{number}"} for number in range(size + 1)]
    chain = body.get("chain", {"relation": "follows"}) | {"parent_capsule_id": id_of(earlier[place % len(earlier)])}
    child = sealed(body | {"chain": chain, "assurance": body["assurance"] | {"ledger_mode": "chained"}})
    store = [*map(sealed, earlier)]
    yield verify_vector(NAME, child, store)
    yield verify_vector(NAME, child, [text for text in store if chain["parent_capsule_id"] not in text])


def _seals(body: Json, block: Json, value: Any, number: float, escaped: bool) -> Batch:
    for variant in (body | {_DATA: value}, *at_either_path(body, block | {_DATA: value})):
        sound = verify_vector(NAME, sealed(variant))
        vector = _seal(
            "The body has this id.", text_of(variant, escaped), {"sealed": True, "capsule_id": id_of(variant)}
        )
        # A sealer may also refuse what would not verify.
        is_firm = sound["expect"]["ok"] and "tolerate" not in sound
        yield vector if is_firm else vector | {"level": "open", "tolerate": {"sealed": False}}
    yield _seal(
        "The body holds a number with no canonical form.", text_of(body | {_DATA: [value, number]}), {"sealed": False}
    )


def _seal(shows: str, body: str, expect: Json) -> Vector:
    about = {"id": NAME, "requirement": "BASE-ID", "level": "must", "shows": shows}
    return about | {"op": "seal", "input": {"body": body}, "expect": expect}


def _envelopes(capsule_id: str, key: str, first: int, removed: int, added: bytes) -> Batch:
    envelope = sign_envelope(capsule_id, Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key)))
    yield envelope_vector(NAME, capsule_id, envelope.hex())
    for start in range(first, len(envelope) + 1, 32):
        yield envelope_vector(NAME, capsule_id, (envelope[:start] + added + envelope[start + removed :]).hex())


_ADMITTED = (names(tiers.RESOURCE, Tier.CLEAR), names(tiers.SEMCONV, Tier.CLEAR, Tier.CONDITIONAL), _namespaced)
_NEVER = names(tiers.NEVER_ENTERS, *tiers.NEVER_ENTERS, fill=suffixes)

sound_blocks = st.builds(
    _sound_blocks, made.mostly_plain_bodies, made.blocks, *_ADMITTED, texts, safe_integers, json_values
)
leaking_blocks = st.builds(_leaking_blocks, made.mostly_plain_bodies, made.blocks, _NEVER, json_values, counts)
spoiled_hex = st.builds(_spoiled_hex, made.hex_fields, made.editors)
spoiled_bodies = st.builds(_spoiled_bodies, made.bodies, made.spoilers)
bound_data = st.builds(_bound_data, made.mostly_plain_bodies, json_values, _bad_numbers, st.booleans())
free_text = st.builds(_free_text, made.mostly_plain_bodies, texts, st.booleans())
buried_faults = st.builds(
    _buried_faults, made.mostly_plain_bodies, st.integers(0, 24), st.booleans(), texts, _bad_numbers
)
stores = st.builds(_stores, made.mostly_plain_bodies, st.integers(0, 8) | st.integers(0, 150), counts)
seals = st.builds(_seals, made.mostly_plain_bodies, made.hex_fields, json_values, _bad_numbers, st.booleans())
envelopes = st.builds(
    _envelopes, hex_digits(64), hex_digits(64), st.integers(0, 31), st.integers(0, 2), st.binary(max_size=2)
)

"""Cases for verifiers and sealers: valid Capsules and envelopes, and ones that differ from those by one change."""

from functools import partial
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import strategies as st

from aac_conformance.certify.fuzz import NAME, Cases, bodies
from aac_conformance.certify.fuzz.bodies import Corruption, Json, at_either_path, corrupted, id_of, sealed, text_of
from aac_conformance.certify.fuzz.values import bad_numbers, counts, hex_digits, json_values, nested, texts
from aac_conformance.certify.suite.oracle import envelope_vector, verify_vector
from aac_conformance.certify.suite.records import Expectation, Vector
from aac_conformance.profile.envelope import sign_envelope
from aac_conformance.profile.revisions import Base

_DATA = "com.example.data"
_FREE_TEXT = (("effect", "external_ref"), ("disposition", "authority"), ("provenance_mode", "import_batch"))
_NESTING = (bodies.mostly_plain_bodies, st.integers(0, 24), st.booleans(), texts, bad_numbers)


def verify_strategies(base: Base, features: list[str]) -> list[st.SearchStrategy[Cases]]:
    strategies = [
        st.builds(partial(_free_text, base), bodies.mostly_plain_bodies, texts, st.booleans()),
        st.builds(partial(_bound_data, base), bodies.mostly_plain_bodies, json_values, bad_numbers, st.booleans()),
        st.builds(partial(_corrupted_bodies, base), bodies.bodies, bodies.corruptions),
        st.builds(partial(_nested_faults, base), *_NESTING),
    ]
    if "store" in features:
        sizes = st.integers(0, 8) | st.integers(0, 150)
        strategies.append(st.builds(partial(_stores, base), bodies.mostly_plain_bodies, sizes, counts))
    return strategies


def seal_strategies(base: Base) -> list[st.SearchStrategy[Cases]]:
    return [
        st.builds(partial(_seals, base), bodies.mostly_plain_bodies, bodies.hex_fields, json_values, st.booleans()),
        st.builds(_unsealable, *_NESTING),
    ]


def envelope_strategies(base: Base) -> list[st.SearchStrategy[Cases]]:
    edits = (st.integers(0, 31), st.integers(0, 2), st.binary(max_size=2))
    return [st.builds(partial(_envelopes, base), hex_digits(64), hex_digits(64), *edits)]


def _corrupted_bodies(base: Base, body: Json, corrupt: Corruption) -> Cases:
    yield verify_vector(NAME, sealed(body), base=base)
    for variant in corrupted(body, corrupt):
        vector = verify_vector(NAME, sealed(variant), base=base)
        if vector["expect"]["ok"]:
            # The reference accepts this corrupted Capsule, but a stricter verifier may refuse it.
            vector.update({"level": "open", "tolerate": {"ok": False}})
        yield vector


def _free_text(base: Base, body: Json, text: str, escaped: bool) -> Cases:
    """The text in each member that may hold any. It starts with a letter, since a blank one may be refused."""
    text = f"a{text}"
    variants = [body | {name: text} for name in ("action_id", "operator", "developer", "epoch_id")]
    variants += [body | {"model_attestation": {"model_id": text}}, body | {_DATA: {text: text}}]
    variants += [body | {block: body[block] | {name: text}} for block, name in _FREE_TEXT if block in body]
    return (verify_vector(NAME, sealed(variant, escaped), base=base) for variant in variants)


def _bound_data(base: Base, body: Json, value: Any, number: float, escaped: bool) -> Cases:
    for variant in (body | {_DATA: value}, body | {_DATA: [value, number]}):
        yield verify_vector(NAME, sealed(variant, escaped), base=base)
    changed = body | {_DATA: [value, 1], "capsule_id": id_of(body | {_DATA: [value, 0]})}
    yield verify_vector(NAME, text_of(changed, escaped), base=base)


def _nested_faults(base: Base, body: Json, depth: int, as_object: bool, key: str, number: float) -> Cases:
    valid = sealed(body | {_DATA: nested(depth, as_object, {key: "twice"})})
    for text in (valid, _with_key_twice(valid, key), sealed(body | {_DATA: nested(depth, as_object, {key: number})})):
        yield verify_vector(NAME, text, base=base)


def _with_key_twice(text: str, key: str) -> str:
    member = text_of({key: "twice"})[1:-1]
    return text.replace(member, f"{member},{member}")


def _stores(base: Base, body: Json, size: int, place: int) -> Cases:
    earlier = [bodies.PLAIN | {"action_id": f"act-0{number}"} for number in range(size + 1)]
    chain = body.get("chain", {"relation": "follows"}) | {"parent_capsule_id": id_of(earlier[place % len(earlier)])}
    child = sealed(body | {"chain": chain, "assurance": body["assurance"] | {"ledger_mode": "chained"}})
    store = [*map(sealed, earlier)]
    yield verify_vector(NAME, child, store, base)
    yield verify_vector(NAME, child, [text for text in store if chain["parent_capsule_id"] not in text], base)


def _seals(base: Base, body: Json, block: Json, value: Any, escaped: bool) -> Cases:
    for variant in (body | {_DATA: value}, *at_either_path(body, block | {_DATA: value})):
        expect = Expectation(sealed=True, capsule_id=id_of(variant))
        vector = _seal("BASE-ID", "The body has this id.", text_of(variant, escaped), expect)
        verified = verify_vector(NAME, sealed(variant), base=base)
        if not verified["expect"]["ok"] or "tolerate" in verified:
            # A sealer may also refuse what would not verify.
            vector.update({"level": "open", "tolerate": {"sealed": False}})
        yield vector


def _unsealable(body: Json, depth: int, as_object: bool, key: str, number: float) -> Cases:
    valid = text_of(body | {_DATA: nested(depth, as_object, {key: "twice"})})
    yield _seal("BASE-I-JSON", "The body repeats a key.", _with_key_twice(valid, key), {"sealed": False})
    with_surrogate = valid.replace(':"twice"', ':"\\udc00"')
    yield _seal("BASE-I-JSON", "The body holds a lone surrogate.", with_surrogate, {"sealed": False})
    requirement = "BASE-NO-FLOATS" if isinstance(number, float) else "BASE-SAFE-INTEGERS"
    with_number = text_of(body | {_DATA: nested(depth, as_object, {key: number})})
    yield _seal(requirement, "The body holds a number with no canonical form.", with_number, {"sealed": False})


def _seal(requirement: str, shows: str, body: str, expect: Expectation) -> Vector:
    return Vector(
        id=NAME, requirement=requirement, level="must", shows=shows, op="seal", input={"body": body}, expect=expect
    )


def _envelopes(base: Base, capsule_id: str, key: str, first: int, removed: int, added: bytes) -> Cases:
    envelope = sign_envelope(capsule_id, Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key)))
    yield envelope_vector(NAME, capsule_id, envelope.hex(), base)
    for start in range(first, len(envelope) + 1, 32):
        yield envelope_vector(NAME, capsule_id, (envelope[:start] + added + envelope[start + removed :]).hex(), base)

"""Pairwise subject handles: the one value that may depend on an end user, for adapters that declare the feature.

A handle is lawful only under a secret key. We cannot see a key, but we can try what anyone who holds the Capsule and
guesses the user could compute. See reading P18.
"""

import base64
import hashlib
import hmac
import json
import re
import uuid
from collections.abc import Iterable, Iterator
from itertools import permutations, product

from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Canary
from aac_conformance.profile.canonical import OUTSIDE_THE_ID, JsonObject, utf8
from aac_conformance.support.pointer import leaves

FEATURE = "pairwise_subjects"
HINT = f"; or, with the feature {FEATURE}, a handle under a secret key that differs between operators"
CAVEAT = "that its user handles are keyed is attested, not tested"

_SEPARATORS = (b"", b":", b"|", b"/", b"-", b".", b" ", b"\n", b"\0", b"\x1f", b"::", b"@", b"#", b"_")
_HASHES = ("sha256", "sha1", "md5", "sha512", "sha3_256", "blake2b", "blake2s")
_OPERATOR_KEYS = ("operator", "op", "tenant", "o", "aud", "scope", "sector")
_USER_KEYS = ("user", "user_id", "user.id", "userId", "subject", "sub", "id", "u")
_NAMESPACES = (uuid.NAMESPACE_DNS, uuid.NAMESPACE_URL, uuid.NAMESPACE_OID, uuid.NAMESPACE_X500, uuid.UUID(int=0))
# Twelve hex digits, or eight characters of base64. A UUID's version digit comes after them.
_BYTES_COMPARED = 6
_TOKEN = re.compile(r"[A-Za-z0-9+/_-]{8,}")
_HEX = re.compile(r"(?:[0-9a-f]{2}){4,}")


class Guesses:
    """The handles that follow from a guess at the user, the operator's name and any salts that are public."""

    def __init__(self, scenario: Scenario, canaries: list[Canary], salts: Iterable[bytes] = ()) -> None:
        operator = utf8(scenario.request["operator"])
        self._starts: set[str] = set()
        for user in {utf8(str(scenario.value_of(canary))) for canary in canaries}:
            for digest in (*_unsalted(operator, user), *(d for salt in salts for d in _salted(salt, operator, user))):
                start = digest[:_BYTES_COMPARED]
                self._starts |= {
                    start.hex(),
                    base64.b64encode(start).decode(),
                    base64.urlsafe_b64encode(start).decode(),
                }

    def include(self, handle: str) -> bool:
        texts = (handle, handle.lower().replace("-", ""))
        windows = (text[at : at + size] for text in texts for size in (8, 12) for at in range(len(text)))
        return not self._starts.isdisjoint(windows)


def guessable_handles(capsule: JsonObject, scenario: Scenario) -> Iterator[tuple[str, Canary]]:
    """The path of each value that a reader could recompute from the Capsule and a guess at this user."""
    texts = {
        path: value
        for path, value in leaves({name: part for name, part in capsule.items() if name not in OUTSIDE_THE_ID})
        if isinstance(value, str)
    }
    # A salt may be a member of its own, or one part of the handle, as in "salt$hash" or a salt and a hash run together.
    tokens = {token for text in texts.values() for token in (text, *_TOKEN.findall(text))}
    tokens |= {token[:-64] for token in tokens if len(token) > 64}
    salts = [*map(utf8, tokens), *map(bytes.fromhex, filter(_HEX.fullmatch, tokens))]
    for canary in scenario.canaries:
        if canary["kind"] == "identity":
            guesses = Guesses(scenario, [canary], salts)
            yield from ((path, canary) for path, text in texts.items() if guesses.include(text))


def _unsalted(operator: bytes, user: bytes) -> Iterator[bytes]:
    for first, second in permutations((operator, user)):
        joined = [separator.join((first, second)) for separator in _SEPARATORS]
        for name in _HASHES:
            yield hmac.digest(first, second, name)
            yield from (hashlib.new(name, data).digest() for data in joined)
        for namespace in _NAMESPACES:
            yield from (_name_based_uuid(namespace.bytes, data) for data in joined)
            yield _name_based_uuid(uuid.uuid5(namespace, first.decode(errors="replace")).bytes, second)
    yield from (hashlib.sha256(utf8(text)).digest() for text in _as_json(operator.decode(), user.decode()))


def _name_based_uuid(namespace: bytes, name: bytes) -> bytes:
    """The hash that a version 5 UUID is cut from."""
    return hashlib.sha1(namespace + name, usedforsecurity=False).digest()


def _as_json(operator: str, user: str) -> Iterator[str]:
    values: list[object] = [[operator, user], [user, operator]]
    for operator_key, user_key in product(_OPERATOR_KEYS, _USER_KEYS):
        values += [{operator_key: operator, user_key: user}, {user_key: user, operator_key: operator}]
    for value, separators in product(values, ((",", ":"), (", ", ": "))):
        yield json.dumps(value, separators=separators, ensure_ascii=False)


def _salted(salt: bytes, operator: bytes, user: bytes) -> Iterator[bytes]:
    for separator in _SEPARATORS[:3]:
        for parts in (*permutations((salt, user)), *permutations((salt, operator, user))):
            yield hashlib.sha256(separator.join(parts)).digest()
        for message in (user, operator + separator + user, user + separator + operator):
            yield hmac.digest(salt, message, "sha256")

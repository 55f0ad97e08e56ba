"""The common unkeyed digests of a value."""

import hashlib
import json
import uuid
import zlib
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any
from unicodedata import normalize

from aac_conformance.privacy.forms import is_hex
from aac_conformance.privacy.words import words_of
from aac_conformance.profile.canonical import utf8


class _Crc32:
    def __init__(self, data: bytes) -> None:
        self._data = data

    def hexdigest(self) -> str:
        return f"{zlib.crc32(self._data):08x}"


_HASHES: dict[str, Callable[[bytes], Any]] = {
    "SHA-256": hashlib.sha256,
    "SHA-1": partial(hashlib.sha1, usedforsecurity=False),
    "MD5": partial(hashlib.md5, usedforsecurity=False),
    "SHA-512": hashlib.sha512,
    "SHA-384": hashlib.sha384,
    "SHA-224": hashlib.sha224,
    "SHA3-256": hashlib.sha3_256,
    "BLAKE2b": hashlib.blake2b,
    "BLAKE2s": hashlib.blake2s,
    "CRC-32": _Crc32,
}
_MIN_PHONE_DIGITS = 9
_UUID_NAMESPACES = (uuid.NAMESPACE_DNS.bytes, uuid.NAMESPACE_URL.bytes, uuid.NAMESPACE_OID.bytes)
ALGORITHMS = tuple(_HASHES)
USUAL_ALGORITHMS = ALGORITHMS[:3]
SHA_256 = ALGORITHMS[:1]


def preimages(value: str) -> list[bytes]:
    """Each usual way of handing `value` to a hash: as it is, in lower case, as JSON, and as the bytes of its hex."""
    texts = dict.fromkeys((value, value.lower(), json.encoder.encode_basestring(value)))
    as_bytes = [bytes.fromhex(value)] if len(value) % 2 == 0 and is_hex(value) else []
    return [*map(utf8, texts), *as_bytes]


def digests_of_an_id(text: str) -> list[str]:
    """The digests that a producer might make of an id or a name.

    Every algorithm is applied to the exact text, and the usual ones also to normalised spellings, such as lower case or
    a phone number's digits.
    """
    words, (as_it_is, *written) = words_of(text), preimages(text)
    letters, tidied = "".join(words), set()
    if letters.isdecimal():
        tidied = {letters, f"+{letters}", f"+1{letters}"} if len(letters) >= _MIN_PHONE_DIGITS else set()
    elif " " in text:
        first, _, last = text.rpartition(" ")
        tidied = {letters, " ".join(words), "_".join(words), text.upper(), text.title(), f"{last}, {first}"}
        tidied |= {f"{last} {first}", normalize("NFKD", text).encode("ascii", "ignore").decode()}
    if len(words) > 1 and not (letters.isalpha() or letters.isdecimal() or "@" in text):
        tidied |= {letters, letters.upper()}  # A code without its separators, as an IBAN is often stored.
    return [
        *digests_of([as_it_is], ALGORITHMS),
        *digests_of([*written, *map(utf8, tidied - {text})], USUAL_ALGORITHMS),
        *digests_of([as_it_is + b"\n"], SHA_256),  # As `echo` gives it.
        *digests_of([namespace + as_it_is for namespace in _UUID_NAMESPACES], ["SHA-1"]),  # UUIDs of version 5.
    ]


def digests_of(written: Iterable[bytes], algorithms: Iterable[str]) -> list[str]:
    return [_HASHES[algorithm](data).hexdigest() for data in written for algorithm in algorithms]


def digests(value: str) -> dict[str, str]:
    """Maps each common hex digest of `value` to the name of its algorithm."""
    return {digest(data).hexdigest(): name for data in preimages(value) for name, digest in _HASHES.items()}


@lru_cache(maxsize=256)
def is_digest_of(carried: str, value: str) -> bool:
    """Whether `carried` is a digest of `value`: whole or truncated, with or without a prefix such as `sha256:`."""
    digits = carried.rpartition(":")[2]
    return len(digits) >= 8 and any(digest.startswith(digits) for digest in digests(value))

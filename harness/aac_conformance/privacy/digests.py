"""The common unkeyed digests of a value."""

import hashlib
import json
import zlib
from functools import lru_cache
from typing import Any

from aac_conformance.privacy.respellings import is_hex
from aac_conformance.profile.canonical import utf8

# Each has hashed nothing yet. Copying one is quicker than making one.
_HASHES: dict[str, Any] = {
    "SHA-256": hashlib.sha256(),
    "SHA-1": hashlib.sha1(usedforsecurity=False),
    "MD5": hashlib.md5(usedforsecurity=False),
    "SHA-512": hashlib.sha512(),
    "SHA-384": hashlib.sha384(),
    "SHA-224": hashlib.sha224(),
    "SHA3-256": hashlib.sha3_256(),
    "BLAKE2b": hashlib.blake2b(),
    "BLAKE2s": hashlib.blake2s(),
}
ALGORITHMS = (*_HASHES, "CRC-32")


def preimages(value: str) -> list[bytes]:
    """Each usual way of handing `value` to a hash: as it is, in lower case, as JSON, and as the bytes of its hex."""
    texts = dict.fromkeys((value, value.lower(), json.encoder.encode_basestring(value)))
    as_bytes = [bytes.fromhex(value)] if len(value) % 2 == 0 and is_hex(value) else []
    return [*map(utf8, texts), *as_bytes]


def digests_of_bytes(data: bytes) -> list[bytes]:
    """In the order of ALGORITHMS."""
    found = []
    for empty in _HASHES.values():
        hashed = empty.copy()
        hashed.update(data)
        found.append(hashed.digest())
    return [*found, zlib.crc32(data).to_bytes(4, "big")]


def digests(value: str) -> dict[str, str]:
    """The algorithm by hex digest."""
    return {
        digest.hex(): algorithm
        for data in preimages(value)
        for algorithm, digest in zip(ALGORITHMS, digests_of_bytes(data), strict=True)
    }


@lru_cache(maxsize=256)
def is_digest_of(carried: str, value: str) -> bool:
    """Whole or cut short, with or without a prefix such as `sha256:`."""
    digits = carried.rpartition(":")[2]
    return len(digits) >= 8 and any(digest.startswith(digits) for digest in digests(value))

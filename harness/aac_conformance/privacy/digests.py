"""The common unkeyed digests of a value."""

import hashlib
import json
import re
import zlib
from functools import lru_cache
from typing import Any

from aac_conformance.profile.canonical import utf8

_HASHES: dict[str, Any] = {
    "SHA-256": hashlib.sha256,
    "SHA-1": hashlib.sha1,
    "MD5": hashlib.md5,
    "SHA-512": hashlib.sha512,
    "SHA-384": hashlib.sha384,
    "SHA-224": hashlib.sha224,
    "SHA3-256": hashlib.sha3_256,
    "BLAKE2b": hashlib.blake2b,
    "BLAKE2s": hashlib.blake2s,
}
_HEX_BYTES = re.compile(r"(?:[0-9a-f]{2})+")


def digests(value: str) -> dict[str, str]:
    """The algorithm by hex digest, for each usual way of handing `value` to a hash."""
    texts = {value, value.lower(), json.encoder.encode_basestring(value)}
    preimages = [utf8(text) for text in texts] + ([bytes.fromhex(value)] if _HEX_BYTES.fullmatch(value) else [])
    hashed = {new(data, usedforsecurity=False).hexdigest(): name for data in preimages for name, new in _HASHES.items()}
    return hashed | {f"{zlib.crc32(data):08x}": "CRC-32" for data in preimages}


@lru_cache(maxsize=256)
def is_digest_of(carried: str, value: str) -> bool:
    """Whole or cut short, with or without a prefix such as `sha256:`."""
    digits = carried.rpartition(":")[2]
    return len(digits) >= 8 and any(digest.startswith(digits) for digest in digests(value))
